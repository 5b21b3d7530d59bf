"""Refusing the definitions that would silence a locked rule as surely as switching it off."""

from __future__ import annotations

from collections.abc import Sequence

from policy_check.policy.definitions import Definitions
from policy_check.policy.layers import WrittenLayer
from policy_check.policy.model import Rule
from policy_check.policy.outline import Outline
from policy_check.policy.texts import display


def refuse_to_unlock(definitions: Definitions, outline: Outline, rules: Sequence[Rule], later: WrittenLayer) -> None:
    """`rules` have the locks of the layers before this one."""
    own_files = {part.file for part in later.parts}
    for rule in rules:
        if not rule.locked_at:
            continue
        deciders = _deciders(rules, rule)
        reads = definitions.reads(*(check.key for decider in deciders for check in decider.checks))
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
