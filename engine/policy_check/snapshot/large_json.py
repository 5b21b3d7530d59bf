"""Reads a large, shallow JSON file with msgspec, which saves the scans for limits and the slower parser."""

from __future__ import annotations

from functools import cache
from types import GenericAlias
from typing import Annotated, Any

import msgspec

from policy_check.base import limits

# The decoder's type doubles in size with each level.
_USUAL_NESTING = 6
_LEAST_CHARACTERS_PER_VALUE = 2


def usual_value(text: str) -> dict[str, Any] | list[Any] | None:
    """The value, or None if the text may be past a limit or holds anything that parsers read differently."""
    if len(text) >= _LEAST_CHARACTERS_PER_VALUE * limits.MAX_JSON_VALUES:
        return None
    try:
        value = _decoder().decode(text)
    except (msgspec.DecodeError, ValueError):
        return None
    return value if isinstance(value, dict | list) else None


@cache
def _decoder() -> msgspec.json.Decoder[Any]:
    scalar: Any = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)] | float | str | bool | None
    value = scalar
    for _ in range(_USUAL_NESTING):
        value = scalar | GenericAlias(list, value) | GenericAlias(dict, (str, value))
    return msgspec.json.Decoder(value)
