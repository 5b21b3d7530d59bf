"""Carrying runs from one ledger to another, as a zip file: a manifest, the runs, and each content under its key."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import NamedTuple, TypedDict
from zipfile import ZipFile

from policy_check.audit.archive import MANIFEST, create_archive, fetcher, open_archive, read_member, require_small
from policy_check.audit.chain import START, Link, Run
from policy_check.audit.contents import DamageError, Fetch, StoredContent, decoded, encoded, kind_of
from policy_check.audit.history import RunFilter, run_named, select
from policy_check.audit.index import store
from policy_check.audit.ledger import reading, writing
from policy_check.audit.parts import parts_of, reached, roots_of
from policy_check.audit.verify import chain_problems
from policy_check.base.errors import UsageError

FORMAT = 1
RUNS = "runs.json"

_RUN_ID = re.compile(r"[0-9a-f]{12}")
_END_OF_TIME = 32_000_000_000
"""About the year 3000, beyond which not every system can print a date."""


class _Manifest(TypedDict):
    format: int
    head: str
    """The last link of a chain of the exported runs alone."""


class Imported(NamedTuple):
    added: int
    known: int
    """Runs that the ledger had already."""


def export_runs(file: Path, names: Sequence[str], selection: RunFilter) -> int:
    """Writes the named runs, or else the selected ones, and returns their number."""
    if names and selection != RunFilter():
        raise UsageError("name the runs, or choose them with options, but not both")
    with reading() as ledger:
        runs = list(dict.fromkeys(run_named(ledger, name) for name in names)) or select(ledger, selection)[::-1]
        if not runs:
            raise UsageError("there is no such run to export", "`policy-check audit list` shows the runs")
        # The export gets a chain of its own, which would make an altered run look sound.
        if problem := next(chain_problems(ledger), None):
            raise DamageError(f"nothing was exported, as {problem}", "see `policy-check audit verify`")
        with create_archive(file) as archive:
            archive.writestr(MANIFEST, encoded(_Manifest(format=FORMAT, head=_head(runs))))
            archive.writestr(RUNS, encoded(runs))
            for key in reached(ledger.fetch, _roots(runs), set()):
                archive.writestr(key, ledger.fetch(key))
    return len(runs)


def import_runs(file: Path) -> Imported:
    """Adds all the runs or none. They join the end of this ledger's chain."""
    with open_archive(file) as archive:
        runs = _read_verified_runs(archive)
        fetch = fetcher(archive)
        with writing() as ledger:
            added = 0
            for run in runs:
                known = next(ledger.runs("WHERE id = ?", [run.id]), None)
                if known not in (None, run):
                    raise DamageError(f"the ledger has another run with the id {run.id}")
                if known is None:
                    for key in roots_of(run):
                        store(ledger, _content(fetch, key))
                    ledger.append(run)
                    added += 1
    return Imported(added, len(runs) - added)


def _read_verified_runs(archive: ZipFile) -> list[Run]:
    if MANIFEST not in archive.namelist():
        raise DamageError("it is not an export of policy-check")
    require_small(archive)
    manifest = decoded(read_member(archive, MANIFEST), dict[str, object], "its manifest")
    if manifest.get("format") != FORMAT:
        raise DamageError(f"it has format {manifest.get('format')}", "upgrade policy-check to read it")
    runs = decoded(read_member(archive, RUNS), list[Run], "its list of runs")
    if _head(runs) != manifest.get("head"):
        raise DamageError("a run in it was altered, added or removed")
    for run in runs:
        _require_sound(run)
    fetch = fetcher(archive)
    for key in reached(fetch, _roots(runs), set()):
        if kind_of(key) == "file":
            fetch(key)
    return runs


def _require_sound(run: Run) -> None:
    words = (run.engine, run.status, run.git_commit or "")
    if not (
        _RUN_ID.fullmatch(run.id)
        and 0 <= run.time < _END_OF_TIME
        and all(0 <= count < 2**63 for count in (run.errors, run.warnings, run.info))
        and all(word.isprintable() for word in words)
    ):
        raise DamageError(f"the run {run.id!r} is malformed")


def _head(runs: Sequence[Run]) -> str:
    return reduce(Link.followed_by, runs, START).digest


def _roots(runs: Sequence[Run]) -> Iterator[str]:
    return (key for run in runs for key in roots_of(run))


def _content(fetch: Fetch, key: str) -> StoredContent:
    """Reads the parts only when they are stored, so that an export need not fit in memory."""

    def parts() -> Iterator[StoredContent]:
        for part in parts_of(fetch, key):
            yield _content(fetch, part)

    return StoredContent(key, fetch(key), parts())
