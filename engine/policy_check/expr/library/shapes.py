"""Shapes: a short notation for what JSON must look like, fast enough for every record of a large log.

A shape is plain data. It is turned once into a function that gives a value's first misfit, or None.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from policy_check.base.errors import EvaluationError, did_you_mean
from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge
from policy_check.expr.library.lists import all_strings, all_whole
from policy_check.expr.library.registry import function
from policy_check.expr.library.shape_notation import CHOOSE_BY, LARGEST_WHOLE, OTHER_KEYS, field_name, whole_range
from policy_check.expr.values import NUMBERS, Map, equal, is_map, show, to_json

_LONGEST_KEY_SHOWN = 40
_MOST_SHAPES_KEPT = 1024


class Misfit:
    def __init__(self, problem: str, keys: tuple[Any, ...] = ()) -> None:
        self.problem, self.keys = problem, keys

    def under(self, key: Any) -> Misfit:
        return Misfit(self.problem, (key, *self.keys))

    def __str__(self) -> str:
        path = "".join(f"[{key}]" if type(key) is int else f".{show(key)[:_LONGEST_KEY_SHOWN]}" for key in self.keys)
        return f"`{path.removeprefix('.')}` {self.problem}" if path else f"it {self.problem}"


Check = Callable[[Any], Misfit | None]

_MISSING = Misfit("is missing")
_UNEXPECTED = Misfit("is not expected")
_NOT_A_MAP = Misfit("is not a map")
_NOT_A_LIST = Misfit("is not a list")
_NOT_TEXT = Misfit("is not a string with something in it")

# Each shape is kept beside its check, so that its id is not given to another.
_checks: dict[int, tuple[Any, Check]] = {}


@function("misfit")
def misfit(value: Any, shape: Any) -> str | None:
    found = (_checks.get(id(shape)) or _remember(shape))[1](value)
    return None if found is None else str(found)


@function("misfits")
def misfits(value: Any, shape: Any) -> list[Map]:
    return list(_all_misfits(value, shape, (), required=True))


def _all_misfits(value: Any, shape: Any, keys: tuple[Any, ...], *, required: bool) -> Iterator[Map]:
    """Looks inside only what does not fit, so a sound value costs no more than with `misfit`."""
    found = (_checks.get(id(shape)) or _remember(shape))[1](value)
    if found is None:
        return
    if not found.keys:
        yield _entry(Misfit(found.problem, keys), "wrong", shape, required=required)
    elif type(shape) is list:
        for index, item in enumerate(value):
            yield from _all_misfits(item, shape[0], (*keys, index), required=True)
    else:
        yield from _misfits_in_map(value, _chosen(value, shape) if CHOOSE_BY in shape else shape, keys)


def _misfits_in_map(value: Map, shape: Map, keys: tuple[Any, ...]) -> Iterator[Map]:
    fields = {field_name(key)[0]: (field_name(key)[1], inner) for key, inner in shape.items() if key != OTHER_KEYS}
    for name, (required, inner) in fields.items():
        if required and name not in value:
            yield _entry(Misfit(_MISSING.problem, (*keys, name)), "missing", inner, required=True)
    for name, item in value.items():
        if name in fields or OTHER_KEYS in shape:
            required, inner = fields.get(name) or (False, shape[OTHER_KEYS])
            yield from _all_misfits(item, inner, (*keys, name), required=required)
        else:
            yield _entry(Misfit(_UNEXPECTED.problem, (*keys, name)), "unexpected", None, required=False)


def _entry(found: Misfit, problem: str, shape: Any, *, required: bool) -> Map:
    charge(OBJECT_STEPS)
    return {"keys": list(found.keys), "problem": problem, "required": required, "shape": shape, "message": str(found)}


def _remember(shape: Any) -> tuple[Any, Check]:
    if len(_checks) >= _MOST_SHAPES_KEPT:
        _checks.clear()
    known = _checks[id(shape)] = shape, _check_for(shape)
    return known


def _check_for(shape: Any) -> Check:
    charge(10 * OBJECT_STEPS)
    if type(shape) is str:
        return _one_of(shape[1:].split("|")) if shape.startswith("=") else _word(shape)
    if type(shape) is list:
        return _list_of(shape)
    if is_map(shape):
        return _choice(shape) if CHOOSE_BY in shape else _map_of(shape)
    different = Misfit(f"is not {to_json(shape)}")
    return lambda value: None if equal(value, shape) else different


def _of_type(kinds: frozenset[type] | set[type], name: str) -> Check:
    wrong = Misfit(f"is not {name}")
    return lambda value: None if type(value) in kinds else wrong


def _whole_from(least: int, name: str, most: int = LARGEST_WHOLE) -> Check:
    wrong = Misfit(f"is not {name}")

    def check(value: Any) -> Misfit | None:
        whole = type(value) is int or (type(value) is float and value.is_integer())
        return None if whole and least <= value <= most else wrong

    return check


_WORDS: dict[str, Check] = {
    "any": lambda _: None,
    "bool": _of_type({bool}, "true or false"),
    "number": _of_type(NUMBERS, "a number"),
    "whole": _whole_from(-LARGEST_WHOLE, "a whole number"),
    "count": _whole_from(0, "a whole number from 0 up"),
    "positive": _whole_from(1, "a whole number from 1 up"),
    "string": _of_type({str}, "a string"),
    "text": lambda value: None if type(value) is str and value else _NOT_TEXT,
    "list": _of_type({list}, "a list"),
    "map": lambda value: None if is_map(value) else _NOT_A_MAP,
}
# These pass a long list without a call for each item.
_ALL_FIT: dict[Check, Callable[[Any], bool]] = {
    _WORDS["string"]: all_strings,
    _WORDS["whole"]: lambda value: all_whole(value, -LARGEST_WHOLE, LARGEST_WHOLE),
}


def _word(word: str) -> Check:
    if ends := whole_range(word):
        least, most = ends
        if least > most:
            raise EvaluationError(f"no number is in the range `{word}`", f"did you mean `{most}..{least}`?")
        return _whole_from(least, f"a whole number from {least} to {most}", most)
    if word not in _WORDS:
        raise EvaluationError(
            f"`{word}` is not a shape", did_you_mean(word, _WORDS) or f"`={word}` is that very string"
        )
    return _WORDS[word]


def _one_of(choices: list[str]) -> Check:
    wrong = Misfit(f"is not {' or '.join(f'`{choice}`' for choice in choices)}")
    return lambda value: None if type(value) is str and value in choices else wrong


def _list_of(shape: list[Any]) -> Check:
    if len(shape) != 1:
        raise EvaluationError(f"a list in a shape holds the one shape of all its items, not {len(shape)} shapes")
    check_item = _check_for(shape[0])
    all_fit = _ALL_FIT.get(check_item)

    def check(value: Any) -> Misfit | None:
        if all_fit and all_fit(value):
            return None
        if type(value) is not list:
            return _NOT_A_LIST
        charge(ITEM_STEPS * len(value))
        for index, item in enumerate(value):
            if found := check_item(item):
                return found.under(index)
        return None

    return check


def _map_of(shape: Map) -> Check:
    check_other = _check_for(shape[OTHER_KEYS]) if OTHER_KEYS in shape else lambda _: _UNEXPECTED
    written = {str(key): _check_for(inner) for key, inner in shape.items() if key != OTHER_KEYS}
    required = {key: None for key in written if field_name(key)[1]}.keys()
    checks = {field_name(key)[0]: inner for key, inner in written.items()}

    def check(value: Any) -> Misfit | None:
        if type(value) is not dict and not is_map(value):
            return _NOT_A_MAP
        if not required <= value.keys():
            return _MISSING.under(next(key for key in required if key not in value))
        charge(ITEM_STEPS * len(value))
        for key, item in value.items():
            if found := checks.get(key, check_other)(item):
                return found.under(key)
        return None

    from policy_check.expr.library.quick_shapes import quickened

    return quickened(shape, check)


def _choice(shape: Map) -> Check:
    """The value's tag names its shape, which need not mention the tag again."""
    tag = shape[CHOOSE_BY]
    variants = {name: inner for name, inner in shape.items() if name != CHOOSE_BY}
    if type(tag) is not str or not all(type(name) is str and is_map(inner) for name, inner in variants.items()):
        raise EvaluationError(f"`{CHOOSE_BY}` in a shape names a key, and the keys beside it give a map for each value")
    checks = {name: _map_of(_variant(shape, name)) for name in variants if name != OTHER_KEYS}
    check_other = _map_of(_variant(shape, OTHER_KEYS))

    def check(value: Any) -> Misfit | None:
        name = value.get(tag) if is_map(value) else None
        return checks.get(name, check_other)(value) if type(name) is str else check_other(value)

    return check


def _chosen(value: Map, shape: Map) -> Map:
    name = value.get(shape[CHOOSE_BY])
    return _variant(shape, name if type(name) is str and name in shape and name != CHOOSE_BY else OTHER_KEYS)


def _variant(shape: Map, name: str) -> Map:
    """One of a choice's maps, with the tag in it. Without a map for other names, the tag must be a known one."""
    tag = shape[CHOOSE_BY]
    if name not in shape:
        return {tag: f"={'|'.join(key for key in shape if key != CHOOSE_BY)}", OTHER_KEYS: "any"}
    return dict(shape[name]) if f"({tag})" in shape[name] else {tag: "string", **shape[name]}
