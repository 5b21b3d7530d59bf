"""Checking many projects on several processes, each as a check in its own folder would."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.evaluate.parallel.workers import Task, share_out
from policy_check.policy.model import Location, Policy
from policy_check.report.fleet import ProjectResult, Row
from policy_check.run.api import run
from policy_check.tree import paths
from policy_check.tree.disk import DiskTree

FindJobs = Callable[[str], list[Job]]
"""Gives the jobs of a folder. It is sent to other processes, so it must be picklable."""


class FleetCheck(NamedTuple):
    find_jobs: FindJobs
    find_other_jobs: FindJobs | None = None
    """Those to compare with. They are not recorded."""
    audit: bool = True
    remember: bool = True

    def rows(self, folders: Sequence[str], processes: int, progress: Callable[[int, int], None]) -> list[Row]:
        """One row for each folder, in their order."""
        # The first is checked here, so that the policy is compiled once and not in every process.
        rows = {0: self.row(folders[0])}
        tasks = [Task(1, position, folder) for position, folder in enumerate(folders) if position]
        with closing(share_out(tasks, self.prepare, min(processes, len(tasks)))) as results:
            for task, row in results:
                progress(len(rows), len(folders))
                rows[task.position] = row or self.row(folders[task.position])
        return [rows[position] for position in range(len(folders))]

    def prepare(self) -> Callable[[Task], Row]:
        return lambda task: self.row(str(task.id))

    def row(self, folder: str) -> Row:
        jobs, result = self._check(self.find_jobs, folder, audit=self.audit)
        other = self._check(self.find_other_jobs, folder, audit=False)[1] if self.find_other_jobs else None
        today = time.strftime("%Y-%m-%d", time.gmtime())
        return Row(
            target=result.report.target if result.report else paths.from_native(folder),
            result=result,
            compared=other,
            overrides=[change for job in jobs for change in _overrides(job.policy)],
            waivers=[waiver for job in jobs for waiver in _waivers(job.policy, today)],
        )

    def _check(self, find_jobs: FindJobs, folder: str, *, audit: bool) -> tuple[list[Job], ProjectResult]:
        jobs = []
        try:
            jobs = find_jobs(folder)
            return jobs, ProjectResult(run(jobs, DiskTree(), Scheduler(1, remember=self.remember), audit=audit))
        except (PolicyCheckError, OSError) as error:
            return jobs, ProjectResult(None, str(error))


def _overrides(policy: Policy) -> Iterator[dict[str, Any]]:
    """What the project's override file changes, other than by waivers."""

    def is_own(location: Location | None) -> bool:
        return location is not None and location.path == policy.override_file

    def change(kind: str, name: str, value: Any) -> dict[str, Any]:
        return {"policy": policy.name, "kind": kind, "name": name, "value": value}

    yield from (change("parameter", name, each.value) for name, each in policy.params.items() if is_own(each.set_at))
    for rule in policy.rules:
        if is_own(rule.location) or is_own(rule.set_at):
            yield change("own rule" if is_own(rule.location) else "severity", rule.code, rule.severity)
    # An expression of an amendment stands at `policies.POLICY.rules.RULE.KEY`.
    own = (origin.keys for origin in policy.origins.value if is_own(origin))
    amended = (keys[3:5] for keys in own if keys[2:3] == ("rules",))
    yield from (change("amendment", str(word), key) for word, key in dict.fromkeys(amended))
    yield from (change("repair", name, "off") for name, repair in policy.repairs.items() if is_own(repair.off_at))
    for override in policy.path_overrides:
        if is_own(override.location):
            yield change("paths", ", ".join(override.globs), {**override.params, **override.severities})


def _waivers(policy: Policy, today: str) -> Iterator[dict[str, Any]]:
    for waiver in policy.waivers:
        covered = {"code": waiver.code, "subject": waiver.subject, "path": waiver.path, "scope": waiver.scope}
        has_expired = waiver.has_expired(today)
        yield {"policy": policy.name, **covered, "reason": waiver.reason, "until": waiver.until, "expired": has_expired}
