"""Tells at the speed of C that a map fits its shape, which nearly every one does. What is wrong is found elsewhere."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from policy_check.expr.budget import CALL_STEPS, ITEM_STEPS, charge
from policy_check.expr.library.shape_notation import CHOOSE_BY, LARGEST_WHOLE, OTHER_KEYS, field_name, whole_range
from policy_check.expr.values import Map

T = TypeVar("T")

# Bounds the work of one conversion, which cannot be charged for as it goes.
_LONGEST_LIST = 500

_SCALARS: dict[str, Any] = {
    "any": Any,
    "bool": bool,
    "number": float,
    "whole": Annotated[int, Meta(ge=-LARGEST_WHOLE, le=LARGEST_WHOLE)],
    "count": Annotated[int, Meta(ge=0, le=LARGEST_WHOLE)],
    "positive": Annotated[int, Meta(ge=1, le=LARGEST_WHOLE)],
    "string": str,
    "text": Annotated[str, Meta(min_length=1)],
}
_NOTHING = Annotated[str, Meta(min_length=1, max_length=0)]


def quickened(shape: Map, check: Callable[[Any], T | None]) -> Callable[[Any], T | None]:
    """The same check, which gives None at once for a value that is sure to fit."""
    found = _struct(shape, is_outermost=True)
    if found is None:
        return check
    kind, steps = found
    inner_maps = [field_name(key)[0] for key, inner in shape.items() if type(inner) is dict]
    convert = msgspec.convert

    def quick_check(value: Any) -> T | None:
        # msgspec would overlook the unexpected keys of any other kind of map.
        if type(value) is not dict:
            return check(value)
        for key in inner_maps:
            if type(value.get(key, value)) is not dict:
                return check(value)
        try:
            convert(value, kind)
        except ValueError:
            return check(value)
        # The call itself has been charged for, which covers a small map.
        if steps + len(value) > CALL_STEPS:
            charge(steps + len(value))
        return None

    return quick_check


def _struct(shape: Map, *, is_outermost: bool) -> tuple[type, int] | None:
    """A type whose values all fit the shape, though others may too; and the most steps that its fields take."""
    is_closed = OTHER_KEYS not in shape
    if CHOOSE_BY in shape or not (is_closed or (is_outermost and shape[OTHER_KEYS] == "any")):
        return None
    names: dict[str, str] = {}
    required, optional, steps = [], [], ITEM_STEPS
    for key in (key for key in shape if key != OTHER_KEYS):
        name, is_required = field_name(key)
        is_inner_map = is_outermost and type(shape[key]) is dict
        found = _struct(shape[key], is_outermost=False) if is_inner_map else _flat_type(shape[key])
        if (is_required and found is None) or not (name.isascii() and name.isidentifier()) or name in names.values():
            return None
        kind, more_steps = found or (_NOTHING, 0)
        steps += more_steps
        names[field := f"field{len(names)}"] = name
        if is_required:
            required.append((field, kind))
        else:
            optional.append((field, kind, None))
    return msgspec.defstruct("Shape", [*required, *optional], rename=names, forbid_unknown_fields=is_closed), steps


def _flat_type(shape: Any) -> tuple[Any, int] | None:
    match shape:
        case str() if scalar := _scalar_type(shape):
            return scalar, ITEM_STEPS
        case str() if shape.startswith("=") and shape.isascii():
            return Literal[tuple(shape[1:].split("|"))], ITEM_STEPS
        case "list":
            return _flat_type(["any"])
        case [str(word)] if items := _scalar_type(word):
            return Annotated[list[items], Meta(max_length=_LONGEST_LIST)], _LONGEST_LIST  # type: ignore[valid-type]
    return None


def _scalar_type(word: str) -> Any:
    ends = whole_range(word)
    return Annotated[int, Meta(ge=ends[0], le=ends[1])] if ends else _SCALARS.get(word)
