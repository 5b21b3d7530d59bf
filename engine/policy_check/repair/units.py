"""A unit is what commits or fails alone: the target, one item of a scope, or one finding."""

from __future__ import annotations

from typing import Any, NamedTuple

from policy_check.evaluate.environment import Environment
from policy_check.evaluate.findings import Match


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
    if kind == environment.scope:
        return Unit(environment.scope, environment.id)
    return Unit(environment.scope, environment.id, match.finding.fingerprint)


class Part(NamedTuple):
    """Findings of a unit, and the environment in which the policy's settings judge them."""

    environment: Environment
    matches: list[Match]

    def setting(self, name: str, *, default: Any) -> Any:
        """The value of a setting that reads `findings`."""
        return setting(self.environment, name, [match.finding.to_json() for match in self.matches], default=default)


def setting(environment: Environment, name: str, *arguments: Any, default: Any) -> Any:
    """The value of a key of `repairing`. The default also stands in for one that reads a scope which this is not."""
    defined = environment.context.policy.repairing.settings.get(name)
    if defined is None or defined.scope not in (None, environment.scope):
        return default
    return environment.evaluate(defined.key, *arguments)
