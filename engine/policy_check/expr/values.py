"""What an expression's values are, and how they are read, compared, sorted and shown.

A value is None, a bool, int, float, str or list, any Mapping, or an Option. Types are tested with `type(x) is`,
because bool is a subclass of int and isinstance() would let `true > 0` through. No value is ever changed in place.
"""

from __future__ import annotations

import json
import math
from collections.abc import Hashable, Mapping
from typing import Any, TypeGuard

from policy_check.base.errors import EvaluationError, did_you_mean
from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge

Map = Mapping[Any, Any]
Number = int | float

MIN_INT = -(2**63)
MAX_INT = 2**63 - 1

_MAX_KEYS_TO_SUGGEST_FROM = 200
_MAX_QUOTED_LENGTH = 60
_SUGGESTION_STEPS = 500


class Option:
    """CEL's optional. `ABSENT` is the only empty one."""

    __slots__ = ("value",)
    # Python would otherwise iterate over it by `__getitem__`, without end.
    __iter__ = None

    def __init__(self, value: Any) -> None:
        self.value = value

    def __getitem__(self, key: Any) -> Any:
        """Lets `a.b` compile to a bare subscript even where `a` turns out to be an optional."""
        return look_up(self, key)


ABSENT = Option(None)
NO_KEYS: Map = {}

_TYPE_NAMES = {
    type(None): "null",
    bool: "bool",
    int: "int",
    float: "double",
    str: "string",
    list: "list",
    dict: "map",
    Option: "optional",
}
NOT_MAPS = frozenset(_TYPE_NAMES) - {dict}
NUMBERS = frozenset({int, float})
# Python takes true for 1, so a bool cannot share a dict with numbers.
KEY_TYPES: frozenset[type] = frozenset({str, int, float, type(None)})


def is_map(value: object) -> TypeGuard[Map]:
    return type(value) is dict or (type(value) not in NOT_MAPS and isinstance(value, Mapping))


def type_name(value: object) -> str:
    return _TYPE_NAMES.get(type(value)) or ("map" if isinstance(value, Mapping) else type(value).__name__)


def with_article(kind: str) -> str:
    return kind if kind == "null" else f"an {kind}" if kind[0] in "aeiou" else f"a {kind}"


def describe(value: object) -> str:
    """`a string`, `an int`, `null`: the value's type, for a message."""
    return with_article(type_name(value))


def equal(left: Any, right: Any) -> bool:
    kind = type(left)
    if kind is str:
        return bool(left == right)
    if kind is list:
        if type(right) is not list or len(left) != len(right):
            return False
        charge(OBJECT_STEPS + ITEM_STEPS * len(left))
        return all(map(equal, left, right))
    if kind is Option:
        return left is right or (
            type(right) is Option and ABSENT not in (left, right) and equal(left.value, right.value)
        )
    if kind in NOT_MAPS:
        return bool(left == right) and (kind is bool) == (type(right) is bool)
    if not (kind is type(right) is dict or (is_map(left) and is_map(right))) or len(left) != len(right):
        return False
    charge(OBJECT_STEPS + ITEM_STEPS * len(left))
    for key in () if left is right else left:  # noqa: SIM110 - twice as fast as all()
        if key not in right or not equal(left[key], right[key]):
            return False
    return True


def identity(value: Any) -> Hashable:
    """A stand-in that can be hashed, and is equal exactly where the values are."""
    kind = type(value)
    if kind in KEY_TYPES:
        return value  # type: ignore[no-any-return]
    if kind is bool:
        return bool, value
    if kind is Option:
        return value if value is ABSENT else (Option, identity(value.value))
    charge(OBJECT_STEPS + ITEM_STEPS * len(value))
    if kind is list:
        return list, *map(identity, value)
    return frozenset((key, identity(item)) for key, item in value.items())


