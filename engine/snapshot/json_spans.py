"""Finds where each key and value of a JSON text is, so that a finding can point at one and a repair can splice it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Literal

# An unclosed string matches too. Otherwise each quote inside it would start another search to the end.
STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_TOKEN = re.compile(rf'{STRING}|[\[\]{{}}]|[^ \t\r\n,:"\[\]{{}}]+')

Shape = Literal["object", "array", "scalar"]
_SHAPES: dict[str, Shape] = {"{": "object", "[": "array"}


class Span:
    """A value is `source[start:end]`. In an object its key, with the quotes, is `source[key_start:key_end]`."""

    __slots__ = ("children", "end", "key", "key_end", "key_start", "shape", "start")

    def __init__(self, shape: Shape, start: int, end: int) -> None:
        self.shape = shape
        self.start = start
        self.end = end
        self.children: list[Span] = []
        self.key: str | int | None = None  # an array's items have their index, and an empty key at their start
        self.key_start = self.key_end = start

    def find(self, keys: Iterable[str | int]) -> Span | None:
        """The value under these keys and indexes. Of repeated keys the last counts, as it does when parsing."""
        span = self
        for key in keys:
            child = next((child for child in reversed(span.children) if child.key == key), None)
            if child is None:
                return None
            span = child
        return span


def scan(source: str | bytes) -> Span:
    """The outermost value of valid JSON. Offsets count characters in a string, and bytes in UTF-8."""
    # Latin-1 has one character to a byte, and no part of a UTF-8 sequence looks like punctuation.
    text = source if isinstance(source, str) else source.decode("latin-1")
    outside = Span("array", 0, len(text))
    parents = [outside]
    key: tuple[int, int] | None = None
    mark = "\ufeff" if isinstance(source, str) else "\xef\xbb\xbf"
    for token in _TOKEN.finditer(text, len(mark) if text.startswith(mark) else 0):
        start, end = token.span()
        if text[start] in "]}":
            parents.pop().end = end
        elif key is None and parents[-1].shape == "object":
            key = start, end
        else:
            span = Span(_SHAPES.get(text[start], "scalar"), start, end)
            _adopt(parents[-1], span, source, key)
            key = None
            if span.shape != "scalar":
                parents.append(span)
    return outside.children[0]


def tokens(text: str) -> Iterator[re.Match[str]]:
    """Strings, brackets and bare words. The text need not be valid."""
    return _TOKEN.finditer(text)


def _adopt(parent: Span, child: Span, source: str | bytes, key: tuple[int, int] | None) -> None:
    if key is None:
        child.key = len(parent.children)
    else:
        child.key_start, child.key_end = key
        child.key = json.loads(source[child.key_start : child.key_end])
    parent.children.append(child)
