"""Lists, and lists as sets. Every result keeps the order of its input unless it is a sort."""

from __future__ import annotations

import operator
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import islice, pairwise
from typing import Any

from policy_check.base.errors import EvaluationError
from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge
from policy_check.expr.library.registry import function
from policy_check.expr.library.strings import CHARACTERS_SEARCHED_PER_STEP, natural_key, position_in
from policy_check.expr.operations import add, as_double, in_range, position_of, sorted_by, wrong_type
from policy_check.expr.values import ABSENT, KEY_TYPES, MIN_INT, NUMBERS, Number, Option, identity, sort_key

_LONG_LIST = 30


def types_in(items: list[Any]) -> set[type]:
    charge(ITEM_STEPS * len(items))
    return set(map(type, items))


def each(items: list[Any], kinds: frozenset[type], wanted: str, name: str) -> list[Any]:
    """The items. Raises EvaluationError if one has another type."""
    if not types_in(items) <= kinds:
        wrong_type(f"each item of `{name}`", wanted, next(item for item in items if type(item) not in kinds))
    return items


def _sequence(value: Any, name: str) -> Any:
    if type(value) not in (str, list):
        wrong_type(f"the target of `{name}`", "string or a list", value)
    return value


def _built(part: Any) -> Any:
    charge(len(part) * (1 if type(part) is str else ITEM_STEPS))
    return part


def _identities(items: list[Any]) -> Sequence[Hashable]:
    return items if types_in(items) <= KEY_TYPES else list(map(identity, items))


@function("first")
def first(items: list[Any]) -> Option:
    return Option(items[0]) if items else ABSENT


@function("last")
def last(items: list[Any]) -> Option:
    return Option(items[-1]) if items else ABSENT


