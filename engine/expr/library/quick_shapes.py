"""Tells at the speed of C that a map fits its shape, which nearly every one does. What is wrong is found elsewhere."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from policy_check.engine.expr.library.shapes import CHOOSE_BY, LARGEST_WHOLE, OTHER_KEYS, field_name
from policy_check.engine.expr.work import ITEM_STEPS

convert = msgspec.convert
"""Raises ValueError unless a value is of a type."""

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


def quick_type(shape: Mapping[Any, Any]) -> tuple[type, int] | None:
    """A type whose values all fit a closed shape, though others may too; and the most steps that a test takes."""
    if CHOOSE_BY in shape or OTHER_KEYS in shape:
        return None
    names: dict[str, str] = {}
    required, optional, steps = [], [], ITEM_STEPS
    for number, (key, inner) in enumerate(shape.items()):
        name, is_required = field_name(key)
        found = _type_of(inner)
        if (is_required and found is None) or not (name.isascii() and name.isidentifier()) or name in names.values():
            return None
        kind, more_steps = found or (_NOTHING, 0)
        steps += more_steps
        names[f"field{number}"] = name
        if is_required:
            required.append((f"field{number}", kind))
        else:
            optional.append((f"field{number}", kind, None))
    return msgspec.defstruct("Shape", [*required, *optional], rename=names, forbid_unknown_fields=True), steps


def _type_of(shape: Any) -> tuple[Any, int] | None:
    match shape:
        case str() if shape in _SCALARS:
            return _SCALARS[shape], ITEM_STEPS
        case str() if shape.startswith("=") and shape.isascii():
            return Literal[tuple(shape[1:].split("|"))], ITEM_STEPS
        case [str(word)] if word in _SCALARS:
            return Annotated[list[_SCALARS[word]], Meta(max_length=_LONGEST_LIST)], _LONGEST_LIST  # type: ignore[valid-type]
        case dict():
            return quick_type(shape)
    return None
