"""Maps. Every result keeps the order of the keys."""

from __future__ import annotations

from collections import Counter
from typing import Any

from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge
from policy_check.expr.library.lists import difference, each
from policy_check.expr.library.registry import function
from policy_check.expr.operations import map_key, wrong_type
from policy_check.expr.values import KEY_TYPES, Map

_ENTRY_STEPS = 4 * ITEM_STEPS


def _keys(items: list[Any], name: str) -> list[Any]:
    return each(items, KEY_TYPES, "string or a number", name)


def _built(entries: Map) -> Map:
    charge(_ENTRY_STEPS * len(entries))
    return entries


@function("keys")
def keys(entries: Map) -> list[Any]:
    charge(ITEM_STEPS * len(entries))
    return list(entries)


@function("values")
def values(entries: Map) -> list[Any]:
    charge(ITEM_STEPS * len(entries))
    return list(entries.values())


@function("entries")
def entries_of(entries: Map) -> list[Map]:
    charge(2 * OBJECT_STEPS * len(entries))
    return [{"key": key, "value": value} for key, value in entries.items()]


@function("toMap")
def to_map(pairs: list[Any]) -> Map:
    for pair in pairs:
        if type(pair) is not list or len(pair) != 2:
            wrong_type("each item of `toMap`", "list of a key and a value", pair)
    charge(_ENTRY_STEPS * len(pairs))
    return {map_key(key): value for key, value in pairs}


@function("toSet")
def to_set(items: list[Any]) -> Map:
    return _built(dict.fromkeys(_keys(items, "toSet"), True))


@function("tally")
def tally(items: list[Any]) -> Map:
    return _built(dict(Counter(_keys(items, "tally"))))


@function("merge")
def merge(base: Map, changes: Map) -> Map:
    return _built({**base, **changes})


@function("without")
def without(entries: Map, names: list[Any]) -> Map:
    charge(_ENTRY_STEPS * (len(entries) + len(names)))
    # A document must not compute the fields that are left out.
    if type(entries) is not dict:
        return pick(entries, difference(list(entries), _keys(names, "without")))
    kept = entries.copy()
    for name in names:
        if type(name) not in KEY_TYPES:
            _keys(names, "without")
        if name in kept:
            del kept[name]
    return kept


@function("pick")
def pick(entries: Map, names: list[Any]) -> Map:
    """Uses plain loops: for the few keys of a record, they take half the time of comprehensions."""
    charge(_ENTRY_STEPS * (len(entries) + len(names)))
    for name in names:
        if type(name) not in KEY_TYPES:
            _keys(names, "pick")
    named, picked = set(names), {}
    for key in entries:
        if key in named:
            picked[key] = entries[key]
    return picked


@function("hasOnly")
def has_only(entries: Map, names: list[Any]) -> bool:
    return set(_keys(names, "hasOnly")).issuperset(entries)


@function("hasAll")
def has_all(entries: Map, names: list[Any]) -> bool:
    return all(map(entries.__contains__, _keys(names, "hasAll")))