def sort_key(value: Any) -> tuple[Any, ...]:
    """A total order: null, bools, numbers, strings, lists part by part, then maps by their sorted entries."""
    kind = type(value)
    if kind is str:
        return 4, value
    if kind in NUMBERS:
        return (2, value) if value == value else (3,)
    if kind is bool:
        return 1, value
    if value is None:
        return (0,)
    if kind is Option:
        raise EvaluationError("cannot sort an optional; use `orValue` first")
    charge(OBJECT_STEPS + ITEM_STEPS * len(value))
    if kind is list:
        return 5, *map(sort_key, value)
    return 6, *sorted((sort_key(key), sort_key(item)) for key, item in value.items())


def plain(value: Any) -> Any:
    """A deep copy made of what JSON can hold: keys are strings; an empty optional, NaN and infinity are null."""
    kind = type(value)
    if kind is str:
        charge(len(value))
    elif kind is float:
        return value if math.isfinite(value) else None
    elif kind is Option:
        return plain(value.value)
    elif kind is list:
        charge(OBJECT_STEPS + ITEM_STEPS * len(value))
        return [plain(item) for item in value]
    elif is_map(value):
        charge(OBJECT_STEPS + ITEM_STEPS * len(value))
        return {show(key): plain(item) for key, item in value.items()}
    return value


def show(value: Any) -> str:
    """The value as a template shows it."""
    kind = type(value)
    if kind is str:
        charge(len(value))
        return value  # type: ignore[no-any-return]
    if kind is int:
        return str(value)
    if kind is float:
        return _show_double(value)
    if kind is list:
        charge(OBJECT_STEPS + ITEM_STEPS * len(value))
        return ", ".join(map(show, value))
    return show(value.value) if kind is Option else to_json(value)


def to_json(value: Any, separators: tuple[str, str] = (", ", ": "), indent: int | None = None) -> str:
    return json.dumps(plain(value), ensure_ascii=False, separators=separators, indent=indent)


def _show_double(number: float) -> str:
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    return repr(number).removesuffix(".0")


def quoted(value: object) -> str:
    text = show(value)
    return f"`{text}`" if len(text) <= _MAX_QUOTED_LENGTH else f"`{text[:_MAX_QUOTED_LENGTH]}...`"


def probe(target: Any, key: Any, missing: Any = ABSENT) -> Any:
    """`target[?key]` without the Option: the value, or `missing`. It never fails."""
    if type(target) is list:
        whole = type(key) is int or (type(key) is float and key.is_integer())
        return target[int(key)] if whole and 0 <= key < len(target) else missing
    if type(target) is Option:
        return probe(target.value, key, missing)
    return target[key] if is_map(target) and type(key) in KEY_TYPES and key in target else missing


def follow(target: Any, key: Any) -> Any:
    """A plain step after an optional one: a missing key is ABSENT, but a value that has no keys is an error."""
    if target is ABSENT or type(target) is Option or is_map(target) or (type(target) is list and type(key) in NUMBERS):
        return probe(target, key)
    raise _not_found(target, key)


def look_up(target: Any, key: Any) -> Any:
    if type(target) is Option:
        return target if target is ABSENT else wrap(follow(target.value, key))
    found = probe(target, key)
    if found is ABSENT and not (is_map(target) and type(key) in KEY_TYPES and key in target):
        raise _not_found(target, key)
    return found


def _not_found(target: Any, key: Any) -> EvaluationError:
    if is_map(target):
        if type(key) is not str:
            return EvaluationError(f"no key {quoted(key)} ({describe(key)})")
        hint = _similar_keys(key, target)
        return EvaluationError(f"no key {quoted(key)}{'; ' if hint else ''}{hint}")
    if type(target) is list and type(key) in NUMBERS:
        return EvaluationError(f"no index {show(key)} in a list of {len(target)}")
    return EvaluationError(f"cannot read {quoted(key)} of {describe(target)}")


def _similar_keys(key: str, target: Map) -> str:
    if len(key) > _MAX_QUOTED_LENGTH or len(target) > _MAX_KEYS_TO_SUGGEST_FROM:
        return ""
    charge(_SUGGESTION_STEPS * len(target))
    return did_you_mean(key, [name for name in target if type(name) is str])


def wrap(found: Any) -> Option:
    return ABSENT if found is ABSENT else Option(found)
