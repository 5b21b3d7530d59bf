"""A JSON file, read strictly."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from functools import partial
from typing import NoReturn

from policy_check.engine import limits
from policy_check.engine.lazy import field
from policy_check.engine.snapshot.data_document import DataDocument, Parsed, extend_pointer
from policy_check.engine.snapshot.decoding import line_and_column
from policy_check.engine.snapshot.json_spans import STRING, scan, tokens

_COMMENT = r"(?://[^\n]*|/\*(?s:.*?)(?:\*/|\Z))"
_STRING_OR_COMMENT = rf"(?m)(?P<string>{STRING})|^[ \t]*+(?>{_COMMENT})[ \t]*+\n|(?<![ \t])[ \t]*+{_COMMENT}"
_STRING_OR_TRAILING_COMMA = rf"(?P<string>{STRING})|,(?=\s*+[\]}}])"
_DEPTH_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
_MOST_EXACT_DIGITS = 19


class Json(DataDocument):
    @field
    def tidied(self) -> str | None:
        if self.decoded.error:
            return None
        text = _drop_trailing_commas(_drop_comments(self.text))
        return None if self.parse(text).error else text

    def parse(self, text: str) -> Parsed:
        try:
            _check_nesting(text)
            value = json.loads(text, parse_int=_integer, parse_constant=partial(_refuse_constant, text))
        except json.JSONDecodeError as error:
            offset, problem = _explain(error)
            line, column = line_and_column(text, offset)
            return Parsed(None, f"line {line}, column {column}: {problem}", line)
        return Parsed(value, find_key_lines=partial(_key_lines, text))


def _integer(digits: str) -> int | float:
    """Past 64 bits a number is approximate, as it is in an expression."""
    if len(digits.lstrip("-")) <= _MOST_EXACT_DIGITS and -(2**63) <= int(digits) < 2**63:
        return int(digits)
    return float(digits)


def _refuse_constant(text: str, word: str) -> NoReturn:
    offset = next(token.start() for token in tokens(text) if token[0].startswith(word))
    raise json.JSONDecodeError(f"the word {word} is not a JSON value", text, offset)


def _check_nesting(text: str) -> None:
    if text.count("[") + text.count("{") <= limits.MAX_NESTING:
        return
    depth = 0
    for token in tokens(text):
        depth += _DEPTH_STEPS.get(token[0], 0)
        if depth > limits.MAX_NESTING:
            problem = f"nesting is deeper than the limit of {limits.MAX_NESTING} levels"
            raise json.JSONDecodeError(problem, text, token.start())


def _explain(error: json.JSONDecodeError) -> tuple[int, str]:
    """Names the usual mistakes, in the same words and at the same place in every version of Python."""
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].rstrip()
    if not before and not after:
        return 0, "the file is empty"
    if not after:
        return len(before), "the file ends before its value does"
    if after.startswith(("//", "/*")):
        return error.pos, "JSON allows no comments"
    if after[0] in "]}" and before.endswith(","):
        return len(before) - 1, "JSON allows no trailing comma"
    if re.match(r",\s*[\]}]", after):
        return error.pos, "JSON allows no trailing comma"
    if after[0] in "'‘’“”":
        return error.pos, f'JSON quotes text with ", not with {after[0]}'
    problem = error.msg.removesuffix(" at").removesuffix(" starting")
    if problem.startswith(("Expecting", "Extra")):
        problem += f", found {after[0]!r}"
    return error.pos, problem[0].lower() + problem[1:]


def _drop_comments(text: str) -> str:
    def replacement(match: re.Match[str]) -> str:
        # Without a space, the comment in `1/**/2` would leave one number.
        start, end = match.span()
        neighbours = text[start - 1 : start] + text[end : end + 1]
        return match["string"] or (" " if re.fullmatch(r"[\w.+-]{2}", neighbours) else "")

    return re.sub(_STRING_OR_COMMENT, replacement, text)


def _drop_trailing_commas(text: str) -> str:
    return re.sub(_STRING_OR_TRAILING_COMMA, r"\g<string>", text)


def _key_lines(text: str) -> dict[str, int]:
    line_ends = [match.start() for match in re.finditer("\n", text)]
    lines = {}
    waiting = [("", scan(text))]
    while waiting:
        pointer, span = waiting.pop()
        lines[pointer] = bisect_left(line_ends, span.key_start) + 1
        children = {extend_pointer(pointer, child.key): child for child in span.children}
        waiting += reversed(children.items())
    return lines
