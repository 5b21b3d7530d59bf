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
_COMMENT = r"(?://[^\n]*|/\*(?s:.*?)(?:\*/|\Z))"
_STRING_OR_COMMENT = rf"(?m)(?P<string>{_STRING})|^[ \t]*+(?>{_COMMENT})[ \t]*+\n|(?<![ \t])[ \t]*+{_COMMENT}"
_STRING_OR_TRAILING_COMMA = rf"(?P<string>{_STRING})|,(?=\s*+[\]}}])"
_ALL_BUT_MARKS = bytes(range(256)).translate(None, b'"[]{},:')
_BRACES_TO_BRACKETS = bytes.maketrans(b"{}", b"[]")
_INNER_LEVELS = 3
_DEPTH_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}


class JsonOutline(NamedTuple):
    """The line of a value's key (or of the value, if it has none), and the same for each value in it."""

    line: int
    children: dict[str | int, "JsonOutline"]


def tokens(text: str) -> Iterator[re.Match[str]]:
    """Strings, brackets and bare words. The text need not be valid."""
    return re.finditer(_TOKEN, text)


def check_limits(text: str) -> None:
    """Raises JSONDecodeError at the first place where parsing would take too much stack or memory."""
    skeleton = _skeleton(text.encode(errors="surrogatepass"))
    may_have_too_many = len(skeleton) - skeleton.count(b"]") >= limits.MAX_JSON_VALUES
    excess = _first_value_past_the_limit(text) if may_have_too_many else None
    if _may_be_deeper(skeleton, limits.MAX_NESTING):
        _check_nesting(text if excess is None else text[: excess + 1])
    if excess is not None:
        problem = f"there are more keys and values than the limit of {limits.MAX_JSON_VALUES:,}"
        raise json.JSONDecodeError(problem, text, excess)


def _first_value_past_the_limit(text: str) -> int | None:
    """The offset of that value. One regex match counts all values, several times quicker than a match for each."""
    found = re.match(rf"(?:{_GAP}{_KEY_OR_VALUE}){{{limits.MAX_JSON_VALUES}}}+{_GAP}(?={_KEY_OR_VALUE})", text)
    return found.end() if found else None


def _check_nesting(text: str) -> None:
    depth = 0
    for token in tokens(text):
        depth += _DEPTH_STEPS.get(token[0], 0)
        if depth > limits.MAX_NESTING:
            problem = f"nesting is deeper than the limit of {limits.MAX_NESTING} levels"
            raise json.JSONDecodeError(problem, text, token.start())


def _skeleton(data: bytes) -> bytes:
    """The brackets (all square), commas and colons outside strings: far quicker to find than the tokens."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    # Most strings hold no mark, so that their quotes meet and can go at once.
    marks = data.translate(_BRACES_TO_BRACKETS, _ALL_BUT_MARKS).replace(b'""', b"")
    return re.sub(b'"[^"]*"?', b"", marks)


def may_be_deeper(data: bytes, levels: int) -> bool:
    """False if JSON is surely nested no deeper than this. It takes a fraction of the time of parsing."""
    return data.count(b"[") + data.count(b"{") > levels and _may_be_deeper(_skeleton(data), levels)


def _may_be_deeper(skeleton: bytes, levels: int) -> bool:
    # Nearly all brackets are in the innermost levels, which can go at once.
    brackets = skeleton.translate(None, b",:")
    for _ in range(_INNER_LEVELS):
        brackets = brackets.replace(b"[]", b"")
    depths = accumulate(map(_DEPTH_STEPS.__getitem__, brackets.decode()))
    return any(map((levels - _INNER_LEVELS).__lt__, depths))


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