@function("indexOf")
def index_of(sequence: Any, wanted: Any, start: int = 0) -> int:
    if type(_sequence(sequence, "indexOf")) is list:
        return position_of(wanted, sequence, max(start, 0))
    if type(wanted) is not str:
        wrong_type("what `indexOf` looks for in a string", "string", wanted)
    charge(len(sequence) // CHARACTERS_SEARCHED_PER_STEP)
    return str.find(sequence, wanted, position_in(sequence, start))


@function("slice")
def slice_of(items: list[Any], start: int, end: int) -> list[Any]:
    if not 0 <= start <= end <= len(items):
        raise EvaluationError(f"no slice from {start} to {end} in a list of {len(items)}")
    charge(ITEM_STEPS * (end - start))
    return items[start:end]


@function("take")
def take(sequence: Any, count: int) -> Any:
    return _built(_sequence(sequence, "take")[: max(count, 0)])


@function("takeLast")
def take_last(sequence: Any, count: int) -> Any:
    return _built(_sequence(sequence, "takeLast")[max(len(sequence) - count, 0) :])


@function("drop")
def drop(sequence: Any, count: int) -> Any:
    return _built(_sequence(sequence, "drop")[max(count, 0) :])


@function("reverse")
def reverse(sequence: Any) -> Any:
    return _built(_sequence(sequence, "reverse")[::-1])


@function("flatten")
def flatten(items: list[Any]) -> list[Any]:
    charge(ITEM_STEPS * sum(len(item) + 1 if type(item) is list else 1 for item in items))
    return [inner for item in items for inner in (item if type(item) is list else [item])]


@function("range")
def range_of(start: int, end: int | None = None) -> list[int]:
    start, end = (0, start) if end is None else (start, end)
    charge(4 * ITEM_STEPS * max(end - start, 0))
    return list(range(start, end))


@function("zip")
def zip_lists(left: list[Any], right: list[Any]) -> list[list[Any]]:
    charge(OBJECT_STEPS * min(len(left), len(right)))
    return list(map(list, zip(left, right, strict=False)))


@function("pairs")
def pairs(items: list[Any]) -> list[list[Any]]:
    charge(OBJECT_STEPS * len(items))
    return list(map(list, pairwise(items)))


@function("chunk")
def chunk(items: list[Any], size: int) -> list[list[Any]]:
    if size < 1:
        raise EvaluationError(f"a chunk cannot have {size} items")
    charge(ITEM_STEPS * len(items) + OBJECT_STEPS * (len(items) // size))
    return [items[start : start + size] for start in range(0, len(items), size)]


@function("deal")
def deal(items: list[Any], count: int) -> list[list[Any]]:
    if count < 1:
        raise EvaluationError(f"cannot deal a list into {count} parts")
    charge(ITEM_STEPS * len(items) + OBJECT_STEPS * count)
    size, extra = divmod(len(items), count)
    ends = (part * size + min(part, extra) for part in range(count + 1))
    return [items[start:end] for start, end in pairwise(ends)]


@function("sort")
def sort(items: list[Any]) -> list[Any]:
    return sorted_by(items, items)


@function("sortNatural")
def sort_natural(items: list[Any]) -> list[Any]:
    return sorted(each(items, frozenset({str}), "string", "sortNatural"), key=natural_key)


@function("sum")
def total(items: list[Any]) -> Number:
    charge(ITEM_STEPS * len(items))
    for item in items:
        if type(item) is not int:
            # Not sum(), whose rounding depends on the version of Python.
            return float(reduce(add, map(as_double, each(items, NUMBERS, "number", "sum"))))
    return in_range(sum(items))


@function("min")
def least(items: list[Any]) -> Any:
    return min(_not_empty(items, "min"), key=sort_key)


@function("max")
def greatest(items: list[Any]) -> Any:
    return max(_not_empty(items, "max"), key=sort_key)


def _not_empty(items: list[Any], name: str) -> list[Any]:
    if not items:
        raise EvaluationError(f"an empty list has no `{name}`")
    charge(ITEM_STEPS * len(items))
    return items


@function("allStrings")
def all_strings(value: Any) -> bool:
    return type(value) is list and types_in(value) <= {str}


@function("allWhole")
def all_whole(value: Any, low: Number, high: Number) -> bool:
    if type(value) is not list:
        return False
    charge(ITEM_STEPS * len(value))
    for item in _extremes(value) if len(value) > _LONG_LIST else value:
        if not ((type(item) is int or (type(item) is float and item.is_integer())) and low <= item <= high):
            return False
    return True


def _extremes(items: list[Any]) -> list[Any]:
    """For a list of ints, only the least, the greatest and any that may be bools. This is quicker than a loop."""
    try:
        if type(sum(items)) is not int:
            return items
    except (TypeError, OverflowError):
        return items
    ordered = sorted(items)
    # Python adds and sorts bools as 0 and 1.
    return [ordered[0], *ordered[bisect_left(ordered, 0) : bisect_right(ordered, 1)], ordered[-1]]


@function("isAscending")
def is_ascending(items: list[Any]) -> bool:
    charge(ITEM_STEPS * len(items))
    previous = MIN_INT
    for item in items:
        if type(item) is not int or item <= previous:
            break
        previous = item
    else:
        return True
    kinds = types_in(items)
    keys = items if kinds <= NUMBERS or kinds == {str} else list(map(sort_key, items))
    return all(map(operator.lt, keys, islice(keys, 1, None)))


@function("distinct")
def distinct(items: list[Any]) -> list[Any]:
    firsts: dict[Hashable, Any] = {}
    for key, item in zip(_identities(items), items, strict=True):
        firsts.setdefault(key, item)
    return list(firsts.values())


@function("duplicates")
def duplicates(items: list[Any]) -> list[Any]:
    if len(items) < 2:
        return []
    keys = _identities(items)
    if len(set(keys)) == len(keys):
        return []
    counts = Counter(keys)
    return [item for key, item in zip(keys, items, strict=True) if counts.pop(key, 0) > 1]


@function("union")
def union(left: list[Any], right: list[Any]) -> list[Any]:
    return distinct(left + right)


@function("intersect")
def intersect(left: list[Any], right: list[Any]) -> list[Any]:
    return _select(left, right, shared=True)


@function("except")
def difference(left: list[Any], right: list[Any]) -> list[Any]:
    return _select(left, right, shared=False)


def _select(left: list[Any], right: list[Any], shared: bool) -> list[Any]:
    others = set(_identities(right))
    return distinct([item for key, item in zip(_identities(left), left, strict=True) if (key in others) is shared])


@function("isSubsetOf")
def is_subset_of(left: list[Any], right: list[Any]) -> bool:
    return set(_identities(right)).issuperset(_identities(left))
