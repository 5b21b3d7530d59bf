"""Takes a repair run back: the exact bytes return, and what the run made goes."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from policy_check.base.errors import UsageError
from policy_check.repair.commit import foreign_lock, transaction
from policy_check.repair.commit.changes import Change, same_content
from policy_check.repair.commit.foreign_lock import ForeignLock, LockHeldError
from policy_check.repair.commit.journal import Journal, read_journal
from policy_check.repair.commit.pending import store_folder
from policy_check.repair.commit.reversal import Rehearsal
from policy_check.repair.commit.store import History, RepairRun, find_runs, stored_runs
from policy_check.repair.errors import RepairError, failing_as
from policy_check.tree import paths

RUNS_SUGGESTED = 5

Left = dict[Path, dict[str, str]]
"""The journal of each unit that stays in force, with the reason for each of its paths."""


class Undone(NamedTuple):
    run: str
    target: str
    restored: list[str]
    """Paths as in a report. A folder stands for all that is in it."""
    removed: list[str]
    notices: list[str]
    left: Mapping[str, str] = {}
    """After a partial undo, each path that stays as the repair or a later edit left it, with the reason."""

    def to_json(self) -> dict[str, object]:
        run = {"id": self.run, "target": self.target}
        left = {"left": [{"path": path, "reason": why} for path, why in self.left.items()]} if self.left else {}
        return {"undone": run, "restored": self.restored, "removed": self.removed, **left, "notices": self.notices}


def undo_run(run_id: str, *, partial: bool = False, dry_run: bool = False) -> Undone:
    """Undo the run that has this id, or is the only one to start with it.

    With `partial`, a unit that cannot be undone is left, instead of stopping the undo. A `dry_run` changes nothing.
    """
    with failing_as(f"cannot read the backup store {store_folder()}"):
        found = list(find_runs(run_id))
    found = [(history, run) for history, run in found if run.id == run_id] or found
    if not found or not run_id:
        raise UsageError(f"no repair has the run id `{run_id}`{_suggestions()}")
    if len(found) > 1:
        raise UsageError(f"`{run_id}` could be any of these runs: {', '.join(run.id for _, run in found)}")
    return (_preview if dry_run else _undo)(*found[0], partial)


def undo_last(folder: str | Path, *, partial: bool = False, dry_run: bool = False) -> Undone:
    """Undo the last repair, not yet undone, of the nearest repaired target that `folder` is in."""
    folder, undo = Path(folder).resolve(), _preview if dry_run else _undo
    for history in (History(target.as_posix()) for target in (folder, *folder.parents)):
        with failing_as(f"cannot read the backup store {store_folder()}"):
            runs = history.runs()
            if history.journal.exists():
                return undo(history, history.run(read_journal(history.journal).run), partial)
            # A run that was killed before its first unit is still the last: the one before it is not meant.
            if candidates := [run for run in runs if run.units() or not run.all_units()]:
                return undo(history, candidates[-1], partial)
        if runs:
            break
    raise UsageError(f"{folder} has no repair to undo{_suggestions()}")


def _suggestions() -> str:
    recent = [run for run in stored_runs() if not run.undone and not run.damage][-RUNS_SUGGESTED:]
    lines = [f"\n    policy-check undo {run.id}    # {run.target}" for run in reversed(recent)]
    return f"; these can be undone:{''.join(lines)}" if lines else ""


def _undo(history: History, run: RepairRun, partial: bool) -> Undone:
    with history.locked():
        interrupted = transaction.recover(history)
        notices = [interrupted.notice] if interrupted else []
        resumed = interrupted if interrupted and interrupted.journal.run == run.id else None
        changes = resumed.changes if resumed else []
        left: Left = {}
        if run.units():
            partial = partial or bool(resumed and resumed.journal.left)
            _, left = _rehearse(run, run.units(), partial)
            finished = transaction.take_back(history, run, [unit.name for unit in left])
            changes += finished.changes
            notices += [finished.notice] if finished.edited else []
        elif run.all_units() and not resumed:
            raise UsageError(f"run {run.id} has been undone already")
    return _undone(history, run, changes, left, notices)


def _preview(history: History, run: RepairRun, partial: bool) -> Undone:
    unfinished = [history.journal] if history.journal.exists() and read_journal(history.journal).run == run.id else []
    if run.all_units() and not run.units() and not unfinished:
        raise UsageError(f"run {run.id} has been undone already")
    return _undone(history, run, *_rehearse(run, unfinished + run.units(), partial), notices=[])


def _rehearse(run: RepairRun, units: list[Path], partial: bool) -> tuple[list[Change], Left]:
    """The changes that the undo would make, and what it must leave. Raises rather than leave any, unless `partial`."""
    rehearsal, left, edited = Rehearsal(), {}, set()
    journals = [read_journal(unit) for unit in units]
    lock_errors: dict[ForeignLock, LockHeldError | None] = {}
    with failing_as(f"cannot undo run {run.id}"):
        for unit, journal in zip(units, journals, strict=True):
            reversal = rehearsal.reverse(journal.changes)
            edited.update(reversal.edited)
            lock_errors |= {lock: _lock_error(lock) for lock in journal.locks if lock not in lock_errors}
            error = next(filter(None, map(lock_errors.get, journal.locks)), None) or _backup_error(run, journal)
            if error and not partial and not edited:
                raise error if isinstance(error, LockHeldError) else RepairError(f"nothing was undone: {error}")
            if partial and (error or reversal.edited):
                cause = str(error or f"it was repaired together with {reversal.edited[0]}")
                left[unit] = {change.path: cause for change in journal.changes}
                left[unit] |= dict.fromkeys(reversal.edited, "it was changed after the repair")
            else:
                rehearsal.pretend(reversal)
    if edited and not partial:
        raise _refusal(run, journals, sorted(edited))
    return rehearsal.changes, left


def _lock_error(lock: ForeignLock) -> LockHeldError | None:
    try:
        foreign_lock.require_free([lock])
    except LockHeldError as error:
        return error
    return None


def _backup_error(run: RepairRun, unit: Journal) -> RepairError | None:
    for path, before, _ in unit.changes:
        if before is not None and before.kind == "file" and not run.holds(before.content):
            return RepairError(f"{run.backup(before.content)}, the backup of {path}, is damaged")
    return None


def _refusal(run: RepairRun, newest_first: list[Journal], edited: list[str]) -> RepairError:
    originals = {change.path: change.before for unit in newest_first for change in unit.changes}
    lines = [f"nothing was undone, as that would destroy what was changed after run {run.id}:"]
    for path in edited:
        original = originals.get(path)
        backup = f" (the original is {run.backup(original.content)})" if original and original.kind == "file" else ""
        lines.append(f"    {path}{backup}")
    hint = f"To undo the rest: policy-check undo {run.id} --partial" if len(newest_first) > 1 else ""
    return RepairError("\n".join(lines), hint)


def _undone(history: History, run: RepairRun, changes: list[Change], left: Left, notices: list[str]) -> Undone:
    changes = [change for change in changes if not same_content(change.before, change.after)]
    restored = _outermost(history.target, [change for change in changes if change.after is not None])
    removed = _outermost(history.target, [change for change in changes if change.after is None])
    reasons = {paths.relative_to(history.target, path): why for unit in left.values() for path, why in unit.items()}
    return Undone(run.id, history.target, restored, removed, notices, dict(sorted(reasons.items())))


def _outermost(target: str, changes: list[Change]) -> list[str]:
    changed = {change.path for change in changes}
    return sorted(paths.relative_to(target, path) for path in changed if paths.split(path)[0] not in changed)
