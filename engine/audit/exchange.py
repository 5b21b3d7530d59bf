"""Carrying runs from one ledger to another, as a zip file: a manifest, the runs, and each content under its key."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from pathlib import Path
from typing import NamedTuple, TypedDict
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from policy_check.engine.audit.chain import START, Link, Run
from policy_check.engine.audit.contents import Content, DamageError, Fetch, checked, damaged, decoded, encoded, kind_of
from policy_check.engine.audit.history import Selection, run_named, select
from policy_check.engine.audit.index import store
from policy_check.engine.audit.ledger import reading, writing
from policy_check.engine.audit.parts import parts_of, reached, roots_of
from policy_check.engine.audit.verify import chain_problems
from policy_check.engine.errors import PolicyCheckError, UsageError
from policy_check.engine.limits import MAX_EXPORT_BYTES, MAX_EXPORT_MEMBER_BYTES, MEBIBYTE

FORMAT = 1
MANIFEST = "policy-check-export.json"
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


def export_runs(file: Path, names: Sequence[str], selection: Selection) -> int:
    """The named runs, or else those selected. Gives their number."""
    if names and selection != Selection():
        raise UsageError("name the runs, or choose them with options, but not both")
    with reading() as ledger:
        runs = list(dict.fromkeys(run_named(ledger, name) for name in names)) or select(ledger, selection)[::-1]
        if not runs:
            raise UsageError("there is no such run to export", "`policy-check audit list` shows the runs")
        # The export gets a chain of its own, which would make an altered run look sound.
        if problem := next(chain_problems(ledger), None):
            raise DamageError(f"nothing was exported, as {problem}", "see `policy-check audit verify`")
        with _new_archive(file) as archive:
            archive.writestr(MANIFEST, encoded(_Manifest(format=FORMAT, head=_head(runs))))
            archive.writestr(RUNS, encoded(runs))
            for key in reached(ledger.fetch, _roots(runs), set()):
                archive.writestr(key, ledger.fetch(key))
    return len(runs)


def import_runs(file: Path) -> Imported:
    """All the runs or none. They join this ledger's chain in the order of their arrival."""
    with _archive(file) as archive:
        runs = _verified_runs(archive)
        fetch = _fetcher(archive)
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


def _verified_runs(archive: ZipFile) -> list[Run]:
    if MANIFEST not in archive.namelist():
        raise DamageError("it is not an export of policy-check")
    if sum(member.file_size for member in archive.infolist()) > MAX_EXPORT_BYTES:
        raise DamageError(f"it holds more than the limit of {MAX_EXPORT_BYTES // MEBIBYTE:,} MiB")
    manifest = decoded(_member(archive, MANIFEST), dict[str, object], "its manifest")
    if manifest.get("format") != FORMAT:
        raise DamageError(f"it has format {manifest.get('format')}", "upgrade policy-check to read it")
    runs = decoded(_member(archive, RUNS), list[Run], "its list of runs")
    if _head(runs) != manifest.get("head"):
        raise DamageError("a run in it was altered, added or removed")
    for run in runs:
        _require_sound(run)
    fetch = _fetcher(archive)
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


def _content(fetch: Fetch, key: str) -> Content:
    """Its parts are read only as they are stored, so an export need not fit in memory."""

    def parts() -> Iterator[Content]:
        for part in parts_of(fetch, key):
            yield _content(fetch, part)

    return Content(key, fetch(key), parts())


def _fetcher(archive: ZipFile) -> Fetch:
    names = set(archive.namelist())

    def fetch(key: str) -> bytes:
        if key not in names:
            raise damaged(key, "is missing")
        return checked(key, _member(archive, key))

    return fetch


def _member(archive: ZipFile, name: str) -> bytes:
    try:
        size = archive.getinfo(name).file_size
        if size > MAX_EXPORT_MEMBER_BYTES:
            raise DamageError(f"{name} is larger than the limit of {MAX_EXPORT_MEMBER_BYTES // MEBIBYTE} MiB")
        with archive.open(name) as member:
            return member.read(size + 1)
    except KeyError:
        raise DamageError(f"it has no {name}") from None
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError) as error:
        raise DamageError(f"{name} cannot be unpacked: {error}") from error


@contextmanager
def _archive(file: Path) -> Iterator[ZipFile]:
    lead = f"nothing was imported from {file}"
    try:
        if file.exists() and not file.is_file():
            raise DamageError("it is not a regular file")
        with ZipFile(file) as archive:
            yield archive
    except (BadZipFile, NotImplementedError, UnicodeDecodeError):
        raise PolicyCheckError(f"{lead}: it is not an export of policy-check, or not a whole one") from None
    except OSError as error:
        raise PolicyCheckError(f"{lead}: {error.strerror or error}") from error
    except DamageError as error:
        raise PolicyCheckError(f"{lead}: {error.message}", error.hint) from error


@contextmanager
def _new_archive(file: Path) -> Iterator[ZipFile]:
    """Private like the ledger, and under its name only once it is whole."""
    if file.exists() and not _is_export(file):
        raise UsageError(f"{file} exists, and is not an export", "choose another name")
    unfinished = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        with (
            open(unfinished, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream,
            ZipFile(stream, "w", ZIP_DEFLATED) as archive,
        ):
            yield archive
        unfinished.replace(file)
    except OSError as error:
        raise PolicyCheckError(f"cannot write {file}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _is_export(file: Path) -> bool:
    """Or an empty file, as `mktemp` leaves."""
    with suppress(PolicyCheckError):
        if file.is_file() and not file.stat().st_size:
            return True
        with _archive(file) as archive:
            return MANIFEST in archive.namelist()
    return False
