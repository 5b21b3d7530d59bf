"""Checking again whenever the target changes, and telling only what is new."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from threading import Event
from typing import TypeVar

import watchfiles

from policy_check.base.errors import PolicyCheckError
from policy_check.base.limits import MEBIBYTE
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.evaluate.streams.following import MAX_OPEN_PASSES, WRITE_SECONDS, Follower
from policy_check.evaluate.streams.selection import files_in
from policy_check.repair.request import RepairRequest
from policy_check.report.model import Finding, Report, combined
from policy_check.run.api import run
from policy_check.snapshot.records.document import Records
from policy_check.tree import paths
from policy_check.tree.disk import DiskTree

DEFAULT_INTERVAL = 60
MIN_INTERVAL = 10
LIVE_SECONDS = 600
"""Not every writer takes a lock, so a log counts as live for this long after it has changed."""
_LIKELY_TO_GROW_SECONDS = 3600
_BYTES_OPENED_AT_START = 16 * MEBIBYTE

_GATHER_MILLISECONDS = 400
_TICK_MILLISECONDS = 250
_SECONDS_BETWEEN_BLIND_CHECKS = 2
_INTERVALS_BETWEEN_RETRIES = 10

T = TypeVar("T")


class Watch:
    """Runs the first check at once. `load` is called again for each check, so that edited policies take effect."""

    def __init__(
        self, load: Callable[[], Sequence[Job]], executor: Scheduler, *, repair: bool, interval: float
    ) -> None:
        self._load, self._repairs, self._interval = load, repair, interval
        self._follower = Follower()
        self._executor = Scheduler(1, remember=executor.remember, fast_path=executor.fast_path, follower=self._follower)
        self.jobs = load()
        self.latest = _check(self.jobs, executor)
        for job in self.jobs:
            _open_passes(job, Scheduler(1, remember=False, fast_path=executor.fast_path, follower=self._follower))
        self._told = {_identity(finding): finding for finding in self.latest.findings}
        self._retry_at: dict[str, float] = {}

    def news(self, stop: Event | None = None) -> Iterator[Report]:
        """Yields reports that hold only what is new, until `stop` is set."""
        next_check = next_repair = time.monotonic()
        for has_changed in _changes({job.target for job in self.jobs}, stop):
            if has_changed or time.monotonic() >= next_check:
                yield self.check_again()
                wait = min(self._interval, WRITE_SECONDS) if self._follower.mid_write else self._interval
                next_check = time.monotonic() + wait
            if self._repairs and time.monotonic() >= next_repair:
                yield self.repair()
                next_check = next_repair = time.monotonic() + self._interval

    def check_again(self) -> Report:
        """Checks again, and gives the findings, failures and notices that the last check did not have."""
        earlier = self.latest
        self._follower.mid_write.clear()
        try:
            self.jobs = self._load()
            self.latest = _check(self.jobs, self._executor)
        except PolicyCheckError as error:
            self.latest = earlier._replace(notices=[f"cannot check for now: {error}"])
        findings = [finding for finding in self.latest.findings if _identity(finding) not in self._told]
        held_back = {key: finding for key, finding in self._told.items() if finding.path in self._follower.mid_write}
        self._told = held_back | {_identity(finding): finding for finding in self.latest.findings}
        failures, notices = _new(self.latest.failures, earlier.failures), _new(self.latest.notices, earlier.notices)
        return self._no_news()._replace(findings=findings, failures=failures, notices=notices)

    def repair(self) -> Report:
        """Runs the safe repairs, if the last check found work for them. A failed repair waits before a retry."""
        now, tree = time.monotonic(), DiskTree()
        try:
            live = frozenset(
                log.path for job in self.jobs for log, _ in _logs_changed(Evaluation(job, tree), LIVE_SECONDS)
            )
            wanting = {each.fingerprint for each in self.latest.findings if each.repairable and each.path not in live}
            if all(self._retry_at.get(fingerprint, now) > now for fingerprint in wanting):
                return self._no_news()
            self._retry_at = dict.fromkeys(wanting, now + self._interval * _INTERVALS_BETWEEN_RETRIES)
            report = run(self.jobs, tree, self._executor, RepairRequest(repair=True, spared_paths=live))
        except PolicyCheckError as error:
            return self._no_news()._replace(notices=[f"cannot repair for now: {error}"])
        left = {finding.fingerprint for finding in report.findings}
        self._retry_at = {fingerprint: at for fingerprint, at in self._retry_at.items() if fingerprint in left}
        # A finding that comes back after its repair is news again.
        self._told = {key: finding for key, finding in self._told.items() if finding.fingerprint in left}
        notices = _new(report.notices, self.latest.notices)
        return self._no_news()._replace(
            run_id=report.run_id, repairs_performed=report.repairs_performed, notices=notices
        )

    def _no_news(self) -> Report:
        return Report(run_id="", target=self.latest.target, policies=self.latest.policies)


def _check(jobs: Sequence[Job], executor: Scheduler) -> Report:
    return combined([Evaluation(job, DiskTree(), executor=executor).report(run_id="") for job in jobs])


def _identity(finding: Finding) -> Hashable:
    """A finding that has become more serious is news."""
    return finding.fingerprint, finding.severity


def _new(now: Sequence[T], earlier: Sequence[T]) -> list[T]:
    return [each for each in now if each not in earlier]


def _logs_changed(evaluation: Evaluation, seconds: float) -> list[tuple[Records, tuple[str, str | None] | None]]:
    """The checked logs that changed in the last seconds, newest first, each with its item of a scope."""
    checked = {check.scope for rule in evaluation.rules for check in rule.checks}
    scopes = checked.intersection(stream.scope for stream in evaluation.policy.streams.values())
    logs = [
        (log, (scope, environment.id) if scope else None)
        for scope in scopes
        for environment in evaluation.root.within(scope)
        for log in files_in(environment)
        if evaluation.tree.host.now - (log.modified or 0) < seconds
    ]
    return sorted(logs, key=lambda pair: pair[0].modified or 0, reverse=True)


def _open_passes(job: Job, executor: Scheduler) -> None:
    """Reads the logs that are in use through the executor's follower, so that it can go on from their ends."""
    evaluation = Evaluation(job, DiskTree(), executor=executor)
    with suppress(PolicyCheckError):
        items, room = [], _BYTES_OPENED_AT_START
        for log, item in _logs_changed(evaluation, _LIKELY_TO_GROW_SECONDS)[:MAX_OPEN_PASSES]:
            if item and room > 0:
                items.append(item)
                room -= log.size or 0
        if items:
            evaluation.check(evaluation.rules, only=items, modes=evaluation.modes)


