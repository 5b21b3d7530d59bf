"""A JSON file, read strictly."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, NoReturn

from policy_check.base.lazy import field
from policy_check.snapshot.data_document import DataDocument, Parsed, extend_pointer
from policy_check.snapshot.decoding import line_and_column
from policy_check.snapshot.json_text import JsonOutline, check_limits, explain, outline, tidy, tokens

# A shorter one is parsed in less time than it takes to import a quicker parser.
_LARGE_TEXT = 1_000_000
_MOST_EXACT_DIGITS = 19
_DIGITS_TO_ZEROS = bytes.maketrans(b"123456789", b"000000000")


class Json(DataDocument):
    KIND = "json"

    @field
    def tidied(self) -> str | None:
        if self.decoded.error:
            return None
        text = tidy(self.text)
        return None if self.parse(text).error else text

    def parse(self, text: str) -> Parsed:
        try:
            value = _value_of(text)
        except json.JSONDecodeError as error:
            offset, problem = _explain_in_file(error)
            line, column = line_and_column(text, offset)
            return Parsed(None, f"line {line}, column {column}: {problem}", line)
        return Parsed(value, find_key_lines=lambda: dict(_key_lines(outline(text), "")))


def _value_of(text: str) -> Any:
    if len(text) > _LARGE_TEXT:
        from policy_check.snapshot.large_json import usual_value

        if value := usual_value(text):
            return value
    check_limits(text)
    parse_int = _integer if _has_long_number(text) else int
    return json.loads(text, parse_int=parse_int, parse_constant=partial(_refuse_constant, text))


def _has_long_number(text: str) -> bool:
    """Whether the text has a run of digits that may not fit in 64 bits. A regex would take ten times as long."""
    return b"0" * _MOST_EXACT_DIGITS in text.encode(errors="surrogatepass").translate(_DIGITS_TO_ZEROS)


def _integer(digits: str) -> int | float:
    """Past 64 bits a number is approximate, as it is in an expression."""
    if len(digits) < _MOST_EXACT_DIGITS or (len(digits) <= _MOST_EXACT_DIGITS + 1 and -(2**63) <= int(digits) < 2**63):
        return int(digits)
    return float(digits)


def _refuse_constant(text: str, word: str) -> NoReturn:
    offset = next(token.start() for token in tokens(text) if token[0].startswith(word))
    raise json.JSONDecodeError(f"the word {word} is not a JSON value", text, offset)


def _explain_in_file(error: json.JSONDecodeError) -> tuple[int, str]:
    if (end := len(error.doc.rstrip())) <= error.pos:
        return end, "the file ends before its value does" if end else "the file is empty"
    offset, problem = explain(error)
    return offset, f"{problem}, found {error.doc[offset]!r}" if problem.startswith(("expecting", "extra")) else problem


def _key_lines(value: JsonOutline, pointer: str) -> Iterator[tuple[str, int]]:
    yield pointer, value.line
    for key, child in value.children.items():
        yield from _key_lines(child, extend_pointer(pointer, key))
