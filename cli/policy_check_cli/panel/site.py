"""The served target, and all that the panel can do to it: the same engine calls as the command line makes."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from policy_check.audit.history import RunFilter, list_runs
from policy_check.base.errors import UsageError
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.repair.commit.store import find_runs, stored_runs
from policy_check.repair.commit.undo import undo_run
from policy_check.repair.request import NO_REPAIRS, RepairRequest
from policy_check.report.model import Report
from policy_check.report.printable import counted
from policy_check.run.api import run
from policy_check.tree import paths
from policy_check.tree.disk import DiskTree

MAX_RUNS_SHOWN = 60


class Site:
    """Hold `lock` for every call: the engine runs one job at a time."""

    def __init__(self, discover: Callable[[], list[Job]]) -> None:
        self.lock = threading.Lock()
        self._discover = discover
        self._latest: Report | None = None
        self.target = discover()[0].target
        self.jobs()

    def jobs(self) -> list[Job]:
        """Finds the jobs again, so that an edit of a policy or an override shows at once."""
        jobs = self._discover()
        for job in jobs:
            if job.target != self.target:
                problem = f"policy {job.policy.name} checks {job.target}, but the panel serves {self.target}"
                raise UsageError(problem, "serve one folder at a time, with --policy")
        if NO_REPAIRS.is_wanted(jobs):
            raise UsageError("the panel cannot be started with a flag that repairs, as viewing never writes")
        return jobs

    def report(self, run_id: str | None) -> Report:
        """The latest report if it has this id, as when filtering or turning a page; else a new check."""
        if self._latest is None or self._latest.run_id != run_id:
            self._latest = self._run(NO_REPAIRS)
        return self._latest

    def forget(self) -> None:
        """Drops the latest report. Call it when the target may have changed."""
        self._latest = None

    def plan(self, *, unsafe: bool) -> Report:
        return self._run(RepairRequest(repair=True, unsafe_repairs=unsafe, dry_run=True), audit=False)

    def repair(self, plan_id: str, *, unsafe: bool) -> Report:
        self.forget()
        self._latest = self._run(RepairRequest(repair=True, unsafe_repairs=unsafe, plan_id=plan_id))
        return self._latest

    def undo(self, run_id: str) -> Report:
        if not self.can_undo(run_id):
            raise UsageError(f"{self.target} has no repair `{run_id}` to undo")
        undone = undo_run(run_id)
        news = f"Undid run {run_id}: {counted(len(undone.restored), 'path')} restored, {len(undone.removed):,} removed."
        report = self.report(None)
        self._latest = report._replace(notices=[news, *undone.notices, *report.notices])
        return self._latest

    def can_undo(self, run_id: str) -> bool:
        """Unlike `undoable`, it is not hindered by damage to the backups of other targets."""
        return any(
            stored.id == run_id and stored.units() and paths.contains(self.target, history.target)
            for history, stored in find_runs(run_id)
        )

    def undoable(self) -> list[str]:
        """The ids of the repairs in force, newest first. A single file's repair has its folder as the target."""
        runs = reversed(stored_runs())
        return [each.id for each in runs if not each.undone and paths.contains(self.target, each.target)]

    def history(self) -> list[dict[str, Any]]:
        """Returns the target's recorded runs, oldest first."""
        return list_runs(RunFilter(target=self.target), MAX_RUNS_SHOWN)[::-1]

    def _run(self, request: RepairRequest, *, audit: bool = True) -> Report:
        return run(self.jobs(), DiskTree(), Scheduler(), request, audit=audit)
