"""What a later layer may not do: reach outside the target, or silence a locked rule.

Only what a bundled policy declares may leave the target, and only if nothing that it reads has been changed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from policy_check.expr.analysis import called_functions
from policy_check.policy.definitions import Definitions
from policy_check.policy.layers import WrittenLayer
from policy_check.policy.model import Repair, Rule
from policy_check.policy.outline import Outline
from policy_check.policy.overrides import Settings
from policy_check.policy.places import Place
from policy_check.policy.texts import display, is_bundled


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


def is_internal(place: Place) -> bool:
    return bool(place.file.at().get("internal"))


def refuse_internal_names(definitions: Definitions) -> None:
    """Refuses a read of a bundled file's internals from any other kind of file. They may be the user's private logs."""
    by_key = definitions.by_key
    internal = {key for key, each in by_key.items() if each.kind and each.place.bundled and is_internal(each.place)}
    for definition in by_key.values() if internal else ():
        if definition.place.bundled:
            continue
        for name in internal & (definition.names | called_functions(definition.body)):
            raise definition.place.key_error(f"`{name}` is internal to {by_key[name].place.file.path}")


def refuse_to_unlock(definitions: Definitions, outline: Outline, rules: Sequence[Rule], later: WrittenLayer) -> None:
    """Refuses a layer that redefines something which a locked rule reads. `rules` have the earlier layers' locks."""
    own_files = {part.file for part in later.parts}
    for rule in rules:
        if not rule.locked_at:
            continue
        deciders = _deciders(rules, rule)
        reads = definitions.reads(*(key for decider in deciders for key in decider.keys))
        places = [definition.place for key, definition in definitions.by_key.items() if key in reads]
        places += [place for name, place in outline["constants"].items() if f"constants.{name}" in reads]
        for place in places:
            if place.file in own_files:
                raise place.key_error(
                    f"rule {rule.code} depends on this, and is locked by {display(rule.locked_at.path)}"
                )


def _deciders(rules: Sequence[Rule], locked: Rule) -> list[Rule]:
    """The rule, and those that may stop it by firing. Even a later `final` rule can, in a scope or a stream."""
    codes = {locked.code, *(rule.code for rule in rules if rule.final)}
    for rule in reversed(rules):
        if rule.code in codes:
            codes.update(rule.requires)
    return [rule for rule in rules if rule.code in codes]
