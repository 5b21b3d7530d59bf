"""A unit is what commits or fails alone: the target, one item of a scope, or one finding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from policy_check.evaluate.environment import Environment
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.findings import Match, position
from policy_check.evaluate.job import Job
from policy_check.expr.values import show
from policy_check.policy.model import Rule
from policy_check.repair.errors import RepairError
from policy_check.report.model import Failure
from policy_check.tree import paths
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

    @property
    def failure(self) -> str | None:
        """What the policy says of a unit that fails `keep_if`."""
        return show(self.setting("failure", default=None) or "").strip() or None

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
    """Finds units' findings in a draft. An item that a repair adds to the scope, as by a move, joins its unit."""

    def __init__(
        self, job: Job, draft: Overlay, units: Sequence[Unit], changers: Callable[[Collection[str]], set[Unit]]
    ) -> None:
        """`changers` tells which units have changed some paths."""
        self._job = job
        self._draft = draft
        self._units = units
        self._changers = changers
        kind = job.policy.repairing.unit
        self._unit_scope = None if TARGET in units or kind == "finding" else kind
        self._evaluation = Evaluation(job, draft)
        self._known_ids = {item.id for item in self._items(self._evaluation)}
        self._known_ids |= {unit.id for unit in units if unit.scope == self._unit_scope}

    def forget(self) -> None:
        """Call this after the draft has changed."""
        self._evaluation = Evaluation(self._job, self._draft)

    def check(self, rules: Sequence[Rule], units: Sequence[Unit]) -> dict[Unit, Sight]:
        if TARGET in units:
            outcome = self._evaluation.check(rules)
            return {TARGET: Sight([Part(self._evaluation.root, outcome.matches)], outcome.failures)}
        sights = {unit: Sight([], []) for unit in units}
        for scope, homes in self._homes(units).items():
            own_rules = [rule for rule in rules if any(check.scope == scope for check in rule.checks)]
            outcome = self._evaluation.check(own_rules, only={(scope, item.id) for _, item in homes if scope})
            found: dict[tuple[str | None, str | None], list[Match]] = defaultdict(list)
            failures = defaultdict(list)
            for match in (match for match in outcome.matches if match.environment.scope == scope):
                found[match.environment.id, None].append(match)
                found[match.environment.id, match.finding.fingerprint].append(match)
            for failure in outcome.failures:
                failures[failure.scope].append(failure)
            for unit, item in homes:
                sights[unit].parts.append(Part(item, found[item.id, unit.fingerprint if unit.scope == scope else None]))
                sights[unit].failures.extend(failures[None] + (failures[item.id] if item.id else []))
        return sights

    def _homes(self, units: Sequence[Unit]) -> dict[str | None, list[tuple[Unit, Environment]]]:
        """For each scope, the units with each item in which their findings arise."""
        homes = defaultdict(list)
        living_in = defaultdict(list)
        for unit in units:
            living_in[unit.scope, unit.id].append(unit)
        for scope in dict.fromkeys(unit.scope for unit in units):
            homes[scope] = [
                (u, item) for item in self._evaluation.root.within(scope) for u in living_in[scope, item.id]
            ]
        asked = set(units)
        for item in self._new_items() if units else ():
            if (maker := self._maker_of(item)) in asked:
                homes[item.scope].append((maker, item))
        return homes

    def _new_items(self) -> list[Environment]:
        if any(item.id not in self._known_ids for item in self._items(self._evaluation)):
            # A new item that is in the draft's base too was made by another program, not by the repair.
            self._known_ids |= {item.id for item in self._items(Evaluation(self._job, self._draft.base))}
        return [item for item in self._items(self._evaluation) if item.id not in self._known_ids]

    def _maker_of(self, item: Environment) -> Unit:
        if len(self._units) == 1:
            return self._units[0]
        path = position(item[item.scope or ""])[0]
        makers = self._changers([paths.locate(self._job.target, path)] if path else [])
        if len(makers) != 1:
            raise RepairError(f"cannot tell which unit has made {item.id}")
        return makers.pop()

    def _items(self, evaluation: Evaluation) -> list[Environment]:
        return evaluation.root.within(self._unit_scope) if self._unit_scope else []
