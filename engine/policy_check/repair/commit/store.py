"""The backup store: for each target its repair runs, and for each run what it replaced or removed."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from policy_check.base.folders import make_private, state_folder
from policy_check.repair.commit import durable, journal
from policy_check.repair.commit.changes import digest_of
from policy_check.repair.commit.pending import JOURNAL, history_folder, store_folder
from policy_check.repair.errors import ChangedError, RepairError, failing_as

TARGET = "target.json"
RUN_FOLDER = re.compile(r"[0-9]+-.+")
LOCK_WAIT_SECONDS = 60


class RepairRun:
    """One command's repairs of one target. Its files are its own, so dropping it cannot harm another run."""

    def __init__(self, folder: Path) -> None:
        number, _, self.id = folder.name.partition("-")
        self.number = int(number)
        self.folder = folder
        self._files = folder / "files"
        self._last_unit: int | None = None

    @property
    def temporary_name(self) -> str:
        """The only name under which the run makes files in the target, so that recovery can find them."""
        return f".policy-check-{self.id}.tmp"

    def units(self) -> list[Path]:
        """The journals of the units that are in force, newest first."""
        return sorted(self.folder.glob("*.unit.json"), reverse=True)

    def all_units(self) -> list[Path]:
        """The journals of all units, undone or not, newest first."""
        return sorted(self.folder.glob("*.json"), reverse=True)

    def next_unit(self) -> Path:
        """A name for one more unit's journal."""
        if self._last_unit is None:
            self._last_unit = max((int(unit.name.partition(".")[0]) for unit in self.all_units()), default=0)
        self._last_unit += 1
        return self.folder / f"{self._last_unit:06}.unit.json"

    def mark_undone(self, unit: Path) -> None:
        os.replace(unit, unit.with_name(unit.name.replace(".unit.", ".undone.")))
        durable.sync_folder(self.folder)

    def back_up(self, files: Iterable[tuple[str, str]]) -> None:
        """Copy each file, given with its SHA-256, and read the copy back to be sure of it."""
        make_private(self.folder)
        make_private(self._files)
        for path, digest in files:
            if self.holds(digest):
                continue
            with durable.replacing(self.backup(digest), journal.TEMPORARY) as temporary, open(path, "rb") as original:
                if durable.write_new(temporary, original, durable.PRIVATE) != digest:
                    raise ChangedError(path)
                if digest_of(temporary) != digest:
                    raise RepairError(f"the backup of {path} does not match it; is the disk of {self.folder} failing?")
        for folder in (self._files, self.folder, self.folder.parent):
            durable.sync_folder(folder)

    def backup(self, digest: str) -> Path:
        return self._files / digest

    def holds(self, digest: str) -> bool:
        return self.backup(digest).is_file() and digest_of(self.backup(digest)) == digest

    def open(self, _path: str, digest: str) -> BinaryIO:
        return self.backup(digest).open("rb")

    def tidy(self) -> None:
        """Remove what a unit left here if it never committed."""
        changes = [change for unit in self.all_units() for change in journal.read_journal(unit).changes]
        if not changes:
            shutil.rmtree(self.folder)
            return
        needed = {change.before.content for change in changes if change.before is not None}
        for file in self._files.glob("*"):
            if file.name not in needed:
                os.unlink(file)


class History:
    """One target's part of the store. Change it only while it is `locked`."""

    def __init__(self, target: str) -> None:
        self.target = target
        self.folder = Path(history_folder(target))
        self.journal = self.folder / JOURNAL

    def runs(self) -> list[RepairRun]:
        """Oldest first."""
        return sorted(_runs_at(self.folder, "*"), key=lambda run: run.number)

    def run(self, run_id: str) -> RepairRun:
        """The stored run with this id, or else a new one that has no folder yet."""
        runs = self.runs()
        number = runs[-1].number + 1 if runs else 1
        return next((run for run in runs if run.id == run_id), RepairRun(self.folder / f"{number:06}-{run_id}"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        with ExitStack() as release:
            with failing_as(f"nothing was changed, as the backup store {store_folder()} cannot be written"):
                for folder in (state_folder(), store_folder(), self.folder):
                    make_private(folder)
                try:
                    release.enter_context(FileLock(self.folder / "lock", timeout=LOCK_WAIT_SECONDS, mode=0o600))
                except Timeout:
                    raise RepairError(f"another policy-check is repairing {self.target}; try again later") from None
                if not (self.folder / TARGET).exists():
                    journal.write_target(self.folder / TARGET, self.target)
                    durable.sync_folder(self.folder.parent)
            yield


def _runs_at(folder: str | Path, glob: str) -> list[RepairRun]:
    return [RepairRun(each) for each in sorted(Path(folder).glob(glob)) if RUN_FOLDER.fullmatch(each.name)]


def find_runs(id_start: str = "") -> Iterator[tuple[History, RepairRun]]:
    """The runs whose id starts so. Other targets are not read, so damage to their files does not matter."""
    for run in _runs_at(store_folder(), "*/*"):
        if run.id.startswith(id_start):
            yield History(journal.read_target(run.folder.parent / TARGET)), run


class StoredRun(NamedTuple):
    id: str
    target: str
    time: float
    size: int
    """Bytes in the store."""
    undone: bool
    damage: str | None = None
    """Why it cannot be undone, and what to do about it."""


def stored_runs() -> list[StoredRun]:
    """Every run that changed something, oldest first. One with a damaged file is listed too, with its `damage`."""
    runs = _runs_at(store_folder(), "*/*")
    return sorted((_describe(run) for run in runs if run.all_units()), key=lambda run: (run.time, run.id))


def _describe(run: RepairRun) -> StoredRun:
    size = sum(file.stat().st_size for file in run.folder.rglob("*") if file.is_file())
    stored = StoredRun(run.id, "", run.folder.stat().st_mtime, size, undone=not run.units())
    try:
        stored = stored._replace(target=journal.read_target(run.folder.parent / TARGET))
        return stored._replace(time=journal.read_journal(run.all_units()[0]).time)
    except RepairError as error:
        way_out = f"to be rid of it, delete {run.folder}; the files that it replaced are in files/ there"
        return stored._replace(damage=f"run {run.id} cannot be undone, as {error}; {way_out}")


def drop_runs(chosen: Iterable[StoredRun]) -> list[StoredRun]:
    """Delete runs for good, and return those that went. A damaged run stays, and one that its recovery may need."""
    dropped = []
    for stored in (stored for stored in chosen if not stored.damage):
        history = History(stored.target)
        with history.locked(), failing_as(f"cannot drop the backups of run {stored.id}"):
            run = history.run(stored.id)
            if run.folder.exists() and not _may_be_interrupted(history, run):
                # Renamed first, so that a crash cannot leave half a run that looks whole.
                doomed = history.folder / "dropped"
                shutil.rmtree(doomed, ignore_errors=True)
                os.replace(run.folder, doomed)
                shutil.rmtree(doomed)
                dropped.append(stored)
    return dropped


def _may_be_interrupted(history: History, run: RepairRun) -> bool:
    try:
        return history.journal.exists() and journal.read_journal(history.journal).run == run.id
    except RepairError:
        return True
