"""A unit is what commits or fails alone: the target, one item of a scope, or one finding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from policy_check.evaluate.environment import Environment
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.findings import Match
from policy_check.evaluate.job import Job
from policy_check.evaluate.outcome import Outcome
from policy_check.policy.model import Rule
from policy_check.report.model import Failure
from policy_check.tree.overlay import Overlay


class Unit(NamedTuple):
    """An item of a scope, or a finding if it has a fingerprint. With no field set it is the whole target."""

    scope: str | None = None
    id: str | None = None
    fingerprint: str | None = None


TARGET = Unit()


def unit_of(match: Match) -> Unit:
    environment = match.environment
    kind = environment.context.policy.repairing.unit
    if kind == "target":
        return TARGET
    if kind == environment.scope:
        return Unit(environment.scope, environment.id)
    return Unit(environment.scope, environment.id, match.finding.fingerprint)


class Part(NamedTuple):
    """Findings of a unit, and the environment in which the policy's settings judge them."""

    environment: Environment
    matches: list[Match]

    @property
    def is_exempt(self) -> bool:
        return bool(self.setting("unless", default=False))

    def setting(self, name: str, *, default: Any) -> Any:
        """The value of a setting that reads `findings`."""
        return setting(self.environment, name, [match.finding.to_json() for match in self.matches], default=default)


def setting(environment: Environment, name: str, *arguments: Any, default: Any) -> Any:
    """The value of a key of `repairing`, or the default if the key is missing or reads another scope."""
    defined = environment.context.policy.repairing.settings.get(name)
    if defined is None or defined.scope not in (None, environment.scope):
        return default
    return environment.evaluate(defined.key, *arguments)


class Sight(NamedTuple):
    """What a check of one unit found."""

    parts: list[Part]
    failures: list[Failure]

    @property
    def matches(self) -> list[Match]:
        return [match for part in self.parts for match in part.matches]


class Inspector:
    """Finds a unit's findings in a draft. An item that a repair adds to the scope, as by a move, joins the unit."""

    def __init__(self, job: Job, draft: Overlay, unit: Unit) -> None:
        self._job = job
        self._draft = draft
        self._unit = unit
        kind = job.policy.repairing.unit
        self._unit_scope = None if unit == TARGET or kind == "finding" else kind
        self._evaluation = Evaluation(job, draft)
        self._other_units = self._other_ids(self._evaluation)

    def forget(self) -> None:
        """Call this after the draft has changed."""
        self._evaluation = Evaluation(self._job, self._draft)

    def check(self, rules: Sequence[Rule]) -> Sight:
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
        if self._other_ids(self._evaluation) - self._other_units:
            # A new item that is in the draft's base too was made by another program, not by the repair.
            self._other_units |= self._other_ids(Evaluation(self._job, self._draft.base))
        return [each for each in self._items(self._evaluation) if each.id not in self._other_units]

    def _other_ids(self, evaluation: Evaluation) -> set[str | None]:
        own = self._unit.scope, self._unit.id
        return {each.id for each in self._items(evaluation) if (each.scope, each.id) != own}

    def _items(self, evaluation: Evaluation) -> list[Environment]:
        return evaluation.root.within(self._unit_scope) if self._unit_scope else []

    def _check(self, rules: Sequence[Rule], environment: Environment) -> Outcome:
        scope = environment.scope
        rules = [rule for rule in rules if any(check.scope == scope for check in rule.checks)]
        outcome = self._evaluation.check(rules, only=(scope or "", environment.id))
        outcome.matches = [match for match in outcome.matches if match.environment.scope == scope]
        return outcome
