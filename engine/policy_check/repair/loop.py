"""Repairs a target unit by unit. A unit is kept only if the policy accepts what it has become."""

from __future__ import annotations

from policy_check.base.errors import PolicyCheckError
from policy_check.base.limits import MAX_REPAIR_ROUNDS
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.execution import Executor
from policy_check.evaluate.findings import Match
from policy_check.evaluate.job import Job
from policy_check.evaluate.outcome import located
from policy_check.expr.values import show
from policy_check.repair.boundary import Boundary
from policy_check.repair.commit.destinations import Destination
from policy_check.repair.commit.foreign_lock import ForeignLock
from policy_check.repair.errors import RepairError, failing_as
from policy_check.repair.remedies import repairs_of
from policy_check.repair.request import RepairRequest
from policy_check.repair.rounds import Attempt, Mender
from policy_check.repair.units import TARGET, Part, Unit, setting, unit_of
from policy_check.report.printable import counted

DEFAULT_ROUNDS = 10


def rounds_of(root: Environment) -> int:
    rounds = setting(root, "rounds", default=DEFAULT_ROUNDS)
    if type(rounds) is not int or rounds < 0:
        raise RepairError(f"{root.context.policy.name}: `rounds` is {show(rounds)}, and must be a whole number")
    return min(rounds, MAX_REPAIR_ROUNDS)


class Loop:
    def __init__(self, job: Job, destination: Destination, request: RepairRequest, executor: Executor) -> None:
        self.attempts: list[Attempt] = []
        self.notices: list[str] = []
        self._job = job
        self._destination = destination
        self._spared_paths = request.spared_paths
        self._repairs = request.repairs_for(job, safe_only=not request.unsafe_repairs)
        self._withheld = set(request.repairs_for(job, safe_only=False)) - set(self._repairs)
        self._executor = executor
        self._evaluation = Evaluation(job, destination.tree, executor=executor)
        self._rules = self._evaluation.rules
        self._rounds = rounds_of(self._evaluation.root)
        self._tried: set[Unit] = set()
        self._exempt: set[Unit] = set()

    def run(self) -> None:
        """Repairing one unit can bring another to light, so the target is surveyed until none is new."""
        units = self._survey()
        for _ in range(self._rounds):
            kept = [self._repair(unit, matches) for unit, matches in units.items() if unit not in self._tried]
            if not any(kept):
                break
            self._evaluation = Evaluation(self._job, self._destination.tree, executor=self._executor)
            units = self._survey()
        self._explain_what_is_left(units)

    def _survey(self) -> dict[Unit, list[Match]]:
        units: dict[Unit, list[Match]] = {}
        for match in self._evaluation.check(self._rules).matches:
            units.setdefault(unit_of(match), []).append(match)
        return dict(sorted(units.items(), key=lambda entry: self._rank(*entry)))

    def _rank(self, unit: Unit, matches: list[Match]) -> int:
        """Units that are single findings come first, in the order of their repairs."""
        wanted = repairs_of(matches[0], self._repairs) if unit.fingerprint else []
        return min(map(self._repairs.index, wanted), default=len(self._repairs))

    def _repair(self, unit: Unit, matches: list[Match]) -> bool:
        """Repair one unit. Returns whether any of its repairs was kept."""
        wanted = [
            Attempt(name, match.finding.path, match.finding.scope)
            for match in matches
            for name in repairs_of(match, self._repairs)
        ]
        if not wanted or any(match.finding.path in self._spared_paths for match in matches):
            return False
        attempts: list[Attempt] = []
        try:
            self._mend_and_commit(unit, self._part(unit, matches), attempts)
        except PolicyCheckError as error:
            cause = located(self._job.policy, error)
            if attempts and all(each.error for each in attempts):
                # Each has an error of its own, so the report would not show this one.
                self.notices.append(cause)
            attempts = [each._replace(detail=None, error=each.error or cause) for each in attempts or wanted]
        if attempts:
            self._tried.add(unit)
        self.attempts += dict.fromkeys(attempts)
        return any(attempt.error is None for attempt in attempts)

    def _mend_and_commit(self, unit: Unit, surveyed: Part, attempts: list[Attempt]) -> None:
        """Adds to `attempts` even if it then raises, so that the report can say what was not kept."""
        if surveyed.is_exempt:
            self._exempt.add(unit)
            return
        with failing_as("cannot plan the repair"), self._destination.drafting(self._lock(surveyed)) as draft:
            mender = Mender(self._job, draft, unit, self._rules, self._repairs)
            # The survey was made without the lock, so the unit may have changed since.
            if any(part.is_exempt for part in mender.sight().parts):
                self._exempt.add(unit)
                return
            mender.mend(self._rounds)
            attempts += mender.attempts
            self._require_acceptable(mender)
            parts = mender.sight().parts
            successes = [part.setting("success", default=None) for part in parts if draft.changes]
        # A moved file has a new id, under which it is not to be tried again.
        self._tried.update(Unit(item.scope, item.id) for item, _ in parts if item.scope)
        self.notices += [show(success).strip() for success in successes if success]

    def _require_acceptable(self, mender: Mender) -> None:
        sight = mender.sight()
        if sight.failures:
            failure = sight.failures[0]
            raise RepairError(f"not written, as {failure.code} cannot be evaluated on the result: {failure.message}")
        for part in sight.parts:
            if not part.setting("keep_if", default=True):
                raise RepairError(_failure(part) or f"not written, as this would remain: {_listed(part.matches)}")
        if "keep_if" not in self._job.policy.repairing.settings and (left := mender.unsettled()):
            raise RepairError(f"not written, as the repairs do not settle: {_listed(left)}")

    def _part(self, unit: Unit, matches: list[Match]) -> Part:
        return Part(self._evaluation.root if unit == TARGET else matches[0].environment, matches)

    def _lock(self, part: Part) -> ForeignLock | None:
        lock = setting(part.environment, "lock", default={})
        if not lock.get("file"):
            return None
        with failing_as(f"cannot take the lock {lock['file']}"):
            boundary = Boundary(self._destination.tree, self._job.target, self._job.allowed_paths)
            return ForeignLock(boundary.content(lock["file"], outside=False), lock.get("semaphore") or None)

    def _explain_what_is_left(self, units: dict[Unit, list[Match]]) -> None:
        """Add a notice that says why, for each unit that still has findings and was not tried."""
        for unit, matches in units.items():
            if unit in self._tried or self._count_withheld(matches):
                continue
            part = self._part(unit, matches)
            try:
                reason = None if part.setting("keep_if", default=True) else _failure(part)
            except PolicyCheckError as error:
                reason = located(self._job.policy, error)
            if reason or unit in self._exempt:
                self.notices.append(reason or f"{unit.id or 'the target'} is exempt from repairs, by its policy")
        if count := sum(map(self._count_withheld, units.values())):
            self.notices.append(f"{counted(count, 'finding')} can be repaired only with --unsafe-repairs")

    def _count_withheld(self, matches: list[Match]) -> int:
        return sum(bool(repairs_of(match, self._withheld)) for match in matches) if self._withheld else 0


def _failure(part: Part) -> str | None:
    failure = part.setting("failure", default=None)
    return show(failure).strip() if failure else None


def _listed(matches: list[Match]) -> str:
    if not matches:
        return "a state that the policy's `keep_if` refuses"
    first, *others = (f"{match.finding.code} ({match.finding.message})" for match in matches)
    return f"{first} and {counted(len(others), 'other finding')}" if others else first
