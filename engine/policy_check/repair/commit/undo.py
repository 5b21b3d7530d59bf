"""Takes a repair run back: the exact bytes return, and what the run made goes."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from policy_check.base.errors import UsageError
from policy_check.repair.commit import foreign_lock, transaction
from policy_check.repair.commit.changes import Change, same_content
from policy_check.repair.commit.journal import Journal, read_journal
from policy_check.repair.commit.pending import store_folder
from policy_check.repair.commit.reversal import later_edits
from policy_check.repair.commit.store import History, RepairRun, find_runs, stored_runs
from policy_check.repair.errors import RepairError, failing_as
from policy_check.tree import paths

RUNS_SUGGESTED = 5


class Undone(NamedTuple):
    run: str
    target: str
    restored: list[str]
    """Paths as in a report. A folder stands for all that is in it."""
    removed: list[str]
    notices: list[str]

    def to_json(self) -> dict[str, object]:
        run = {"id": self.run, "target": self.target}
        return {"undone": run, "restored": self.restored, "removed": self.removed, "notices": self.notices}


def undo_run(run_id: str) -> Undone:
    """Undo the run that has this id, or is the only one to start with it."""
    with failing_as(f"cannot read the backup store {store_folder()}"):
        found = list(find_runs(run_id))
    found = [(history, run) for history, run in found if run.id == run_id] or found
    if not found or not run_id:
        raise UsageError(f"no repair has the run id `{run_id}`{_suggestions()}")
    if len(found) > 1:
        raise UsageError(f"`{run_id}` could be any of these runs: {', '.join(run.id for _, run in found)}")
    return _undo(*found[0])


def undo_last(folder: str | Path) -> Undone:
    """Undo the last repair, not yet undone, of the nearest repaired target that `folder` is in."""
    folder = Path(folder).resolve()
    for history in (History(target.as_posix()) for target in (folder, *folder.parents)):
        with failing_as(f"cannot read the backup store {store_folder()}"):
            runs = history.runs()
            if history.journal.exists():
                return _undo(history, history.run(read_journal(history.journal).run))
            # A run that was killed before its first unit is still the last: the one before it is not meant.
            if candidates := [run for run in runs if run.units() or not run.all_units()]:
                return _undo(history, candidates[-1])
        if runs:
            break
    raise UsageError(f"{folder} has no repair to undo{_suggestions()}")


def _suggestions() -> str:
    recent = [run for run in stored_runs() if not run.undone][-RUNS_SUGGESTED:]
    lines = [f"\n    policy-check undo {run.id}    # {run.target}" for run in reversed(recent)]
    return f"; these can be undone:{''.join(lines)}" if lines else ""


def _undo(history: History, run: RepairRun) -> Undone:
    with history.locked():
        interrupted = transaction.recover(history)
        notices = [interrupted.notice] if interrupted else []
        resumed = interrupted if interrupted and interrupted.journal.run == run.id else None
        changes = resumed.changes if resumed else []
        if run.units():
            _require_undoable(run)
            finished = transaction.take_back(history, run)
            changes += finished.changes
            notices += [finished.notice] if finished.edited else []
        elif run.all_units() and not resumed:
            raise UsageError(f"run {run.id} has been undone already")
    changes = [change for change in changes if not same_content(change.before, change.after)]
    restored = _outermost(history.target, [change for change in changes if change.after is not None])
    removed = _outermost(history.target, [change for change in changes if change.after is None])
    return Undone(run.id, history.target, restored, removed, notices)


def _require_undoable(run: RepairRun) -> None:
    """Everything that could stop the undo half way is tested before it starts."""
    units = [read_journal(unit) for unit in run.units()]
    with failing_as(f"cannot undo run {run.id}"):
        if edited := later_edits(unit.changes for unit in units):
            raise RepairError(_refusal(run, units, edited))
        for unit in units:
            foreign_lock.require_free(unit.lock)
            _require_backups(run, unit)


def _require_backups(run: RepairRun, unit: Journal) -> None:
    for path, before, _ in unit.changes:
        if before is not None and before.kind == "file" and not run.holds(before.content):
            raise RepairError(f"nothing was undone: {run.backup(before.content)}, the backup of {path}, is damaged")


def _refusal(run: RepairRun, newest_first: list[Journal], edited: list[str]) -> str:
    originals = {change.path: change.before for unit in newest_first for change in unit.changes}
    lines = [f"nothing was undone, as that would destroy what was changed after run {run.id}:"]
    for path in edited:
        original = originals.get(path)
        backup = f" (the original is {run.backup(original.content)})" if original and original.kind == "file" else ""
        lines.append(f"    {path}{backup}")
    return "\n".join(lines)


def _outermost(target: str, changes: list[Change]) -> list[str]:
    changed = {change.path for change in changes}
    return sorted(paths.relative_to(target, path) for path in changed if paths.split(path)[0] not in changed)
