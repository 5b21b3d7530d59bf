"""Text. Positions count Unicode code points."""

from __future__ import annotations

import re
from typing import Any

from policy_check.base.errors import EvaluationError
from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge
from policy_check.expr.library.registry import function
from policy_check.expr.operations import wrong_type

# Unicode's White_Space. Python's strip() also takes four control characters.
_WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_TO_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_TO_UPPER = {lower: upper for upper, lower in _TO_LOWER.items()}
_QUOTED = {ord(plain): f"\\{letter}" for plain, letter in zip('\a\b\f\n\r\t\v\\"', 'abfnrtv\\"', strict=True)}

# Searching is much faster than building.
CHARACTERS_SEARCHED_PER_STEP = 16


def position_in(text: str, position: int) -> int:
    if not 0 <= position <= len(text):
        raise EvaluationError(f"no position {position} in a string of {len(text)}")
    return position


def _built(text: str) -> str:
    charge(len(text))
    return text


@function("contains")
def contains(text: str, part: str) -> bool:
    charge(len(text) // CHARACTERS_SEARCHED_PER_STEP)
    return part in text


@function("charAt")
def char_at(text: str, position: int) -> str:
    return text[position_in(text, position) : position + 1]


@function("lastIndexOf")
def last_index_of(text: str, part: str, position: int | None = None) -> int:
    charge(len(text) // CHARACTERS_SEARCHED_PER_STEP)
    return text.rfind(part, 0, None if position is None else position_in(text, position) + len(part))


@function("substring")
def substring(text: str, start: int, end: int | None = None) -> str:
    end = len(text) if end is None else position_in(text, end)
    if position_in(text, start) > end:
        raise EvaluationError(f"a substring cannot start at {start} and end at {end}")
    return _built(text[start:end])


@function("lowerAscii")
def lower_ascii(text: str) -> str:
    return _built(text.lower() if text.isascii() else text.translate(_TO_LOWER))


@function("upperAscii")
def upper_ascii(text: str) -> str:
    return _built(text.upper() if text.isascii() else text.translate(_TO_UPPER))


@function("lower")
def lower(text: str) -> str:
    return _built(text.lower())


@function("upper")
def upper(text: str) -> str:
    return _built(text.upper())


@function("trim")
def trim(text: str) -> str:
    return _built(text.strip(_WHITE_SPACE))


@function("shorten")
def shorten(text: str, width: int) -> str:
    if width < 0:
        raise EvaluationError(f"cannot shorten to a width of {width}")
    charge(len(text) + OBJECT_STEPS * min(width, len(text)))
    # More words than this cannot fit, so a long text is not split to its end.
    line = " ".join(text.split(maxsplit=width + 1)[: width + 1])
    return line if len(line) <= width else line[:width] + "…"


@function("replace")
def replace(text: str, old: str, new: str, limit: int = -1) -> str:
    found = text.count(old)
    times = found if limit < 0 else min(found, limit)
    charge(len(text) + times * len(new))
    return text.replace(old, new, times)


@function("split")
def split(text: str, separator: str, limit: int = -1) -> list[str]:
    most = text.count(separator) + 1 if separator else len(text)
    parts = most if limit < 0 else min(most, limit)
    charge(len(text) + OBJECT_STEPS * parts)
    if parts == 0:
        return []
    return text.split(separator, parts - 1) if separator else [*text[: parts - 1], text[parts - 1 :]]


@function("lines")
def lines(text: str) -> list[str]:
    charge(len(text) + OBJECT_STEPS * (text.count("\n") + text.count("\r")))
    parts = re.split(r"\r\n?|\n", text)
    return parts if parts[-1] else parts[:-1]


@function("join")
def join(items: list[Any], separator: str = "") -> str:
    for item in items:
        if type(item) is not str:
            wrong_type("each item to `join`", "string", item)
    charge(sum(map(len, items)) + (len(separator) + ITEM_STEPS) * len(items))
    return separator.join(items)


@function("padStart")
def pad_start(text: str, width: int, fill: str = " ") -> str:
    if len(fill) != 1:
        raise EvaluationError("`padStart` fills with one character")
    width = max(width, len(text))
    charge(width)
    return text.rjust(width, fill)


@function("strings.quote")
def quote(text: str) -> str:
    return _built(f'"{text.translate(_QUOTED)}"')


@function("codeUnits")
def code_units(text: str) -> list[int]:
    charge(4 * ITEM_STEPS * len(text))
    data = text.encode("utf-16-be", "surrogatepass")
    return [high << 8 | low for high, low in zip(data[::2], data[1::2], strict=True)]


@function("compareVersions")
def compare_versions(left: str, right: str) -> int:
    charge(OBJECT_STEPS * (len(left) + len(right)))
    first, second = _version_key(left), _version_key(right)
    return (first > second) - (first < second)


def _version_key(version: str) -> tuple[Any, ...]:
    """Semantic Versioning's precedence, for any number of parts."""
    release, _, preview = version.strip().lstrip("vV").partition("+")[0].partition("-")
    parts = [_identifier_key(part) for part in release.split(".")]
    while parts and parts[-1] == _identifier_key("0"):
        parts.pop()
    return parts, not preview, [_identifier_key(part) for part in preview.split(".")]


def _identifier_key(part: str) -> tuple[bool, str]:
    return (False, natural_key(part)) if part.isascii() and part.isdigit() else (True, part)


@function("naturalKey")
def natural_key(text: str) -> str:
    charge(OBJECT_STEPS + ITEM_STEPS * len(text))
    return re.sub("[0-9]+", _sortable_number, text)


def _sortable_number(run: re.Match[str]) -> str:
    """Puts the length before the digits, so that a longer number sorts later."""
    digits = run[0].lstrip("0")
    count = str(len(digits))
    return f"{len(count)}{count}{digits}"
