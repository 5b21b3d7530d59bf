"""Searching text with regular expressions, under a time limit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from time import perf_counter
from typing import TYPE_CHECKING, Any

from policy_check.base.errors import EvaluationError, LimitError
from policy_check.base.limits import REGEX_SECONDS
from policy_check.expr.budget import OBJECT_STEPS, STEPS_PER_SECOND, charge, working_time
from policy_check.expr.library.registry import function
from policy_check.expr.regexes import compiled
from policy_check.expr.values import Map, quoted

if TYPE_CHECKING:
    from regex import Match

_SEARCH_STEPS = 4 * OBJECT_STEPS
_NAME_LENGTH = 40
_QUICK_SECONDS = 0.001
_SECONDS_PER_CHARACTER = 1e-7
"""A search that does not backtrack takes less."""
_REFERENCE = r"\$(?:(\$)|([0-9]{1,2})|\{(\w+)\})"


def _first(text: str, regex: str) -> Match[str] | None:
    return (_search_once if len(text) <= _NAME_LENGTH else _search)(text, regex)


@lru_cache(maxsize=2048)
def _search_once(text: str, regex: str) -> Match[str] | None:
    """Rules ask the same of one name or id again and again."""
    return _search(text, regex)


def _search(text: str, regex: str) -> Match[str] | None:
    pattern, started = compiled(regex), perf_counter()
    try:
        match = pattern.search(text, timeout=REGEX_SECONDS + len(text) * _SECONDS_PER_CHARACTER)
    except TimeoutError:
        raise _too_slow(regex) from None
    _charge_time(started, text)
    return match


def _each(text: str, regex: str) -> Iterator[Match[str]]:
    pattern, started = compiled(regex), perf_counter()
    charge(len(text))
    try:
        for match in pattern.finditer(text, timeout=REGEX_SECONDS + len(text) * _SECONDS_PER_CHARACTER):
            charge(OBJECT_STEPS)
            yield match
    except TimeoutError:
        raise _too_slow(regex) from None
    _charge_time(started, text)


def _charge_time(started: float, text: str) -> None:
    """Charges a search by its time, the only measure of its work, so that many slow ones cannot hang a run."""
    seconds = perf_counter() - started
    if seconds > _QUICK_SECONDS:
        # One pass over a long text costs a step for each character, and only the time beyond that counts in full.
        charge(len(text))
        seconds = max(working_time(seconds) - len(text) * _SECONDS_PER_CHARACTER, 0)
    charge(_SEARCH_STEPS + int(seconds * STEPS_PER_SECOND))


def _too_slow(regex: str) -> LimitError:
    return LimitError(f"the regular expression {quoted(regex)} ran for more than the limit of {REGEX_SECONDS} s")


def _groups(match: Match[str]) -> Map:
    groups: dict[str, Any] = match.groupdict()
    whole, (start, end) = match[0], match.span()
    charge(OBJECT_STEPS * (len(groups) + 1) + len(whole) + sum(map(len, filter(None, groups.values()))))
    return {"match": whole, "start": start, "end": end, **groups}


@function("matches")
def matches(text: str, regex: str) -> bool:
    return _first(text, regex) is not None


@function("capture")
def capture(text: str, regex: str) -> Map | None:
    match = _first(text, regex)
    return _groups(match) if match else None


@function("captureAll")
def capture_all(text: str, regex: str) -> list[Map]:
    return [_groups(match) for match in _each(text, regex)]


@function("findAll")
def find_all(text: str, regex: str) -> list[str]:
    return [match[0] for match in _each(text, regex)]


@function("splitOn")
def split_on(text: str, regex: str) -> list[str]:
    parts, position = [], 0
    for match in _each(text, regex):
        if match.end() > 0 and match.start() < len(text):
            parts.append(text[position : match.start()])
            position = match.end()
    return [*parts, text[position:]]


@function("replaceAll")
def replace_all(text: str, regex: str, replacement: str) -> str:
    parts: list[str] = []
    position = 0
    for match in _each(text, regex):
        charge(len(replacement))
        parts += text[position : match.start()], _expand(replacement, match) if "$" in replacement else replacement
        position = match.end()
    return "".join([*parts, text[position:]])


def _expand(replacement: str, match: Match[str]) -> str:
    def group_text(reference: re.Match[str]) -> str:
        dollar, number, name = reference.groups()
        try:
            text: str = dollar or match[int(number) if number else name] or ""
        except IndexError:
            raise EvaluationError(f"the regular expression has no group {quoted(number or name)}") from None
        charge(OBJECT_STEPS + len(text))
        return text

    return re.sub(_REFERENCE, group_text, replacement)


@function("regexEscape")
def regex_escape(text: str) -> str:
    charge(2 * len(text))
    return re.escape(text)
