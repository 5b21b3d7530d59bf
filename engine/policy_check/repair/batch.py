"""Locks, mends, judges and commits some units. They share their checks, but each is kept or refused by itself."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.findings import Match
from policy_check.evaluate.job import Job
from policy_check.evaluate.outcome import located
from policy_check.expr.values import show
from policy_check.policy.model import Rule
from policy_check.repair.commit.destinations import Destination
from policy_check.repair.commit.foreign_lock import ForeignLock
from policy_check.repair.errors import InUseError, RepairError, failing_as
from policy_check.repair.mender import Attempt, Mender
from policy_check.repair.units import Sight, Unit
from policy_check.report.printable import counted
from policy_check.tree.overlay import Overlay


class Order(NamedTuple):
    """What is the same for all the batches of a job."""

    job: Job
    rules: Sequence[Rule]
    repairs: Sequence[str]
    rounds: int
    spared: Collection[str]
    """The fingerprints of findings that are not to be repaired."""


class Candidate(NamedTuple):
    """What the survey found out about a unit that is to be repaired."""

    wanted: list[Attempt]
    locks: list[ForeignLock]


class Results:
    def __init__(self, job: Job) -> None:
        self._policy = job.policy
        self.attempts: list[Attempt] = []
        self.notices: list[str] = []
        self.tried: set[Unit] = set()
        self.exempt: set[Unit] = set()

    def add(self, unit: Unit, attempts: Sequence[Attempt]) -> None:
        if attempts:
            self.tried.add(unit)
        self.attempts += dict.fromkeys(attempts)

    def fail(self, unit: Unit, attempts: Sequence[Attempt], error: PolicyCheckError, *, writing: bool = False) -> None:
        """`writing` is whether the error arose in taking a lock or in committing."""
        cause = located(self._policy, error)
        if all(each.error for each in attempts):
            # Each has an error of its own, so the report would not show this one.
            self.notices.append(cause)
        if writing:
            is_in_use = isinstance(error, InUseError)
            attempts = [each._replace(blocked="in_use" if is_in_use else "unwritable") for each in attempts]
        self.add(unit, [each._replace(detail=None, error=each.error or cause) for each in attempts])


class UnitBatch:
    def __init__(self, order: Order, units: Mapping[Unit, Candidate], destination: Destination, results: Results):
        self._order = order
        self._units = units
        self._destination = destination
        self._results = results
        self._again: list[list[Unit]] = []

    def run(self) -> None:
        """If it is not clear which of several units is at fault, they are tried again in smaller batches."""
        with self._destination.drafting() as draft:
            if units := [unit for unit in self._units if self._lock(unit)]:
                self._repair(draft, units)
        for units in filter(None, self._again):
            UnitBatch(self._order, {unit: self._units[unit] for unit in units}, self._destination, self._results).run()

    def _lock(self, unit: Unit) -> bool:
        try:
            self._destination.take(self._units[unit].locks)
        except PolicyCheckError as error:
            self._results.fail(unit, self._units[unit].wanted, error, writing=True)
            return False
        return True

    def _repair(self, draft: Overlay, units: list[Unit]) -> None:
        job, rules, repairs, rounds, spared = self._order
        try:
            with failing_as("cannot plan the repair"):
                mender = Mender(job, draft, units, rules, repairs, spared)
                before = mender.sights()
                # The survey was made without the locks, so a unit may have changed since.
                exempt = {unit for unit, sight in before.items() if any(part.is_exempt for part in sight.parts)}
                self._results.exempt |= exempt
                mender.leave_out(exempt)
                mender.mend(rounds)
                after = mender.sights()
        except PolicyCheckError as error:
            if len(units) == 1:
                self._results.fail(units[0], self._units[units[0]].wanted, error)
            else:
                self._again += [units[: len(units) // 2], units[len(units) // 2 :]]
            return
        self._settle(mender, before, after)

    def _settle(self, mender: Mender, before: Mapping[Unit, Sight], after: Mapping[Unit, Sight]) -> None:
        """Commit each group of units that changed the same files, if the policy accepts all its members."""
        groups: dict[Unit, list[Unit]] = defaultdict(list)
        layers: dict[Unit, list[Overlay]] = defaultdict(list)
        for unit in after:
            groups[mender.claims.group_of(unit)[0]].append(unit)
        for unit, layer in mender.layers:
            layers[mender.claims.group_of(unit)[0]].append(layer)
        # All are judged before any is committed, since a commit changes what the draft lies on.
        successes, errors = self._judge(mender, after)
        for leader, group in groups.items():
            if refused := [unit for unit in group if unit in errors]:
                self._again.append([unit for unit in group if unit not in errors])
            elif self._commit(mender, group, layers[leader]) and layers[leader]:
                for unit in group:
                    self._note_success(after[unit], successes[unit])
            for unit in refused:
                is_alone = len(after) == 1 or (len(group) == 1 and unit.fingerprint is None)
                if is_alone or set(before[unit].failures) & set(after[unit].failures):
                    self._results.fail(unit, mender.attempts[unit] or self._units[unit].wanted, errors[unit])
                else:
                    self._again.append([unit])

    def _judge(
        self, mender: Mender, sights: Mapping[Unit, Sight]
    ) -> tuple[dict[Unit, list[object]], dict[Unit, PolicyCheckError]]:
        """What the policy says of each unit that it accepts, and why it refuses each of the others."""
        successes, errors = {}, {}
        for unit, sight in sights.items():
            try:
                self._require_acceptable(mender, sight)
                successes[unit] = [part.setting("success", default=None) for part in sight.parts]
            except PolicyCheckError as error:
                errors[unit] = error
        return successes, errors

    def _require_acceptable(self, mender: Mender, sight: Sight) -> None:
        if sight.failures:
            code, message = sight.failures[0].code, sight.failures[0].message
            raise RepairError(f"not written, as {code or 'a rule'} cannot be evaluated on the result: {message}")
        for part in sight.parts:
            if not part.setting("keep_if", default=True):
                raise RepairError(part.failure or f"not written, as this would remain: {_listed(part.matches)}")
        if "keep_if" not in self._order.job.policy.repairing.settings and (left := mender.unsettled(sight)):
            raise RepairError(f"not written, as the repairs do not settle: {_listed(left)}")

    def _commit(self, mender: Mender, group: list[Unit], layers: list[Overlay]) -> bool:
        try:
            locks = dict.fromkeys(lock for unit in group for lock in self._units[unit].locks)
            self._destination.commit(layers, list(locks))
        except PolicyCheckError as error:
            for unit in group:
                self._results.fail(unit, mender.attempts[unit] or self._units[unit].wanted, error, writing=True)
            return False
        for unit in group:
            self._results.add(unit, mender.attempts[unit])
        return True

    def _note_success(self, sight: Sight, successes: list[object]) -> None:
        self._results.notices += [show(success).strip() for success in successes if success]
        # A moved file has a new id, under which it is not to be tried again.
        self._results.tried.update(Unit(item.scope, item.id) for item, _ in sight.parts if item.scope)


def _listed(matches: list[Match]) -> str:
    if not matches:
        return "a state that the policy's `keep_if` refuses"
    first, *others = (f"{match.finding.code} ({match.finding.message})" for match in matches)
    return f"{first} and {counted(len(others), 'other finding')}" if others else first
