"""Where the parts of a JSON text are, and how its author lays them out."""

from __future__ import annotations

import json
import os
import re
from typing import Any, NamedTuple

from policy_check.repair.edit.numbers import SpelledNumber, map_doubles
from policy_check.repair.errors import RepairError

SPACE = re.compile(r"[ \t\r\n]*")
INDENTED_LINE = re.compile(r"(\r\n|\r|\n)([ \t]*)(?=[^\s\]}])")
ESCAPED_NON_ASCII = re.compile(r"(?<!\\)\\u(?!00[0-7])[0-9a-fA-F]{4}")
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
FIRST_COLON = re.compile(r'[^"]*+(?:"(?:[^"\\]++|\\.)*+"(?![ \t]*:)[^"]*+)*+"(?:[^"\\]++|\\.)*+"([ \t]*:[ \t]?)')
DEFAULT_INDENT = "  "


def _refuse(word: str) -> None:
    raise ValueError(f"{word} is not a JSON value")


DECODER = json.JSONDecoder(parse_constant=_refuse)


class JsonNode(NamedTuple):
    """A value, and where its text starts and ends."""

    value: Any
    start: int
    end: int


class Member(NamedTuple):
    """An item of a list, or a key with its value. It starts at the key, if it has one."""

    key: str | None
    start: int
    node: JsonNode


class Style(NamedTuple):
    indent: str | None = DEFAULT_INDENT
    """None if the text is all on one line."""
    line_end: str = "\n"
    colon: str = ": "
    ascii_only: bool = False

    @property
    def comma(self) -> str:
        """Between members that share a line."""
        return ", " if self.colon.endswith(" ") else ","

    def render(self, value: Any, margin: str | None) -> str:
        """The value as JSON, on several lines that start with `margin`, or on one line if that is None."""
        indent = None if margin is None else self.indent
        separators = (self.comma if indent is None else ",", self.colon)
        token, spellings = os.urandom(16).hex(), []

        def stand_in(number: float) -> Any:
            """The encoder has no way to write a number as it is told."""
            if not isinstance(number, SpelledNumber):
                return number
            spellings.append(number.spelling)
            return token

        try:
            text = json.dumps(
                map_doubles(value, stand_in),
                indent=indent,
                separators=separators,
                ensure_ascii=self.ascii_only,
                allow_nan=False,
            )
        except (ValueError, TypeError) as error:
            raise RepairError(f"the value cannot be written as JSON: {error}") from error
        text = "".join(map(str.__add__, text.split(f'"{token}"'), [*spellings, ""]))
        text = LONE_SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
        return text.replace("\n", f"{self.line_end}{margin}")


def parse(text: str) -> JsonNode:
    try:
        root = _node_at(text, 0)
        if (end := _skip(text, root.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except (ValueError, RecursionError) as error:
        raise RepairError(f"it is not valid JSON: {error}") from error
    return root


def members(text: str, container: JsonNode) -> list[Member]:
    """The direct members of an object or list. Nested values are left to the C decoder."""
    found = []
    position = _skip(text, container.start + 1)
    while position < container.end - 1:
        node = first = _node_at(text, position)
        if isinstance(container.value, dict):
            node = _node_at(text, _skip(text, first.end) + len(":"))
        found.append(Member(None if node is first else first.value, position, node))
        position = _skip(text, _skip(text, node.end) + len(","))
    return found


def style_of(text: str) -> Style:
    """The style that the text shows at its first line break and its first key."""
    body = text.strip()
    line = INDENTED_LINE.search(body)
    key = FIRST_COLON.match(body)
    return Style(
        indent=line[2].removeprefix(margin_at(text, _skip(text, 0))) if line else None,
        line_end=line[1] if line else "\r\n" if "\r\n" in text else "\n",
        colon=key[1] if key else ": " if line or ", " in body else ":",
        ascii_only=text.isascii() and ESCAPED_NON_ASCII.search(text) is not None,
    )


def margin_at(text: str, position: int) -> str:
    """The indentation of the line that `position` is on."""
    line = text[max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _node_at(text: str, position: int) -> JsonNode:
    start = _skip(text, position)
    value, end = DECODER.raw_decode(text, start)
    return JsonNode(value, start, end)


def _skip(text: str, position: int) -> int:
    match = SPACE.match(text, position)
    return match.end() if match else position
