"""What the hook keeps between events. Hooks run in parallel, so each works in one transaction of a small database."""

from __future__ import annotations

import hashlib
import io
import json
import os
import pickle
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, ClassVar

from policy_check.audit.chain import iso_time
from policy_check.base.errors import PolicyCheckError
from policy_check.base.folders import APPLICATION, make_private, state_folder
from policy_check.base.version import VERSION
from policy_check.report.model import Failure, Finding, PolicyStamp, Report
from policy_check.run.hook.agents import Event
from policy_check.run.hook.session import Account, Session

DATABASE = "sessions.sqlite3"
RECORD = "seen.json"
KEPT_SECONDS = 30 * 24 * 3600
LOCK_WAIT_SECONDS = 10
MAX_WINDOWS = 100
RECORD_FORMAT = 1


class StoreError(PolicyCheckError):
    """The hook's database cannot be opened or written."""


class _Unpickler(pickle.Unpickler):
    """A store may lie in a project, and so come from a stranger. It can hold only these classes, and no code."""

    CLASSES: ClassVar = {each.__name__: each for each in (Session, Account, Report, Finding, Failure, PolicyStamp)}

    def find_class(self, _module: str, name: str) -> type:
        return self.CLASSES[name]


class Store:
    """Values by key. Each release has its own, and one that is not saved again is dropped after a month."""

    def __init__(self, database: sqlite3.Connection, folder: str) -> None:
        self._execute, self._folder = database.execute, folder

    def load(self, *key: object) -> Any:
        row = self._execute("SELECT value FROM kept WHERE key = ?", [ascii((VERSION, key))]).fetchone()
        # Unpickling a damaged value can raise anything.
        with suppress(Exception):
            return _Unpickler(io.BytesIO(row[0])).load()
        return None

    def save(self, value: object, *key: object) -> None:
        self._execute("REPLACE INTO kept VALUES (?, ?, ?)", [ascii((VERSION, key)), time.time(), pickle.dumps(value)])

    def drop_old(self) -> None:
        self._execute("DELETE FROM kept WHERE time < ?", [time.time() - KEPT_SECONDS])

    def update_record(self, report: Report, event: Event, caused: Sequence[Finding]) -> None:
        """Notes who caused these findings, and forgets the findings that are gone. Policies can read the record."""
        digest = hashlib.sha256(report.target.encode(errors="surrogatepass")).hexdigest()
        file = os.path.join(self._folder, digest[:32], RECORD)
        old = _read_record(file)
        present = {finding.fingerprint for finding in (*report.findings, *report.waived)}
        judged = set() if report.failures else {policy.name for policy in report.policies}
        findings = {
            key: each for key, each in old["findings"].items() if key in present or each["policy"] not in judged
        }
        author = {
            "agent": event.agent.name,
            "session": event.session,
            "time": iso_time(time.time()),
            "tool": event.tool,
        }
        for each in caused:
            findings[each.fingerprint] = author | {"policy": each.policy, "code": each.code, "path": each.path}
        windows = old["windows"] | ({event.session: event.window} if event.window and not event.subagent else {})
        new = {"format": RECORD_FORMAT, "findings": findings, "windows": dict(list(windows.items())[-MAX_WINDOWS:])}
        if new != old and not os.path.islink(os.path.dirname(file)):
            make_private(os.path.dirname(file))
            with open(f"{file}.{os.urandom(4).hex()}", "x", encoding="ascii") as unfinished:
                json.dump(new, unfinished, indent=1)
            try:
                os.replace(unfinished.name, file)
            except PermissionError:
                # Windows refuses while a check is reading the record, and the agent must still be answered.
                os.remove(unfinished.name)


def store_folder(event: Event) -> str:
    """The user's own; or one in the project, for an agent that lets a hook write nowhere else."""
    own = os.path.join(state_folder(), "hook")
    if event.agent.sandboxed and event.folders:
        try:
            make_private(own)
            with open(os.path.join(own, DATABASE), "ab"):
                pass
        except OSError:
            from policy_check.tree.links import refuse_diversion

            inside = os.path.join(event.folders[0], event.agent.settings["folder"], APPLICATION)
            refuse_diversion(os.path.join(inside, DATABASE), os.path.realpath(event.folders[0]))
            return inside
    return own


@contextmanager
def open_store(folder: str) -> Iterator[Store]:
    """No other hook can use the store until this ends."""
    file = os.path.join(folder, DATABASE)
    try:
        make_private(folder)
        with suppress(FileExistsError), open(os.path.join(folder, ".gitignore"), "x", encoding="ascii") as ignored:
            ignored.write("*\n")
        with closing(sqlite3.connect(file, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as database, database:
            # A power cut ends the sessions too, so nothing here is worth waiting for the disk.
            database.execute("PRAGMA synchronous = OFF")
            database.execute("BEGIN IMMEDIATE")
            database.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, time REAL, value BLOB)")
            yield Store(database, folder)
    except (sqlite3.Error, OSError) as error:
        if type(error) is sqlite3.DatabaseError:
            # It is damaged. The next event starts a new one.
            os.remove(file)
        raise StoreError(f"{file} cannot be written: {error}") from error


def _read_record(file: str) -> dict[str, Any]:
    with suppress(OSError, ValueError), open(file, "rb") as opened:
        match record := json.load(opened):
            case {"findings": dict(entries), "windows": dict()}:
                if all(isinstance(entry, dict) and "policy" in entry for entry in entries.values()):
                    return dict(record)
    return {"format": RECORD_FORMAT, "findings": {}, "windows": {}}
