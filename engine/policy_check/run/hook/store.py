"""What the hook keeps between events. Hooks run in parallel, so each works in one transaction of a small database."""

from __future__ import annotations

import json
import os
import pickle
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from policy_check.audit.chain import iso_time
from policy_check.base.errors import PolicyCheckError
from policy_check.base.folders import hook_folder, hook_record, make_private
from policy_check.base.version import VERSION
from policy_check.report.model import Finding, Report
from policy_check.run.hook.agents import Event

KEPT_SECONDS = 30 * 24 * 3600
LOCK_WAIT_SECONDS = 10
MAX_WINDOWS = 100
RECORD_FORMAT = 1


class StoreError(PolicyCheckError):
    """The hook's database cannot be opened or written."""


class Store:
    """Values by key. Each release has its own, and one that is not saved again is dropped after a month."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def load(self, *key: object) -> Any:
        row = self._execute("SELECT value FROM kept WHERE key = ?", [ascii((VERSION, key))]).fetchone()
        # Unpickling a damaged value can raise anything.
        with suppress(Exception):
            return pickle.loads(row[0])
        return None

    def save(self, value: object, *key: object) -> None:
        self._execute("REPLACE INTO kept VALUES (?, ?, ?)", [ascii((VERSION, key)), time.time(), pickle.dumps(value)])

    def drop_old(self) -> None:
        self._execute("DELETE FROM kept WHERE time < ?", [time.time() - KEPT_SECONDS])


@contextmanager
def open_store() -> Iterator[Store]:
    """No other hook can use the store, or write a record, until this ends."""
    file = os.path.join(hook_folder(), "sessions.sqlite3")
    try:
        make_private(hook_folder())
        with closing(sqlite3.connect(file, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as database, database:
            # A power cut ends the sessions too, so nothing here is worth waiting for the disk.
            database.execute("PRAGMA synchronous = OFF")
            database.execute("BEGIN IMMEDIATE")
            database.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, time REAL, value BLOB)")
            yield Store(database)
    except (sqlite3.Error, OSError) as error:
        if type(error) is sqlite3.DatabaseError:
            # It is damaged. The next event starts a new one.
            os.remove(file)
        raise StoreError(f"{file} cannot be written: {error}") from error


def update_record(report: Report, event: Event, caused: Sequence[Finding]) -> None:
    """Notes who caused these findings, and forgets the findings that are gone. Policies can read the record."""
    file = hook_record(report.target)
    old = _read_record(file)
    present = {finding.fingerprint for finding in (*report.findings, *report.waived)}
    judged = set() if report.failures else {policy.name for policy in report.policies}
    findings = {key: entry for key, entry in old["findings"].items() if key in present or entry["policy"] not in judged}
    author = {"agent": event.agent.name, "session": event.session, "time": iso_time(time.time()), "tool": event.tool}
    for finding in caused:
        findings[finding.fingerprint] = author | {"policy": finding.policy, "code": finding.code, "path": finding.path}
    windows = old["windows"] | ({event.session: event.window} if event.window and not event.subagent else {})
    new = {"format": RECORD_FORMAT, "findings": findings, "windows": dict(list(windows.items())[-MAX_WINDOWS:])}
    if new != old:
        make_private(os.path.dirname(file))
        with open(f"{file}.new", "w", encoding="ascii") as unfinished:
            json.dump(new, unfinished, indent=1)
        # Windows refuses while a check is reading the record, and the agent must still be answered.
        with suppress(PermissionError):
            os.replace(f"{file}.new", file)


def _read_record(file: str) -> dict[str, Any]:
    with suppress(OSError, ValueError), open(file, "rb") as opened:
        match record := json.load(opened):
            case {"findings": dict(entries), "windows": dict()}:
                if all(isinstance(entry, dict) and "policy" in entry for entry in entries.values()):
                    return dict(record)
    return {"format": RECORD_FORMAT, "findings": {}, "windows": {}}
