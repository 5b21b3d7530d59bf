"""The operators in full. Generated code does the common case in line, and calls these for the rest."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NoReturn

from policy_check.base.errors import EvaluationError
from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge
from policy_check.expr.values import (
    ABSENT,
    KEY_TYPES,
    MAX_INT,
    MIN_INT,
    NUMBERS,
    Map,
    Option,
    describe,
    equal,
    is_map,
    quoted,
    sort_key,
    type_name,
    with_article,
)

_NARROW_STEPS = 2
"""For each character of ASCII text that is joined. Any other may take four bytes."""


def wrong_type(subject: str, wanted: str, value: object) -> NoReturn:
    hint = "; use `orValue` or `hasValue`" if type(value) is Option else ""
    raise EvaluationError(f"{subject} must be {with_article(wanted)}, not {describe(value)}{hint}")


def overflow() -> NoReturn:
    raise EvaluationError("the result does not fit in a 64-bit int")


def in_range(number: int) -> int:
    return number if MIN_INT <= number <= MAX_INT else overflow()


def _mismatch(verb: str, left: object, right: object) -> NoReturn:
    kinds = {type(left), type(right)}
    hint = "; convert one with `double()` or `int()`" if kinds == NUMBERS else ""
    raise EvaluationError(f"cannot {verb} {type_name(left)} and {type_name(right)}{hint}")


def _number_type(verb: str, left: object, right: object) -> type:
    kind = type(left)
    return kind if kind is type(right) and kind in NUMBERS else _mismatch(verb, left, right)


def add(left: Any, right: Any) -> Any:
    kind = type(left)
    if kind is type(right) and (kind is str or kind is list):
        is_narrow = kind is str and left.isascii() and right.isascii()
        charge((len(left) + len(right)) * (_NARROW_STEPS if is_narrow else ITEM_STEPS))
        return left + right
    return in_range(left + right) if _number_type("add", left, right) is int else left + right


def subtract(left: Any, right: Any) -> Any:
    return in_range(left - right) if _number_type("subtract", left, right) is int else left - right


def multiply(left: Any, right: Any) -> Any:
    return in_range(left * right) if _number_type("multiply", left, right) is int else left * right


def divide(left: Any, right: Any) -> Any:
    if _number_type("divide", left, right) is float:
        return left / right if right else left * math.copysign(math.inf, right)
    if right == 0:
        raise EvaluationError("division by zero")
    quotient = abs(left) // abs(right)
    return in_range(quotient if (left < 0) == (right < 0) else -quotient)


def remainder(left: Any, right: Any) -> Any:
    if not (type(left) is type(right) is int):
        raise EvaluationError(f"`%` needs two ints, not {type_name(left)} and {type_name(right)}")
    return left - right * divide(left, right)


def negate(value: Any) -> Any:
    if type(value) not in NUMBERS:
        wrong_type("the operand of `-`", "number", value)
    return in_range(-value) if type(value) is int else -value


def less(left: Any, right: Any, or_equal: bool = False) -> Any:
    left, right = _comparable(left, right)
    return left <= right if or_equal else left < right


def greater(left: Any, right: Any, or_equal: bool = False) -> Any:
    left, right = _comparable(left, right)
    return left >= right if or_equal else left > right


def _comparable(left: Any, right: Any) -> tuple[Any, Any]:
    kind = type(left)
    if kind is type(right) and kind in (str, int, float, bool):
        return left, right
    if kind in NUMBERS and type(right) in NUMBERS:
        return as_double(left), as_double(right)
    return _mismatch("compare", left, right)


def as_double(number: int | float) -> float:
    """Data can hold an integer of any size, where Python's float() raises."""
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def is_in(item: Any, container: Any) -> bool:
    if type(container) is list:
        if type(item) is not str:
            return position_of(item, container) >= 0
        charge(len(container))
        return item in container
    if not is_map(container):
        hint = "; to search a string, use `contains`" if type(container) is str else ""
        raise EvaluationError(f"`in` needs a list or a map, not {describe(container)}{hint}")
    return type(item) in KEY_TYPES and item in container


def position_of(wanted: Any, items: list[Any], start: int = 0) -> int:
    """The index of the first equal item, or -1."""
    if type(wanted) not in KEY_TYPES:
        charge(ITEM_STEPS * len(items))
        return next((at for at in range(start, len(items)) if equal(wanted, items[at])), -1)
    charge(len(items))
    try:
        # Python's own search is fast, but it also finds true for 1.
        while not equal(wanted, items[start := items.index(wanted, start)]):
            charge(ITEM_STEPS)
            start += 1
    except ValueError:
        return -1
    return start


def has(target: Any, key: str) -> bool:
    if type(target) is Option:
        target = target.value
    return is_map(target) and key in target


def unwrap(optional: Any) -> Any:
    if type(optional) is not Option:
        raise EvaluationError(f"expected an optional, such as `a.?b`, not {describe(optional)}")
    return ABSENT if optional is ABSENT else optional.value


def no_value() -> NoReturn:
    raise EvaluationError("the optional has no value")


def map_key(key: Any) -> Any:
    return key if type(key) in KEY_TYPES else wrong_type("a map's key", "string or a number", key)


def map_of(*entries: tuple[Any, Any]) -> Map:
    built = {}
    for key, value in entries:
        if map_key(key) in built:
            raise EvaluationError(f"the key {quoted(key)} is repeated")
        built[key] = value
    return built


def keys_to_visit(target: Any, subject: str) -> list[Any]:
    return list(target) if is_map(target) else wrong_type(subject, "list or a map", target)


def pairs_to_visit(target: Any, subject: str) -> Iterable[tuple[Any, Any]]:
    if type(target) is list:
        return enumerate(target)
    return target.items() if is_map(target) else wrong_type(subject, "list or a map", target)


def sorted_by(items: list[Any], keys: list[Any]) -> list[Any]:
    charge(OBJECT_STEPS * len(items))
    if set(map(type, keys)) not in ({str}, {int}):
        keys = list(map(sort_key, keys))
    return [items[position] for position in sorted(range(len(items)), key=keys.__getitem__)]
