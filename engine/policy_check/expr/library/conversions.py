"""From one type to another: numbers, text, JSON, times and optionals."""

from __future__ import annotations

import hashlib
import json
import math
import re
from typing import Any, NoReturn

from policy_check.base.errors import EvaluationError
from policy_check.expr import values
from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge
from policy_check.expr.library.registry import function
from policy_check.expr.operations import as_double, in_range, overflow
from policy_check.expr.values import ABSENT, MIN_INT, NUMBERS, Number, Option, describe, quoted

# Python's int() and float() also take spaces, underscores and the digits of other scripts.
_INT = r"([+-]?)0*([0-9]{1,19})"
_DOUBLE = r"(?ai)[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity|nan)"
_BOOLS = dict.fromkeys(["1", "t", "true", "TRUE", "True"], True) | dict.fromkeys(
    ["0", "f", "false", "FALSE", "False"], False
)


def _cannot_convert(value: Any, kind: str) -> NoReturn:
    raise EvaluationError(f"cannot convert {quoted(value) if type(value) is str else describe(value)} to {kind}")


@function("int")
def to_int(value: Any) -> int:
    if type(value) is int:
        return value
    if type(value) is float:
        return int(value) if MIN_INT < value < -MIN_INT else overflow()
    if type(value) is str and (number := re.fullmatch(_INT, value)):
        return in_range(int(number[1] + number[2]))
    return _cannot_convert(value, "an int")


@function("double")
def to_double(value: Any) -> float:
    if type(value) in NUMBERS:
        return as_double(value)
    return float(value) if type(value) is str and re.fullmatch(_DOUBLE, value) else _cannot_convert(value, "a double")


@function("bool")
def to_bool(value: Any) -> bool:
    if type(value) is bool:
        return value
    return _BOOLS[value] if type(value) is str and value in _BOOLS else _cannot_convert(value, "a bool")


@function("string")
def to_string(value: Any) -> str:
    if type(value) not in (str, int, float, bool):
        _cannot_convert(value, "a string; `show` takes any value")
    return values.show(value)


@function("show")
def show(value: Any) -> str:
    return values.show(value)


@function("typeName")
def type_name(value: Any) -> str:
    return values.type_name(value)


@function("hex")
def to_hex(number: int) -> str:
    return f"{number:x}"


@function("floor")
def floor(number: Number) -> int:
    return in_range(math.floor(_finite(number)))


@function("ceil")
def ceil(number: Number) -> int:
    return in_range(math.ceil(_finite(number)))


@function("round")
def round_half_away(number: Number) -> int:
    whole = math.trunc(_finite(number))
    return in_range(whole + math.trunc(2 * (number - whole)))


def _finite(number: Number) -> Number:
    return number if isinstance(number, int) or math.isfinite(number) else overflow()


@function("abs")
def absolute(number: Number) -> Number:
    return in_range(abs(number)) if isinstance(number, int) else abs(number)


@function("toJson")
def to_json(value: Any, spread: bool = False) -> str:
    return values.to_json(value, (",", ": "), indent=2) if spread else values.to_json(value, (",", ":"))


@function("parseJson")
def parse_json(text: str) -> Option:
    charge(ITEM_STEPS * len(text))
    try:
        return Option(json.loads(text, parse_constant=_refuse_constant))
    except ValueError:
        return ABSENT


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(word)


@function("sha256")
def sha256(text: str) -> str:
    charge(OBJECT_STEPS + len(text))
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


@function("isoTime")
def iso_time(seconds: Number) -> str:
    from datetime import datetime, timedelta

    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    except (OverflowError, ValueError):
        raise EvaluationError(f"{values.show(seconds)} seconds is outside the years 1 to 9999") from None
    return moment.isoformat(timespec="milliseconds") + "Z"


@function("parseTime")
def parse_time(text: Any) -> Option:
    from datetime import UTC, datetime

    charge(OBJECT_STEPS)
    try:
        moment = datetime.fromisoformat(text.strip().upper() if type(text) is str else "")
    except ValueError:
        return ABSENT
    return Option(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


@function("optional.of")
def optional_of(value: Any) -> Option:
    return Option(value)


@function("optional.none")
def optional_none() -> Option:
    return ABSENT


@function("optional.ofNonZeroValue")
def optional_of_non_zero(value: Any) -> Option:
    return Option(value) if value else ABSENT
