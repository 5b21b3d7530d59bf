"""A unit is what commits or fails alone: the target, one item of a scope, or one finding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from policy_check.engine.evaluate.environment import Environment
from policy_check.engine.evaluate.evaluation import Evaluation
from policy_check.engine.evaluate.findings import Match
from policy_check.engine.evaluate.job import Job
from policy_check.engine.evaluate.outcome import Outcome
from policy_check.engine.policy.model import Rule
from policy_check.engine.report.model import Failure
from policy_check.engine.snapshot.overlay import Overlay


class Unit(NamedTuple):
    """With nothing set, the whole target."""

    scope: str | None = None
    id: str | None = None
    fingerprint: str | None = None


TARGET = Unit()


def unit_of(match: Match) -> Unit:
    environment = match.environment
    kind = environment.context.policy.repairing.unit
    if kind == "target":
        return TARGET
    return Unit(environment.scope, environment.id, None if kind == environment.scope else match.finding.fingerprint)


class Part(NamedTuple):
    """Findings of a unit, and the environment in which the policy's settings judge them."""

    environment: Environment
    matches: list[Match]

    def ask(self, setting: str, default: Any) -> Any:
        """The value of a setting that reads `findings`."""
        return ask(self.environment, setting, default, [match.finding.to_json() for match in self.matches])


def ask(environment: Environment, setting: str, default: Any, *arguments: Any) -> Any:
    """The default also stands in for a setting that reads a scope which the environment is not in."""
    defined = environment.context.policy.repairing.settings.get(setting)
    if defined is None or defined.scope not in (None, environment.scope):
        return default
    return environment.evaluate(defined.key, *arguments)


class Sight(NamedTuple):
    """A unit, as some rules see it at one moment."""

    parts: list[Part]
    failures: list[Failure]

    @property
    def matches(self) -> list[Match]:
        return [match for part in self.parts for match in part.matches]


class Inspector:
    """Checks one unit again and again, as its draft changes.

    An item of the units' scope that appears in the draft belongs to the unit: that is how a moved file is followed.
    """

    def __init__(self, job: Job, draft: Overlay, unit: Unit) -> None:
        self._job = job
        self._draft = draft
        self._unit = unit
        kind = job.policy.repairing.unit
        self._followed = None if unit == TARGET or kind == "finding" else kind
        self._evaluation = Evaluation(job, draft)
        self._strangers = self._others_in(self._evaluation)

    def forget(self) -> None:
        """Call this after the draft has changed."""
        self._evaluation = Evaluation(self._job, self._draft)

    def look(self, rules: Sequence[Rule]) -> Sight:
        evaluation, unit = self._evaluation, self._unit
        if unit == TARGET:
            outcome = evaluation.check(rules)
            return Sight([Part(evaluation.root, outcome.matches)], outcome.failures)
        sight = Sight([], [])
        if unit.fingerprint is not None:
            for environment in (each for each in evaluation.root.within(unit.scope) if each.id == unit.id):
                outcome = self._check(rules, environment)
                own = [match for match in outcome.matches if match.finding.fingerprint == unit.fingerprint]
                sight.parts.append(Part(environment, own))
                sight.failures.extend(outcome.failures)
        for environment in self._own_items():
            outcome = self._check(rules, environment)
            sight.parts.append(Part(environment, outcome.matches))
            sight.failures.extend(outcome.failures)
        return sight

    def _own_items(self) -> list[Environment]:
        if self._others_in(self._evaluation) - self._strangers:
            # What is below the draft too was not made by a repair, but by another program just now.
            self._strangers |= self._others_in(Evaluation(self._job, self._draft.base))
        return [each for each in self._items(self._evaluation) if each.id not in self._strangers]

    def _others_in(self, evaluation: Evaluation) -> set[str | None]:
        return {each.id for each in self._items(evaluation) if (each.scope, each.id) != self._unit[:2]}

    def _items(self, evaluation: Evaluation) -> list[Environment]:
        return evaluation.root.within(self._followed) if self._followed else []

    def _check(self, rules: Sequence[Rule], environment: Environment) -> Outcome:
        scope = environment.scope
        rules = [rule for rule in rules if any(check.scope == scope for check in rule.checks)]
        outcome = self._evaluation.check(rules, only=(scope or "", environment.id))
        outcome.matches = [match for match in outcome.matches if match.environment.scope == scope]
        return outcome