def _changes(folders: set[str], stop: Event | None) -> Iterator[bool]:
    """Yields at each tick whether anything in the folders may have changed."""
    polling = None
    while not (stop and stop.is_set()):
        try:
            yield from _listen(folders, stop, polling)
            continue
        except (FileNotFoundError, PermissionError, UnicodeError, RuntimeError):
            # A folder is gone or cannot be read, or a name is not Unicode. Polling would fail on these too.
            pass
        except OSError:
            # The system has no watches left.
            polling = True
        time.sleep(_SECONDS_BETWEEN_BLIND_CHECKS)
        yield True


def _listen(folders: set[str], stop: Event | None, polling: bool | None) -> Iterator[bool]:
    """Ends when a folder is moved or deleted, since the system would not watch a new one in its place."""
    ticks = watchfiles.watch(
        *folders,
        watch_filter=None,
        debounce=_GATHER_MILLISECONDS,
        rust_timeout=_TICK_MILLISECONDS,
        yield_on_timeout=True,
        # Ignoring it would leave whatever comes after an unreadable folder unwatched, without a word.
        ignore_permission_denied=False,
        force_polling=polling,
        stop_event=stop,
    )
    for number, events in enumerate(ticks):
        # The first tick stands for whatever changed while nobody was listening.
        yield number == 0 or bool(events)
        if any(change == watchfiles.Change.deleted and paths.from_native(path) in folders for change, path in events):
            return
