"""Makes a unit's changes all or nothing.

The order is: back up, write the journal, change the target, move the journal into the run. That last rename is the
commit. A journal that is found unmoved is rolled back; or, if it is an undo's, carried through.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from policy_check.repair.commit import durable, foreign_lock
from policy_check.repair.commit.changes import Change, is_behind_link
from policy_check.repair.commit.foreign_lock import ForeignLock
from policy_check.repair.commit.journal import TEMPORARY, Journal, read_journal, write_journal
from policy_check.repair.commit.reversal import Reversal, reverse
from policy_check.repair.commit.store import History, RepairRun
from policy_check.repair.commit.writer import DiskWriter
from policy_check.repair.errors import RepairError, failing_as


class Recovery(NamedTuple):
    """What was done to settle an unfinished journal."""

    journal: Journal
    changes: list[Change]
    edited: list[str]

    @property
    def notice(self) -> str:
        run = self.journal.run
        done = f"finished undoing run {run}" if self.journal.action == "undo" else f"rolled back interrupted run {run}"
        return f"{done}, except for what was edited since: {', '.join(self.edited)}" if self.edited else done


def commit(
    history: History,
    run: RepairRun,
    changes: Sequence[Change],
    open_new: Callable[[str], BinaryIO],
    locks: Sequence[ForeignLock] = (),
) -> None:
    """Make every change, or raise and make none. The caller holds the history's lock, and `locks`."""
    if history.journal.exists():
        raise RepairError("not tried, as an earlier failure has yet to be rolled back")
    journal = Journal("repair", run.id, time.time(), tuple(changes), tuple(locks))
    with failing_as(f"cannot back up to {history.folder}"):
        run.back_up((path, before.content) for path, before, _ in changes if before and before.kind == "file")

    def open_content(path: str, digest: str) -> BinaryIO:
        """The draft reads a moved file from its old place, which may be gone by now. The backup has it."""
        return run.open(path, digest) if run.backup(digest).exists() else open_new(path)

    try:
        with failing_as(f"cannot write {history.journal}"):
            write_journal(history.journal, journal)
            DiskWriter(run.temporary_name, open_content).apply(changes)
            os.replace(history.journal, run.next_unit())
    except BaseException as failure:
        _roll_back(history, run, journal, failure)
        raise
    # Should the rename be lost, the unit is rolled back, which is as sound as keeping it.
    with suppress(OSError):
        durable.sync_folder(run.folder)
        durable.sync_folder(history.folder)


def _roll_back(history: History, run: RepairRun, journal: Journal, failure: BaseException) -> None:
    if not history.journal.exists():
        return
    try:
        _restore_files(run, journal)
        _remove_journal(history)
    except RepairError as error:
        raise RepairError(
            f"{failure}; rolling back failed too ({error}): `policy-check undo` will finish it"
        ) from error


def recover(history: History) -> Recovery | None:
    """Settle whatever the last command left unfinished. The caller holds the history's lock."""
    recovery = _settle(history, read_journal(history.journal)) if history.journal.exists() else None
    tidy(history)
    return recovery


def tidy(history: History) -> None:
    """Drop backups that no unit needs. They do no harm, so failing to is no error."""
    if not history.journal.exists():
        with suppress(OSError, RepairError):
            durable.discard(history.folder / TEMPORARY)
            for run in history.runs()[-1:]:
                run.tidy()


def take_back(history: History, run: RepairRun, left: Collection[str] = ()) -> Recovery:
    """Undo a run, but for the units that are `left`. With its journal written, it is finished even after a crash."""
    journal = Journal("undo", run.id, time.time(), left=tuple(left))
    with failing_as(f"cannot write {history.journal}"):
        write_journal(history.journal, journal)
    return _settle(history, journal)


def _settle(history: History, journal: Journal) -> Recovery:
    run = history.run(journal.run)
    recovery = Recovery(journal, [], [])

    def restore(unit: Journal) -> None:
        with foreign_lock.hold(unit.locks):
            reversal = _restore_files(run, unit)
        recovery.changes.extend(reversal.changes)
        recovery.edited.extend(reversal.edited)

    try:
        if journal.action == "repair":
            restore(journal)
        else:
            for unit in (unit for unit in run.units() if unit.name not in journal.left):
                restore(read_journal(unit))
                with failing_as(f"cannot write {unit}"):
                    run.mark_undone(unit)
        _remove_journal(history)
    except RepairError as error:
        raise RepairError(f"run {run.id} is not fully taken back: {error}; `policy-check undo` will go on") from error
    return recovery


def _restore_files(run: RepairRun, journal: Journal) -> Reversal:
    with failing_as("cannot restore the files"):
        for temporary in {Path(change.path).with_name(run.temporary_name) for change in journal.changes}:
            if not is_behind_link(str(temporary)):
                durable.discard(temporary)
        reversal = reverse(journal.changes)
    DiskWriter(run.temporary_name, run.open).apply(reversal.changes)
    return reversal


def _remove_journal(history: History) -> None:
    with failing_as(f"cannot remove {history.journal}"):
        os.unlink(history.journal)
    # A journal that comes back is settled again, to no effect.
    with suppress(OSError):
        durable.sync_folder(history.folder)
