"""The values of number and string literals."""

from __future__ import annotations

import math
import re
import sys
from contextlib import suppress

from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Span
from policy_check.expr.values import MAX_INT, MIN_INT

_ESCAPE = re.compile(r"\\(?:(?P<hex>[xX][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(?P<octal>[0-3][0-7]{2})|.)")
_SHORT_ESCAPES = dict(zip("abfnrtv\\?\"'`", "\a\b\f\n\r\t\v\\?\"'`", strict=True))
_SURROGATES = range(0xD800, 0xE000)


def integer_value(literal: str, span: Span) -> int:
    # int() itself refuses thousands of digits.
    with suppress(ValueError):
        value = int(literal, 16 if "x" in literal.lower() else 10)
        if MIN_INT <= value <= MAX_INT:
            return value
    raise ExpressionError("this integer does not fit in 64 bits", span)


def double_value(literal: str, span: Span) -> float:
    value = float(literal)
    if math.isinf(value):
        raise ExpressionError("this number is too large for a double", span)
    return value


def string_value(literal: str, span: Span) -> str:
    raw = literal[0] in "rR"
    quoted = literal[1:] if raw else literal
    quotes = 3 if quoted.startswith(("'''", '"""')) else 1
    body = quoted[quotes:-quotes]
    return body if raw else _ESCAPE.sub(lambda escape: _unescape(escape, span.origin, span.start + quotes), body)


def _unescape(escape: re.Match[str], origin: int, offset: int) -> str:
    span = Span(origin, offset + escape.start(), offset + escape.end())
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    if escape["hex"]:
        code = int(escape["hex"][1:], 16)
        if code > sys.maxunicode or code in _SURROGATES:
            raise ExpressionError(f"`{escape[0]}` is not a Unicode character", span)
        return chr(code)
    if escape[0][1] not in _SHORT_ESCAPES:
        raise ExpressionError(f"unknown escape `{escape[0]}`", span, "double the backslash, or write r'...'")
    return _SHORT_ESCAPES[escape[0][1]]
