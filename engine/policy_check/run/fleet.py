"""Checking many projects on several processes, each as a check in its own folder would."""

from __future__ import annotations

import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from threading import Thread
from typing import IO, Any, NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.processes import Child, start_child
from policy_check.evaluate.parallel.scheduler import Scheduler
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
        waiting = deque(list(enumerate(folders))[1:])
        children = []
        # All are started before the first thread is, or they could not be forked.
        for _ in range(min(processes, len(waiting)) - 1):
            with suppress(OSError):
                children.append(start_child(serve))
        feeders = [Thread(target=self._feed, args=(child, waiting, rows), daemon=True) for child in children]
        try:
            for feeder in feeders:
                feeder.start()
            for position, folder in _taken(waiting):
                progress(len(rows), len(folders))
                rows[position] = self.row(folder)
            for feeder in feeders:
                feeder.join()
        finally:
            for child in children:
                with suppress(OSError):
                    child.kill()
                child.close()
        # What a child left undone is done here, where its error is met and reported.
        return [rows.get(position) or self.row(folder) for position, folder in enumerate(folders)]

    def _feed(self, child: Child, waiting: deque[tuple[int, str]], rows: dict[int, Row]) -> None:
        with suppress(OSError, EOFError, ValueError, pickle.PickleError):
            for position, folder in _taken(waiting):
                pickle.dump((self, folder), child.requests)
                child.requests.flush()
                rows[position] = pickle.load(child.replies)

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


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Checks the projects that the parent sends, until the parent ends this process."""
    while True:
        check, folder = pickle.load(requests)
        pickle.dump(check.row(folder), replies)
        replies.flush()


def _taken(waiting: deque[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Takes projects from a queue that several threads share."""
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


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
    amended = (keys[3:5] for path, keys in policy.origins if path == policy.override_file and keys[2:3] == ("rules",))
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
