"""Deciding what may reach outside the target: only what a bundled policy declares, with nothing of it changed."""

from __future__ import annotations

from dataclasses import dataclass

from policy_check.policy.definitions import Definitions
from policy_check.policy.model import Repair
from policy_check.policy.outline import Outline
from policy_check.policy.overrides import Settings
from policy_check.policy.texts import is_bundled


@dataclass(frozen=True)
class Trust:
    definitions: Definitions
    outline: Outline
    settings: Settings

    def holds(self, keys: list[str]) -> bool:
        """Whether some definitions, and all that they read, come from bundled files."""
        definitions, settings = self.definitions, self.settings
        reads = definitions.reads(*keys)
        steering = definitions.parameters_read(keys, settings.params)
        paths = [
            *(definitions.by_key[key].place.file.path for key in reads & definitions.by_key.keys()),
            *(place.file.path for name, place in self.outline["constants"].items() if f"constants.{name}" in reads),
            *(set_at.path for name in steering if (set_at := settings.params[name].set_at)),
            *(override.location.path for override in settings.path_overrides if steering & override.params.keys()),
        ]
        return all(map(is_bundled, paths))

    def granted(self, repair: Repair) -> Repair:
        return repair._replace(granted=self.holds(self._what_steers(repair.name)))

    def parameters_that_steer_outside(self) -> set[str]:
        keys = [name for name, place in self.outline["sources"].items() if place.bundled and place.get("outside")]
        for name, place in self.outline["repairs"].items():
            if place.bundled and any(step.get("outside") for step in place.each("steps")):
                keys += self._what_steers(name)
        return self.definitions.parameters_read(keys, self.settings.params)

    def _what_steers(self, repair: str) -> list[str]:
        """A repair's own definitions, and the checks that choose its items."""
        own = [key for key in self.definitions.by_key if key.startswith(f"repair {repair} ")]
        return own + [c.key for rule in self.settings.rules.values() for c in rule.checks if repair in c.repairs]
