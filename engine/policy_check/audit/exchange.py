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
from policy_check.audit.contents import DamageError, Fetch, StoredContent, decoded, encoded, kind_of, shaped
from policy_check.audit.history import RunFilter, run_named, select
from policy_check.audit.index import store
from policy_check.audit.ledger import reading, writing
from policy_check.audit.parts import parts_of, reached, roots_of
from policy_check.audit.verify import chain_problems
from policy_check.base.errors import UsageError

FORMAT = 2
"""Format 1 had no `withheld`, and shorter runs."""
RUNS = "runs.json"

_RUN_ID = re.compile(r"[0-9a-f]{12}")
_END_OF_TIME = 32_000_000_000
"""About the year 3000, beyond which not every system can print a date."""


class _Manifest(TypedDict):
    format: int
    head: str
    """The last link of a chain of the exported runs alone."""
    withheld: list[str]
    """The keys of the checked files that were left out."""


class Imported(NamedTuple):
    added: int
    known: int
    """Runs that the ledger had already."""


def export_runs(file: Path, names: Sequence[str], selection: RunFilter, *, content: bool = True) -> int:
    """Writes the named runs, or else the selected ones, and returns their number. `content` is the checked files'."""
    if names and selection != RunFilter():
        raise UsageError("name the runs, or choose them with options, but not both")
    with reading() as ledger:
        runs = list(dict.fromkeys(run_named(ledger, name) for name in names)) or select(ledger, selection)[::-1]
        if not runs:
            raise UsageError("there is no such run to export", "`policy-check audit list` shows the runs")
        # The export gets a chain of its own, which would make an altered run look sound.
        if problem := next(chain_problems(ledger), None):
            raise DamageError(f"nothing was exported, as {problem}", "see `policy-check audit verify`")
        keys = list(reached(ledger.fetch, _roots(runs), set()))
        withheld = {key for key in _checked_files(ledger.fetch, keys) if not content or ledger.is_withheld(key)}
        with create_archive(file) as archive:
            archive.writestr(MANIFEST, encoded(_Manifest(format=FORMAT, head=_head(runs), withheld=sorted(withheld))))
            archive.writestr(RUNS, encoded(runs))
            for key in keys:
                if key not in withheld:
                    archive.writestr(key, ledger.fetch(key))
    return len(runs)


def import_runs(file: Path) -> Imported:
    """Adds all the runs or none. They join the end of this ledger's chain."""
    with open_archive(file) as archive:
        runs, files, withheld = _read_verified(archive)
        fetch = fetcher(archive)
        with writing() as ledger:
            added = 0
            for run in runs:
                known = next(ledger.runs("WHERE id = ?", [run.id]), None)
                if known not in (None, run):
                    raise DamageError(f"the ledger has another run with the id {run.id}")
                if known is None:
                    for key in roots_of(run):
                        store(ledger, _content(fetch, key, withheld))
                    ledger.append(run)
                    added += 1
            ledger.execute_many("INSERT OR IGNORE INTO withheld VALUES (?)", [(key,) for key in withheld])
            # An earlier export of the same runs may have left these out.
            for key in filter(ledger.is_withheld, files):
                ledger.insert(key, fetch(key))
    return Imported(added, len(runs) - added)


def _checked_files(fetch: Fetch, keys: Sequence[str]) -> set[str]:
    """The files among these contents that are no part of a policy."""
    of_policies = {part for key in keys if kind_of(key) == "policy" for part in parts_of(fetch, key)}
    return {key for key in keys if kind_of(key) == "file"} - of_policies


def _read_verified(archive: ZipFile) -> tuple[list[Run], list[str], set[str]]:
    """The runs, the keys of the files that the export holds, and the keys of those that it left out."""
    if MANIFEST not in archive.namelist():
        raise DamageError("it is not an export of policy-check")
    require_small(archive)
    manifest = decoded(read_member(archive, MANIFEST), dict[str, object], "its manifest")
    if manifest.get("format") not in range(1, FORMAT + 1):
        raise DamageError(f"it has format {manifest.get('format')}", "upgrade policy-check to read it")
    runs = decoded(read_member(archive, RUNS), list[Run], "its list of runs")
    if _head(runs) != manifest.get("head"):
        raise DamageError("a run in it was altered, added or removed")
    for run in runs:
        _require_sound(run)
    fetch = fetcher(archive)
    keys = list(reached(fetch, _roots(runs), set()))
    withheld = shaped(manifest.get("withheld", []), set[str], "its manifest")
    if withheld:
        withheld &= _checked_files(fetch, keys)
    files = [key for key in keys if kind_of(key) == "file" and key not in withheld]
    for key in files:
        fetch(key)
    return runs, files, withheld


def _require_sound(run: Run) -> None:
    words = (run.engine, run.status, run.git_commit or "")
    if not (
        _RUN_ID.fullmatch(run.id)
        and 0 <= run.time < _END_OF_TIME
        and all(0 <= count < 2**63 for count in (run.errors, run.warnings, run.info))
        and run.uncommitted in (None, 0, 1)
        and run.project != ""
        and all(word.isprintable() for word in words)
    ):
        raise DamageError(f"the run {run.id!r} is malformed")


def _head(runs: Sequence[Run]) -> str:
    return reduce(Link.followed_by, runs, START).digest


def _roots(runs: Sequence[Run]) -> Iterator[str]:
    return (key for run in runs for key in roots_of(run))


def _content(fetch: Fetch, key: str, withheld: set[str]) -> StoredContent:
    """Reads the parts only when they are stored, so that an export need not fit in memory."""

    def parts() -> Iterator[StoredContent]:
        for part in parts_of(fetch, key):
            if part not in withheld:
                yield _content(fetch, part, withheld)

    return StoredContent(key, fetch(key), parts())
