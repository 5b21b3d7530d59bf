"""Reads a line of JSON as JavaScript's `JSON.parse` does, where every number is a double and `7.0` is 7."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.snapshot.json_text import explain, is_deeper

Parse = Callable[[bytes], Any]

SHORT_LINE = 2 * limits.MAX_RECORD_NESTING
"""JSON of at most this many bytes cannot be past the limit on nesting, which msgspec does not check."""

_LARGEST_EXACT = 2**53
_SAFE_NESTING = 200
"""Well within the stack that any version of Python gives to a recursive parser."""
_SPACE = re.compile(r"[ \t\r\n]*")


def _number(text: str) -> int | float:
    number = float(text)
    negative_zero = not number and math.copysign(1, number) < 0
    return int(number) if number.is_integer() and abs(number) <= _LARGEST_EXACT and not negative_zero else number


def _integer(text: str) -> int | float:
    try:
        return int(text)
    except ValueError:  # Python refuses thousands of digits.
        return float(text)


def _refuse(word: str) -> None:
    raise ValueError(f"{word} is not JSON")


_DECODER = json.JSONDecoder(parse_float=_number, parse_int=_integer, parse_constant=_refuse)


class QuickParser:
    """Agrees with `parse_exactly` on all that it accepts, but may raise an error for a sound line.

    Importing msgspec takes a fifth of a hook's time, so it is left until there has been enough to parse.
    """

    def __init__(self, bytes_before_import: int) -> None:
        self._bytes_left = bytes_before_import
        self._decode: Parse | None = None

    def for_lines(self, lines: Iterable[bytes]) -> Parse:
        """Returns the function to parse these lines with. One longer than SHORT_LINE must go through `parse_long`."""
        if self._decode is None:
            self._bytes_left -= sum(map(len, lines))
            if self._bytes_left > 0:
                return _parse_or_raise
            import msgspec

            self._decode = msgspec.json.Decoder(float_hook=_number).decode
        return self._decode


QUICK_PARSER = QuickParser(bytes_before_import=1 << 18)


def parse(line: bytes) -> tuple[Any, str | None]:
    """The line's value, or why it has none."""
    parse_quickly = QUICK_PARSER.for_lines((line,))
    try:
        return parse_quickly(line) if len(line) <= SHORT_LINE else parse_long(line, parse_quickly), None
    except (ValueError, RecursionError):
        return parse_exactly(line)


def parse_long(line: bytes, parse_quickly: Parse) -> Any:
    _refuse_deep_nesting(line)
    return parse_quickly(line)


def _parse_or_raise(line: bytes) -> Any:
    """Like msgspec, it refuses a byte that is not UTF-8."""
    line.decode()
    value, cause = parse_exactly(line)
    if cause:
        raise ValueError(cause)
    return value


def _refuse_deep_nesting(line: bytes) -> None:
    if line.count(b"[") + line.count(b"{") > limits.MAX_RECORD_NESTING and is_deeper(line, limits.MAX_RECORD_NESTING):
        raise LimitError(f"it is nested more than {limits.MAX_RECORD_NESTING} levels deep")


def parse_leniently(line: bytes) -> tuple[Any, str | None]:
    """As `parse`, but a byte that is not UTF-8 is an error, where JavaScript would silently replace it."""
    try:
        line.decode()
    except UnicodeDecodeError as error:
        return None, f"the byte 0x{line[error.start]:02X} is not valid UTF-8"
    return (None, "it holds a zero byte (UTF-16 needs a byte order mark)") if b"\0" in line else parse(line)


def joined_records(line: bytes) -> list[bytes]:
    """The maps of a line such as `{...}{...}`, as two writers at once may leave. Empty for any other line."""
    if b"}{" not in line or is_deeper(line, _SAFE_NESTING):
        return []
    records, start = [], 0
    try:
        text = line.decode().strip()
        while text.startswith("{", start):
            end = _DECODER.raw_decode(text, start)[1]
            records.append(text[start:end].encode())
            start = end
    except ValueError:
        return []
    return records if start == len(text) and len(records) > 1 else []


def parse_exactly(line: bytes) -> tuple[Any, str | None]:
    _refuse_deep_nesting(line)
    text = line.decode(errors="replace")
    if text.startswith("\ufeff"):
        return None, "it starts with a byte order mark"
    if _SPACE.fullmatch(text):
        return None, "it is blank"
    try:
        return (_parse_deep if is_deeper(line, _SAFE_NESTING) else _DECODER.decode)(text), None
    except json.JSONDecodeError as error:
        if text.strip() in ("[", "{"):
            return None, "its value goes on in the next line, and a record must be on one"
        offset, cause = explain(error)
        return None, f"{cause} at column {offset + 1}"
    except ValueError as error:
        return None, str(error)


def _parse_deep(text: str) -> Any:
    """Parses with a stack of its own, for nesting that exhausts Python's."""
    outermost: list[Any] = []
    open_values: list[Any] = [outermost]
    position = 0
    while True:
        position, value = _read_member(text, position, open_values[-1])
        if isinstance(value, list | dict):
            open_values.append(value)
            if not text.startswith(_closer(value), position):
                continue
        while len(open_values) > 1 and text.startswith(_closer(open_values[-1]), position):
            open_values.pop()
            position = _after_space(text, position + 1)
        if len(open_values) == 1:
            if position < len(text):
                raise json.JSONDecodeError("Extra data", text, position)
            return outermost[0]
        position = _after(",", text, position)


def _read_member(text: str, position: int, parent: list[Any] | dict[str, Any]) -> tuple[int, Any]:
    """Adds the next scalar, or the next list or map while it is still empty, to its parent."""
    position = _after_space(text, position)
    key = ""
    if isinstance(parent, dict):
        _after('"', text, position)
        key, position = _DECODER.raw_decode(text, position)
        position = _after(":", text, _after_space(text, position))
    value: Any
    if text.startswith(("[", "{"), position):
        value, position = [] if text[position] == "[" else {}, position + 1
    else:
        value, position = _DECODER.raw_decode(text, position)
    if isinstance(parent, dict):
        parent[key] = value
    else:
        parent.append(value)
    return _after_space(text, position), value


def _closer(value: object) -> str:
    return "]" if isinstance(value, list) else "}"


def _after(mark: str, text: str, position: int) -> int:
    if not text.startswith(mark, position):
        raise json.JSONDecodeError(f"Expecting '{mark}'", text, position)
    return _after_space(text, position + 1)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
