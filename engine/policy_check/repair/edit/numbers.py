"""Keeps the spelling of a number that a repair moves. An expression sees `1.10`, `1e999` or 24 digits as a double."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Self

from policy_check.snapshot.json_document import Json

MAY_HAVE_A_DOUBLE = re.compile(r"\d[.eE][-+]?\d++\s*+[,\]}]|\d{19}")


class SpelledNumber(float):
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


def with_numbers_from(documents: Iterable[Json], value: Any) -> Any:
    """The value, with each double that was taken from one of the documents as it is written there.

    A double passes through an expression as the same object. So two long numbers that round alike are told apart.
    """
    written = {
        id(double): number
        for document in documents
        # Only a document whose value was read can have given a number.
        if vars(document).get("value") is not None and MAY_HAVE_A_DOUBLE.search(document.text)
        for double, number in zip(_leaves(document.value), _leaves(_exact(document.text)), strict=False)
        if type(double) is float
    }
    return map_doubles(value, lambda double: written.get(id(double), double)) if written else value


def with_numbers_of(text: str, value: Any) -> Any:
    """The value, with each double that just one number of the JSON text rounds to as it is written there."""
    if not any(type(leaf) is float for leaf in _leaves(value)):
        return value
    written: dict[float, dict[str, Any]] = {}
    for number in _leaves(_exact(text)):
        if isinstance(number, SpelledNumber) or (type(number) is int and not -(2**63) <= number < 2**63):
            spelling = getattr(number, "spelling", None) or str(number)
            written.setdefault(float(spelling), {})[spelling] = number
    only = {double: next(iter(numbers.values())) for double, numbers in written.items() if len(numbers) == 1}
    return map_doubles(value, lambda double: only.get(double, double) if type(double) is float else double)


def map_doubles(value: Any, change: Callable[[float], Any]) -> Any:
    if isinstance(value, list):
        return [map_doubles(item, change) for item in value]
    if type(value) is dict:
        return {key: map_doubles(item, change) for key, item in value.items()}
    return change(value) if isinstance(value, float) else value


def _exact(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text, parse_float=SpelledNumber)
    return None


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value
