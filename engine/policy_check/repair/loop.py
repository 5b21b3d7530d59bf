"""Repairs a target unit by unit. A unit is kept only if the policy accepts what it has become."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from policy_check.base.errors import PolicyCheckError
from policy_check.base.limits import MAX_REPAIR_ROUNDS, MEBIBYTE
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.findings import Match
from policy_check.evaluate.outcome import located
from policy_check.expr.values import plain, show
from policy_check.repair.batch import Candidate, Order, Results, UnitBatch
from policy_check.repair.boundary import Boundary
from policy_check.repair.commit.destinations import Destination
from policy_check.repair.commit.foreign_lock import ForeignLock
from policy_check.repair.differences import kind_at
from policy_check.repair.errors import RepairError, failing_as
from policy_check.repair.mender import Attempt
from policy_check.repair.remedies import repairs_of
from policy_check.repair.request import RepairRequest
from policy_check.repair.units import TARGET, Part, Unit, setting, unit_of
from policy_check.report.printable import counted
from policy_check.tree import paths

DEFAULT_ROUNDS = 10
# A batch holds its files' new content in memory, and a file descriptor for each lock.
BATCH_BYTES = 32 * MEBIBYTE
BATCH_LOCKS = os.sysconf("SC_OPEN_MAX") // 2 if hasattr(os, "sysconf") else 4096


def rounds_of(root: Environment) -> int:
    rounds = setting(root, "rounds", default=DEFAULT_ROUNDS)
    if type(rounds) is not int or rounds < 0:
        raise RepairError(f"{root.context.policy.name}: `rounds` is {show(rounds)}, and must be a whole number")
    return min(rounds, MAX_REPAIR_ROUNDS)


class Loop:
    def __init__(self, evaluation: Evaluation, destination: Destination, request: RepairRequest) -> None:
        """`evaluation` is of the destination's present files. If it has reported, that is the first survey."""
        job = evaluation.job
        self.results = Results(job)
        self._job = job
        self._destination = destination
        self._request = request
        self._repairs = request.repairs_for(job, safe_only=not request.unsafe_repairs)
        self._withheld = set(request.repairs_for(job, safe_only=False)) - set(self._repairs)
        self._evaluation = evaluation
        self._spared: set[str] = set()
        self._order = Order(job, self._evaluation.rules, self._repairs, rounds_of(self._evaluation.root), self._spared)

    def run(self) -> None:
        """Repairing one unit can bring another to light, so the target is surveyed until none is new."""
        units = self._survey()
        for _ in range(self._order.rounds):
            earlier = len(self.results.attempts)
            for batch in list(self._batches(units)):
                UnitBatch(self._order, batch, self._destination, self.results).run()
            if all(attempt.error for attempt in self.results.attempts[earlier:]):
                break
            self._evaluation = Evaluation(self._job, self._destination.tree, executor=self._evaluation.executor)
            units = self._survey()
        self._explain_what_is_left(units)

    def _survey(self) -> dict[Unit, list[Match]]:
        """The units that have a finding which the user has chosen."""
        units: dict[Unit, list[Match]] = {}
        reported = self._evaluation.reported
        for match in self._evaluation.check(self._order.rules).matches if reported is None else reported:
            units.setdefault(unit_of(match), []).append(match)
            if not self._request.chooses(match.finding):
                self._spared.add(match.finding.fingerprint)
        return {unit: matches for unit, matches in units.items() if self._chosen(matches)}

    def _chosen(self, matches: list[Match]) -> list[Match]:
        return [match for match in matches if match.finding.fingerprint not in self._spared]

    def _batches(self, units: dict[Unit, list[Match]]) -> Iterator[dict[Unit, Candidate]]:
        """A unit is a batch by itself, unless all its repairs are independent."""
        candidates = {
            unit: candidate for unit, matches in units.items() if (candidate := self._candidate(unit, matches))
        }
        batch: dict[Unit, Candidate] = {}
        sizes: dict[str | None, int] = {}
        locks: set[ForeignLock] = set()
        size, was_independent = 0, False
        for unit, candidate in sorted(candidates.items(), key=lambda entry: self._rank(*entry)):
            is_independent = self._is_independent(candidate)
            if batch and not (was_independent and is_independent and size < BATCH_BYTES and len(locks) < BATCH_LOCKS):
                yield batch
                batch, sizes, locks, size = {}, {}, set(), 0
            batch[unit], was_independent = candidate, is_independent
            locks.update(candidate.locks)
            for path in {attempt.path for attempt in candidate.wanted} - sizes.keys():
                size += sizes.setdefault(path, self._size_of(path))
        if batch:
            yield batch

    def _rank(self, unit: Unit, candidate: Candidate) -> tuple[int, bool]:
        """Units that are single findings come first, in the order of their repairs."""
        ranks = [self._repairs.index(attempt.action) for attempt in candidate.wanted if unit.fingerprint]
        return min(ranks, default=len(self._repairs)), not self._is_independent(candidate)

    def _is_independent(self, candidate: Candidate) -> bool:
        return all(self._job.policy.repairs[attempt.action].independent for attempt in candidate.wanted)

    def _size_of(self, path: str | None) -> int:
        with suppress(OSError):
            return self._destination.tree.facts(paths.locate(self._job.target, path or ".")).size
        return 0

    def _candidate(self, unit: Unit, matches: list[Match]) -> Candidate | None:
        """None if there is nothing to try."""
        if unit in self.results.tried or any(match.finding.path in self._request.spared_paths for match in matches):
            return None
        wanted = [
            Attempt(name, match.finding.path, match.finding.scope)
            for match in self._chosen(matches)
            for name in repairs_of(match, self._repairs)
        ]
        part = self._part(unit, matches)
        try:
            if wanted and part.is_exempt:
                self.results.exempt.add(unit)
            elif wanted:
                return Candidate(wanted, self._locks(part.environment))
        except PolicyCheckError as error:
            self.results.fail(unit, wanted, error)
        return None

    def _part(self, unit: Unit, matches: list[Match]) -> Part:
        return Part(self._evaluation.root if unit == TARGET else matches[0].environment, matches)

    def _locks(self, environment: Environment) -> list[ForeignLock]:
        """No program can hold a lock file in a folder that is not there."""
        tree, locks = self._destination.tree, []
        listed = plain(setting(environment, "lock", self._job.given_path or self._job.target, default=[]))
        for written in chain.from_iterable(listed):
            if written["file"]:
                with failing_as(f"cannot take the lock {written['file']}"):
                    boundary = Boundary(tree, self._job.target, self._job.allowed_paths)
                    file = boundary.content(written["file"], outside=False)
                    if "holds" not in written or kind_at(tree, paths.split(file)[0]) == "folder":
                        # Elsewhere, locks that differ only in their semaphores are one flock.
                        semaphore = (written.get("semaphore") or None) if os.name == "nt" else None
                        locks.append(ForeignLock.from_json(written | {"file": file, "semaphore": semaphore}))
        return locks

    def _explain_what_is_left(self, units: dict[Unit, list[Match]]) -> None:
        """Add a notice that says why, for each unit that still has findings and was not tried."""
        notices = self.results.notices
        for unit, matches in units.items():
            if unit in self.results.tried or self._count_withheld(matches):
                continue
            part = self._part(unit, matches)
            try:
                reason = None if part.setting("keep_if", default=True) else part.failure
            except PolicyCheckError as error:
                reason = located(self._job.policy, error)
            if reason or unit in self.results.exempt:
                name = unit.id or matches[0].finding.path or "the target"
                reason = reason or f"{name} is exempt from repairs, by its policy"
                notices.append(reason if name in reason else f"{name}: {reason}")
        if count := sum(map(self._count_withheld, units.values())):
            notices.append(f"{counted(count, 'finding')} can be repaired only with --unsafe-repairs")

    def _count_withheld(self, matches: list[Match]) -> int:
        return sum(bool(repairs_of(match, self._withheld)) for match in self._chosen(matches)) if self._withheld else 0
