"""Checking the items of a stream's scope: from the cache where nothing has changed, and on several processes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial

from policy_check.base.limits import MEBIBYTE
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.findings import Deferred, Match, Occurrence
from policy_check.evaluate.outcome import Outcome
from policy_check.evaluate.parallel.briefing import Briefing
from policy_check.evaluate.parallel.result_cache import ResultCache
from policy_check.evaluate.parallel.workers import Task, share_out
from policy_check.evaluate.scope_run import ScopeWork
from policy_check.evaluate.streams.following import Follower
from policy_check.evaluate.streams.selection import files_in
from policy_check.evaluate.waivers import Waivers
from policy_check.report.model import Finding
from policy_check.tree.recording import RecordingTree

BYTES_PER_PROCESS = 2 * MEBIBYTE
"""Less than this is checked in about the time that another process needs to start."""

MAX_DEFAULT_PROCESSES = 8


class Batch:
    def __init__(
        self, environments: Sequence[Environment], waivers: Waivers, work: ScopeWork, follower: Follower | None
    ) -> None:
        self._follower = follower
        self._environments, self._waivers, self._work = environments, waivers, work
        self._context = environments[0].context
        self._found_again: dict[int, Outcome] = {}

    def outcomes(
        self, processes: int | None, remember: bool, progress: Callable[[int, int], None] | None
    ) -> list[Outcome]:
        """One for each environment, in their order."""
        if cache := self._cache(remember):
            self._work = self._work._replace(watched=cache.watched)
        outcomes: dict[int, Outcome] = {}
        tasks = []
        for position, environment in enumerate(self._environments):
            if cache and (remembered := cache.recall(environment)):
                outcomes[position] = self._add_findings(Outcome(), position, remembered.findings)
                outcomes[position].waived += remembered.waived
            else:
                tasks.append(Task(sum(file.size or 0 for file in files_in(environment)), position, environment.id))

        done, total = 0, sum(task.size for task in tasks)
        for task, outcome in self._perform(tasks, processes or _processors()):
            outcomes[task.position] = outcome
            if cache:
                cache.store(self._environments[task.position], outcome)
            done += task.size
            if progress:
                progress(done, total)
        if cache:
            cache.save()
        return [outcomes[position] for position in sorted(outcomes)]

    def _cache(self, remember: bool) -> ResultCache | None:
        """None if a mode has outputs for each item, since those may be private and are never stored."""
        first = self._environments[0]
        outputs = (output for mode in self._work.modes for output in (*mode.outputs.values(), mode.text))
        if any(output and output.scope == first.scope for output in outputs):
            return None
        if remember:
            return ResultCache(first, self._waivers, self._work, None)
        return ResultCache(first, self._waivers, self._work, self._follower.results) if self._follower else None

    def _perform(self, tasks: list[Task], most: int) -> Iterator[tuple[Task, Outcome]]:
        worthwhile = sum(task.size for task in tasks) // BYTES_PER_PROCESS
        processes = min(most, len(tasks), worthwhile)
        if processes < 2:
            yield from ((task, self._check_here(task.position)) for task in tasks)
            return
        tree, scope = self._context.snapshot.tree, str(self._environments[0].scope)
        briefing = Briefing(self._context.job, self._waivers.variant, tree, scope, self._work, self._context.fast_path)
        with closing(share_out(tasks, briefing.prepare, processes)) as results:
            for task, result in results:
                if result is None:
                    yield task, self._check_here(task.position)
                    continue
                if isinstance(tree, RecordingTree):
                    tree.adopt(result.answers)
                yield task, self._add_findings(result.rest, task.position, result.findings)

    def _check_here(self, position: int) -> Outcome:
        return self._work.outcome(self._environments[position], self._waivers, self._follower)

    def _add_findings(self, outcome: Outcome, position: int, findings: list[Finding]) -> Outcome:
        environment = self._environments[position]
        outcome.matches = [
            Match(each, environment, Deferred(partial(self._occurrences, position, each))) for each in findings
        ]
        return outcome

    def _occurrences(self, position: int, finding: Finding) -> Iterator[Occurrence]:
        if position not in self._found_again:
            self._found_again[position] = self._check_here(position)
        for match in self._found_again[position].matches:
            if match.finding.fingerprint == finding.fingerprint:
                yield from match.occurrences


def _processors() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available or 1, MAX_DEFAULT_PROCESSES)
