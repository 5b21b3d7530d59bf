"""The served target, and all that the panel can do to it: the same engine calls as the command line makes."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from policy_check.audit.history import RunFilter, list_runs, record_of, recorded_report, run_named
from policy_check.audit.ledger import reading
from policy_check.audit.projects import history_named
from policy_check.audit.run_changes import side_of
from policy_check.audit.setups import stored_jobs
from policy_check.base.errors import PolicyCheckError, UsageError
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.repair.commit.store import find_runs, stored_runs
from policy_check.repair.commit.undo import Undone, undo_run
from policy_check.repair.request import NO_REPAIRS, RepairRequest
from policy_check.report.model import Report, RuleStamp
from policy_check.run.api import run
from policy_check.tree import paths
from policy_check.tree.disk import DiskTree
from policy_check_cli.panel.checks import FreshCheck, PastCheck, ShownCheck
from policy_check_cli.panel.choices import Choice, switches_of

MAX_RUNS_SHOWN = 60
ATTRIBUTION = "who"
"""The mode, and its output, with which a policy says which session is behind each finding."""


class Site:
    """Hold `lock` for every call, since the pages share the last check."""

    def __init__(self, discover: Callable[[], list[Job]]) -> None:
        self.lock = threading.Lock()
        self._discover = discover
        self._latest: ShownCheck | None = None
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

    def check(self, modes: Sequence[str] = (), *, record: bool = False) -> ShownCheck:
        return self._show(self._jobs_with(modes), NO_REPAIRS, record=record)

    def shown(self, run_id: str | None) -> ShownCheck | None:
        """The last check that was shown, if it has this id, as when filtering or turning a page."""
        return self._latest if self._latest and self._latest.report.run_id == run_id else None

    def past(self, run_id: str) -> ShownCheck:
        """A recorded run of this project, as it was."""
        record = record_of(run_id)
        with reading() as ledger:
            if (record["project"] or record["target"]) not in history_named(ledger, self.target).names:
                raise UsageError(f"run {run_id} is not one of {self.target}")
            jobs = side_of(ledger, run_named(ledger, run_id)).jobs
        rules = [
            RuleStamp(j.policy.name, r.code, r.name, r.severity, r.description) for j in jobs for r in j.policy.rules
        ]
        check = PastCheck(recorded_report(run_id)._replace(rules=rules), self.target, record)
        return self._keep(check)

    def forget(self) -> None:
        """Drops the last check. Call it when the target may have changed."""
        self._latest = None

    def plan(self, choice: Choice) -> Report:
        return run(self._jobs_with(choice.mode), DiskTree(), Scheduler(), choice.request(), audit=False)

    def repair(self, plan_id: str, choice: Choice) -> ShownCheck:
        return self._show(self._jobs_with(choice.mode), choice.request(plan_id=plan_id), record=True)

    def undo(self, run_id: str, *, partial: bool, dry_run: bool) -> Undone:
        if not self.can_undo(run_id):
            raise UsageError(f"{self.target} has no repair `{run_id}` to undo")
        if not dry_run:
            self.forget()
        return undo_run(run_id, partial=partial, dry_run=dry_run)

    def can_undo(self, run_id: str) -> bool:
        found = (history for history, stored in find_runs(run_id) if stored.id == run_id and stored.units())
        return any(self._is_own(run_id, history.target) for history in found)

    def undoable(self) -> list[str]:
        """The ids of the repairs in force, newest first."""
        runs = (each for each in reversed(stored_runs()) if not each.undone)
        return [each.id for each in runs if self._is_own(each.id, each.target)]

    def history(self) -> list[dict[str, Any]]:
        """Returns the project's recorded runs, oldest first."""
        return list_runs(RunFilter(target=self.target), MAX_RUNS_SHOWN)[::-1]

    def _is_own(self, run_id: str, folder: str) -> bool:
        """A repair of a folder below is another project's, unless it was of one file, as a route's is."""
        if folder == self.target or not paths.contains(self.target, folder):
            return folder == self.target
        with suppress(PolicyCheckError), reading() as ledger:
            jobs = stored_jobs(ledger.fetch, run_named(ledger, run_id).setup)
            return all(job["file"] for job in jobs)
        return False

    def _jobs_with(self, modes: Sequence[str]) -> list[Job]:
        jobs = []
        for job in self.jobs():
            own = [name for name in modes if name in switches_of(job) and not job.policy.modes[name].repairs]
            jobs.append(job._replace(options={**job.options, **dict.fromkeys(own, True)}))
        return jobs

    def _show(self, jobs: Sequence[Job], request: RepairRequest, *, record: bool) -> ShownCheck:
        self.forget()
        started = time.time_ns()
        report = run(jobs, DiskTree(), Scheduler(), request, audit=record)
        return self._keep(FreshCheck(report, started, is_recorded=record))

    def _keep(self, check: ShownCheck) -> ShownCheck:
        check.sessions = self._sessions() if check.report.findings else {}
        self._latest = check
        return check

    def _sessions(self) -> dict[str, Mapping[str, Any]]:
        """The session behind each of today's findings, where a policy can tell. A page does without it otherwise."""
        with suppress(PolicyCheckError):
            if jobs := [job for job in self._jobs_with([ATTRIBUTION]) if ATTRIBUTION in job.options]:
                entries = run(jobs, DiskTree(), Scheduler(), audit=False).outputs.get(ATTRIBUTION)
                known = (each for each in entries if isinstance(each, dict)) if isinstance(entries, list) else ()
                return {str(each.get("fingerprint")): each for each in known if each.get("session")}
        return {}
