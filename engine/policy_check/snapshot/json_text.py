"""Scans JSON text to check its limits, find the lines of its keys, and remove its comments."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from policy_check.base import limits

# An unclosed string matches too. Otherwise each quote inside it would start another search to the end.
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_WORD = r'[^\s,:"\[\]{}]+'
_TOKEN = rf"{_STRING}|[\[\]{{}}]|{_WORD}"
_KEY_OR_VALUE = rf"(?>{_STRING}|[\[{{]|{_WORD})"
_GAP = r"[\s,:\]}]*+"
_UP_TO_A_BRACKET = rf'(?:[^"\[\]{{}}]++|{_STRING})*+[\[\]{{}}]'
_COMMENT = r"(?://[^\n]*|/\*(?s:.*?)(?:\*/|\Z))"
_STRING_OR_COMMENT = rf"(?m)(?P<string>{_STRING})|^[ \t]*+(?>{_COMMENT})[ \t]*+\n|(?<![ \t])[ \t]*+{_COMMENT}"
_STRING_OR_TRAILING_COMMA = rf"(?P<string>{_STRING})|,(?=\s*+[\]}}])"
_ALL_BUT_MARKS = bytes(range(256)).translate(None, b'"[]{}')
_BRACES_TO_BRACKETS = bytes.maketrans(b"{}", b"[]")
_INNER_LEVELS = 3
_DEPTH_STEPS = {ord("["): 1, ord("]"): -1}
_PIECE_SIZE = 1 << 18


class JsonOutline(NamedTuple):
    """The line of a value's key (or of the value, if it has none), and the same for each value in it."""

    line: int
    children: dict[str | int, "JsonOutline"]


def tokens(text: str) -> Iterator[re.Match[str]]:
    """Strings, brackets and bare words. The text need not be valid."""
    return re.finditer(_TOKEN, text)


def explain(error: json.JSONDecodeError) -> tuple[int, str]:
    """Names the usual mistakes, in the same words and at the same offset in every version of Python."""
    after = error.doc[error.pos : error.pos + len("```")]
    if after.startswith(("//", "/*", "#")):
        return error.pos, "JSON allows no comments"
    if after.startswith(("]", "}")) and (before := error.doc[: error.pos].rstrip()).endswith(","):
        return len(before) - 1, "JSON allows no trailing comma"
    if re.compile(r",\s*+[\]}]").match(error.doc, error.pos):
        return error.pos, "JSON allows no trailing comma"
    if after.startswith(tuple("'‘’“”")):
        return error.pos, f'JSON quotes text with ", not with {after[0]}'
    if after.startswith("```"):
        return error.pos, "a Markdown code fence is not JSON"
    problem = error.msg.removesuffix(" at").removesuffix(" starting")
    return error.pos, problem[0].lower() + problem[1:]


def check_limits(text: str) -> None:
    """Raises JSONDecodeError at the first place where parsing would take too much stack or memory."""
    marks = accumulate(map(text.count, ",:[{"))
    may_have_too_many = len(text) > limits.MAX_JSON_VALUES and any(sofar >= limits.MAX_JSON_VALUES for sofar in marks)
    excess = _first_value_past_the_limit(text) if may_have_too_many else None
    within = text if excess is None else text[: excess + 1]
    if brackets := _brackets_until_deeper(within.encode(errors="surrogatepass"), limits.MAX_NESTING):
        found = re.match(rf"(?:{_UP_TO_A_BRACKET}){{{brackets}}}+", within)
        problem = f"nesting is deeper than the limit of {limits.MAX_NESTING} levels"
        raise json.JSONDecodeError(problem, text, found.end() - 1 if found else 0)
    if excess is not None:
        problem = f"there are more keys and values than the limit of {limits.MAX_JSON_VALUES:,}"
        raise json.JSONDecodeError(problem, text, excess)


def _first_value_past_the_limit(text: str) -> int | None:
    """The offset of that value. One regex match counts all values, several times quicker than a match for each."""
    found = re.match(rf"(?:{_GAP}{_KEY_OR_VALUE}){{{limits.MAX_JSON_VALUES}}}+{_GAP}(?={_KEY_OR_VALUE})", text)
    return found.end() if found else None


def is_deeper(data: bytes, levels: int) -> bool:
    """Whether JSON is nested deeper than this. It takes a fraction of the time of parsing."""
    return _brackets_until_deeper(data, levels) is not None


def _brackets_until_deeper(data: bytes, levels: int) -> int | None:
    """How many brackets there are up to the first that is nested too deeply."""
    depth = passed = 0
    for brackets in _brackets(data):
        # Nearly all brackets are in the innermost levels, which can go at once.
        outer = brackets
        for _ in range(_INNER_LEVELS):
            outer = outer.replace(b"[]", b"")
        if max(_depths(outer, depth)) + _INNER_LEVELS > levels and levels + 1 in (
            depths := [*_depths(brackets, depth)]
        ):
            return passed + depths.index(levels + 1)
        depth, passed = depth + 2 * outer.count(b"[") - len(outer), passed + len(brackets)
    return None


def _depths(brackets: bytes, start: int) -> Iterator[int]:
    return accumulate(map(_DEPTH_STEPS.__getitem__, brackets), initial=start)


def _brackets(data: bytes) -> Iterator[bytes]:
    """The brackets outside strings, all square, a piece of the data at a time."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    quotes = 0
    for start in range(0, len(data), _PIECE_SIZE):
        # Most strings hold no bracket, so that their quotes meet and can go at once.
        marks = data[start : start + _PIECE_SIZE].translate(_BRACES_TO_BRACKETS, _ALL_BUT_MARKS).replace(b'""', b"")
        parts = marks.split(b'"')
        yield b"".join(parts[quotes % 2 :: 2])
        quotes += len(parts) - 1


def outline(text: str) -> JsonOutline:
    """The text must be valid JSON within the limits. If a key is repeated the last counts, as in parsing."""
    # No token of valid JSON spans two lines.
    stream = ((number, token[0]) for number, line in enumerate(text.split("\n"), 1) for token in tokens(line))
    return _outline(*next(stream), stream)


def _outline(line: int, first_token: str, stream: Iterator[tuple[int, str]]) -> JsonOutline:
    children: dict[str | int, JsonOutline] = {}
    if first_token in ("[", "{"):
        for child_line, token in stream:
            if token in ("]", "}"):
                break
            key, start = (json.loads(token), next(stream)[1]) if first_token == "{" else (len(children), token)
            children[key] = _outline(child_line, start, stream)
    return JsonOutline(line, children)


def tidy(text: str) -> str:
    """Drops comments and trailing commas. A comment takes its line with it, if it has one to itself."""

    def without_comment(match: re.Match[str]) -> str:
        # Without a space, the comment in `1/**/2` would leave one number.
        start, end = match.span()
        neighbours = text[start - 1 : start] + text[end : end + 1]
        return match["string"] or (" " if re.fullmatch(r"[\w.+-]{2}", neighbours) else "")

    return re.sub(_STRING_OR_TRAILING_COMMA, r"\g<string>", re.sub(_STRING_OR_COMMENT, without_comment, text))
