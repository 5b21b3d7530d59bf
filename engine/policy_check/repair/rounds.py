"""Mends one unit on an overlay: check, repair, check again."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.findings import Match
from policy_check.evaluate.job import Job
from policy_check.evaluate.outcome import located
from policy_check.policy.model import Rule
from policy_check.repair.boundary import Boundary
from policy_check.repair.differences import differences, merge
from policy_check.repair.edit.record_steps import RECORD_STEPS
from policy_check.repair.edit.steps import apply_steps
from policy_check.repair.edit.text_steps import TEXT_STEPS
from policy_check.repair.errors import RepairError, failing_as
from policy_check.repair.remedies import Remedy, joint_remedies, remedies_of, repairs_of
from policy_check.repair.units import Inspector, Sight, Unit
from policy_check.tree import paths
from policy_check.tree.overlay import Overlay

MAX_DETAILS = 10


class Attempt(NamedTuple):
    """One use of a repair."""

    action: str
    path: str | None
    scope: str | None
    detail: str | None = None
    error: str | None = None

    def to_json(self) -> dict[str, Any]:
        optional = {"path": self.path, "detail": self.detail, "error": self.error, "scope": self.scope}
        return {"action": self.action, "success": self.error is None} | {k: v for k, v in optional.items() if v}


class Mender:
    """Runs repairs on a draft. One that fails leaves no trace, and is not tried on that finding again."""

    def __init__(self, job: Job, draft: Overlay, unit: Unit, rules: Sequence[Rule], repairs: Sequence[str]) -> None:
        self.attempts: list[Attempt] = []
        self._job = job
        self._draft = draft
        self._rules = rules
        self._repairs = repairs
        self._inspector = Inspector(job, draft, unit)
        self._sight: Sight | None = None
        self._given_up: set[tuple[str, str]] = set()
        """The name of each repair that failed, with the fingerprint of its finding."""

    def sight(self) -> Sight:
        """What all the rules find in the unit as it is now."""
        if self._sight is None:
            self._sight = self._inspector.check(self._rules)
        return self._sight

    def unsettled(self) -> list[Match]:
        """The findings for which there is still a repair to try."""
        return [
            match
            for match in self.sight().matches
            if any((name, match.finding.fingerprint) not in self._given_up for name in repairs_of(match, self._repairs))
        ]

    def mend(self, rounds: int) -> None:
        """Stops early when a round changes nothing, or returns to an earlier state."""
        states = [differences(self._draft)]
        for _ in range(rounds):
            for repair in self._repairs:
                self._run(repair)
            state = differences(self._draft)
            if state in states:
                return
            states.append(state)

    def _run(self, repair: str) -> None:
        found = self._wanting(repair, self.sight())
        if not found:
            return
        matches, declared = list(found.values()), self._job.policy.repairs[repair]
        if declared.together:
            self._apply(repair, matches, joint_remedies(matches, repair, among=self.sight().matches))
        elif (RECORD_STEPS | TEXT_STEPS - {"insert"}).issuperset(declared.steps):
            # All at once, so that the file is rewritten once.
            self._apply(repair, matches, (remedy for match in matches for remedy in remedies_of(match, repair)))
        else:
            self._apply_one_by_one(repair, found)

    def _apply_one_by_one(self, repair: str, found: dict[str, Match]) -> None:
        """Mending one occurrence may move or mend the others, so they are found afresh after each."""
        is_stale = False
        for fingerprint in [key for key, match in found.items() for _ in match.occurrences]:
            if is_stale:
                found = self._wanting(repair, self._inspector.check(self._rules_for(repair)))
            match = found.pop(fingerprint, None)
            is_stale = match is not None and self._apply(repair, [match], islice(remedies_of(match, repair), 1))

    def _apply(self, repair: str, matches: list[Match], remedies: Iterable[Remedy]) -> bool:
        """Apply the remedies together, or not at all. Returns whether the draft has changed."""
        job, layer, first = self._job, Overlay(self._draft), matches[0].finding
        attempt = Attempt(repair, first.path, first.scope)
        try:
            evaluated = list(remedies)
            steps = [step for remedy in evaluated for step in remedy.steps]
            if steps:
                path = paths.relative_to(job.target, paths.locate(job.target, steps[0].path))
                attempt = attempt._replace(path=path, detail=_summary(evaluated))
            with failing_as("cannot plan it"):
                apply_steps(layer, Boundary(layer, job.target, job.allowed_paths), steps)
                if not differences(layer):
                    raise RepairError("its steps change nothing")
        except PolicyCheckError as error:
            self.attempts.append(attempt._replace(detail=None, error=located(job.policy, error)))
            self._given_up.update((repair, match.finding.fingerprint) for match in matches)
            return False
        self.attempts.append(attempt)
        merge(layer, into=self._draft)
        self._inspector.forget()
        self._sight = None
        return True

    def _wanting(self, repair: str, sight: Sight) -> dict[str, Match]:
        """The findings on which the repair is still to be tried, by fingerprint."""
        return {
            match.finding.fingerprint: match
            for match in sight.matches
            if (repair, match.finding.fingerprint) not in self._given_up and repairs_of(match, [repair])
        }

    def _rules_for(self, repair: str) -> list[Rule]:
        """The rules that have this repair, and the final rules, since those can suppress their findings."""
        return [rule for rule in self._rules if rule.final or any(repair in check.repairs for check in rule.checks)]


def _summary(remedies: list[Remedy]) -> str | None:
    details = list(dict.fromkeys(remedy.detail for remedy in remedies if remedy.detail))
    listed, more = "; ".join(details[:MAX_DETAILS]), len(details) - MAX_DETAILS
    return f"{listed} (and {more:,} more)" if more > 0 else listed or None
