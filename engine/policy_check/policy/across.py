"""Compiling a view `across` a scope: a list with one map for each of the scope's items."""

from __future__ import annotations

from policy_check.expr import nodes
from policy_check.policy.definitions import Definitions
from policy_check.policy.lowering import map_of
from policy_check.policy.outline import Outline
from policy_check.policy.places import Place

_KEYS = ("description", "across", "fields")


def define_across(definitions: Definitions, outline: Outline, name: str, place: Place) -> None:
    """Each field is a definition of its own. The view's gives their keys, for the evaluator to call when read."""
    for key in place.value:
        if key not in _KEYS:
            raise place.child(key).key_error(f"a view `across` a scope has `fields`, and no `{key}`")
    scope = outline.require("scopes", place.child("across"), "scope")
    lower = definitions.lower
    keys = {field: definitions.add(f"view {name} {field}", at, lower.view(at)) for field, at in place.entries("fields")}
    row = map_of({field: nodes.Constant(key) for field, key in keys.items()})
    definitions.add(name, place, nodes.ListOf((row,)), kind="views")
    definitions.feeders[name] = [scope, *keys.values()]


def scope_across(definitions: Definitions, name: str) -> str | None:
    """The scope that a linked definition goes across, if any. Raises if one of its fields cannot be evaluated there."""
    definition = definitions.by_key[name]
    if definition.kind != "views" or name not in definitions.feeders:
        return None
    scope, *fields = definitions.feeders[name]
    if name in definitions.reads(scope, *fields):
        raise definition.place.key_error(f"`{name}` is needed to compute itself")
    for key in fields:
        if (other := definitions.scope(key)) not in (None, scope):
            raise definitions.by_key[key].place.key_error(f"this reads the scope {other}, not {scope}")
    return scope
