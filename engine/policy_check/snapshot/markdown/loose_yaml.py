"""Reads what it can of a block that is not valid YAML: its unindented keys, with text or a list of texts."""

from __future__ import annotations

import re

_KEY = re.compile(r"([^\s:#-][^:]*+):(?!\S)(.*)")
_ITEM = re.compile(r"\s*+-\s(.*)")
_QUOTED = re.compile(r"""(["'])(.*?)\1\s*+(?:#.*)?""")
_COMMENT = re.compile(r"(?<!\S)#.*")


def read_loosely(block: str) -> dict[str, str | list[str]]:
    values: dict[str, str | list[str]] = {}
    open_key = None
    items: list[str] = []
    for line in block.split("\n"):
        if pair := _KEY.match(line):
            key = _scalar(pair[1])
            values[key] = _value(pair[2])
            open_key, items = (key if values[key] == "" else None), []
        elif open_key is not None and (item := _ITEM.match(line)):
            items.append(_scalar(item[1]))
            values[open_key] = items
        elif _scalar(line) and not items:
            open_key = None  # what follows belongs to a nested map
    return values


def key_lines(block: str) -> dict[str, int]:
    """The line of each unindented key; of a repeated one, the last."""
    return {_scalar(pair[1]): number for number, line in enumerate(block.split("\n"), 1) if (pair := _KEY.match(line))}


def _value(text: str) -> str | list[str]:
    bare = _COMMENT.sub("", text).strip()
    if bare.startswith("[") and bare.endswith("]"):
        return [_scalar(item) for item in bare[1:-1].split(",") if item.strip()]
    return _scalar(text)


def _scalar(text: str) -> str:
    quoted = _QUOTED.fullmatch(text.strip())
    return quoted[2] if quoted else _COMMENT.sub("", text).strip()
