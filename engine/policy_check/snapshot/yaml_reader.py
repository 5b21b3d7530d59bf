"""Reads YAML as plain data, and remembers where each key and value is.

The data is built here from the parser's events. PyYAML's own composer recurses in C, where deep nesting is a crash.
"""

import math
import re
from typing import Any, NamedTuple

import yaml

from policy_check.base import limits
from policy_check.base.errors import PolicyCheckError
from policy_check.snapshot.decoding import line_and_column

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

_WORDS = {
    spelling: value
    for word, value in {"true": True, "false": False, "null": None, "~": None, "": None}.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,19})|(?P<prefixed>0x[0-9a-fA-F]{1,16}|0o[0-7]{1,21})"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
_MISPLACED_WIDE_SPACE = re.compile(r"[ -]*+(?:[\w.-]++:)?([\xa0\u3000])")
_DEPTH_STEPS = {
    yaml.SequenceStartEvent: 1,
    yaml.MappingStartEvent: 1,
    yaml.SequenceEndEvent: -1,
    yaml.MappingEndEvent: -1,
}
_STARTS_OF_VALUES = (yaml.SequenceStartEvent, yaml.MappingStartEvent, yaml.AliasEvent)
_TAG_PREFIX = "tag:yaml.org,2002:"
_TYPED_TAGS = {_TAG_PREFIX + name for name in ("null", "bool", "int", "float")}
_KNOWN_TAGS = _TYPED_TAGS | {_TAG_PREFIX + name for name in ("str", "timestamp", "seq", "map")}


class Position(NamedTuple):
    line: int
    """From 1."""
    column: int
    """From 0."""
    style: str | None = None
    """A scalar's quote, `|` or `>`; None for a plain scalar, a list or a map."""


class YamlError(PolicyCheckError):
    def __init__(self, problem: str, line: int, column: int) -> None:
        super().__init__(problem)
        self.problem = problem
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column + 1}: {self.problem}"


# By the id() of each list and map: for each of its indexes or keys, the events that start the key and the value.
_Events = dict[int, dict[str | int, tuple[Any, Any]]]


class YamlData:
    """Aliases of one anchor share one object, so copy a part of `value` before changing it."""

    def __init__(self, value: Any, start: Any, events: _Events) -> None:
        self.value = value
        self._start = start
        self._events = events

    def position(self, keys: tuple[str | int, ...], *, of_key: bool = False) -> Position:
        """Where the value under these keys starts, or its key. If there is none, its nearest parent answers."""
        value, key_event, value_event = self.value, self._start, self._start
        for key in keys:
            children = self._events.get(id(value), {})
            if key not in children:
                break
            key_event, value_event = children[key]
            value = value[key]
        event = key_event if of_key else value_event
        if event is None:
            return Position(1, 0)
        return Position(event.start_mark.line + 1, event.start_mark.column, getattr(event, "style", None) or None)


def read_yaml(text: str, *, scalars_as_text: bool = False, allow_repeated_keys: bool = False) -> YamlData:
    """Keys are strings. Only true, false, null and numbers are typed, and not even those with `scalars_as_text`.

    Of repeated keys, if they are allowed, the last wins.
    """
    try:
        if len(text) > limits.MAX_YAML_VALUES * 4 // 3:  # No values lie closer than in `[{a},{a}]`.
            _check_limits(text)
        return _Builder(text, scalars_as_text, allow_repeated_keys).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(text, error) from None
    except (yaml.reader.ReaderError, ValueError, OverflowError):
        raise _character_error(text) from None


def _check_limits(text: str) -> None:
    """Refuses a text with too many values or levels, in a third of the time of building them and in no memory."""
    values_left, levels_left = limits.MAX_YAML_VALUES, limits.MAX_NESTING
    for event in iter(_Parser(text).get_event, None):
        kind = type(event)
        if kind is not yaml.ScalarEvent:
            if kind is yaml.DocumentEndEvent:
                return
            levels_left -= _DEPTH_STEPS.get(kind, 0)
            if levels_left < 0:
                raise _too_deep(event)
            if kind not in _STARTS_OF_VALUES:
                continue
        values_left -= 1
        if values_left < 0:
            raise _too_many_values(event)


def _too_deep(event: Any) -> YamlError:
    return _error_at(event, f"nesting is deeper than the limit of {limits.MAX_NESTING} levels")


def _too_many_values(event: Any) -> YamlError:
    return _error_at(event, f"there are more keys and values than the limit of {limits.MAX_YAML_VALUES:,}")


class _Anchor(NamedTuple):
    value: Any
    event: Any
    size: int
    height: int


class _Builder:
    def __init__(self, text: str, scalars_as_text: bool, allow_repeated_keys: bool) -> None:
        self._next: Any = _Parser(text).get_event
        self._scalars_as_text = scalars_as_text
        self._allow_repeated_keys = allow_repeated_keys
        self._events: _Events = {}
        self._anchors: dict[str, _Anchor] = {}
        self._values = 0
        self._size = 0  # about the characters so far, were the aliases written out
        self._growth = 0  # the aliases' share of them
        self._deepest = 0  # inside the anchored value that is being read

    def document(self) -> YamlData:
        self._next()  # the stream's start
        if type(self._next()) is yaml.StreamEndEvent:
            return YamlData(None, None, {})
        start = self._next()
        value = self._node(start, 0)
        self._next()  # the document's end
        if type(following := self._next()) is not yaml.StreamEndEvent:
            raise _error_at(following, "a second document starts here, and only one is allowed")
        return YamlData(value, start, self._events)

    def _node(self, event: Any, depth: int) -> Any:
        self._values += 1
        if self._values > limits.MAX_YAML_VALUES:
            raise _too_many_values(event)
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth).value
        if event.anchor is None:
            return self._build(event, depth)
        size, deepest, self._deepest = self._size, self._deepest, depth
        value = self._build(event, depth)
        self._anchors[event.anchor] = _Anchor(value, event, self._size - size, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return value

    def _build(self, event: Any, depth: int) -> Any:
        if event.tag is not None and event.tag not in _KNOWN_TAGS:
            tag = event.tag.replace(_TAG_PREFIX, "!!")
            raise _error_at(event, f"`{tag}` reads as a YAML tag; if it is text, put it in quotes or after `>-`")
        if type(event) is yaml.ScalarEvent:
            self._size += len(event.value) + 1
            typed = not event.style if event.tag is None else event.tag in _TYPED_TAGS
            return _typed(event.value) if typed and not self._scalars_as_text else event.value
        self._size += 2
        self._reach(event, depth + 1)
        return self._list(depth + 1) if type(event) is yaml.SequenceStartEvent else self._map(depth + 1)

    def _list(self, depth: int) -> list[Any]:
        items: list[Any] = []
        events = self._events[id(items)] = {}
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            events[len(items)] = (event, event)
            items.append(self._node(event, depth))
        return items

    def _map(self, depth: int) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        events = self._events[id(entries)] = {}
        merges = []
        while type(key_event := self._next()) is not yaml.MappingEndEvent:
            key = self._key(key_event, depth)
            value_event = self._next()
            value = self._node(value_event, depth)
            if key == "<<" and not getattr(key_event, "style", None):
                merges.append((key_event, value))
                continue
            if key in entries and not self._allow_repeated_keys:
                first = events[key][0].start_mark.line + 1
                raise _error_at(key_event, f"the key `{key}` is repeated; it is first given on line {first}")
            entries[key] = value
            events[key] = (key_event, value_event)
        if merges:
            self._merge(entries, merges)
        return entries

    def _key(self, event: Any, depth: int) -> str:
        if type(event) is yaml.AliasEvent:
            scalar = self._alias(event, depth).event
        else:
            scalar = event
            if event.anchor is not None or event.tag is not None:
                self._node(event, depth)
        if type(scalar) is not yaml.ScalarEvent:
            raise _error_at(event, "a list or a map cannot be a key; if it is text, put it in quotes")
        key: str = scalar.value
        self._values += 1
        self._size += len(key)
        return key

    def _merge(self, entries: dict[str, Any], merges: list[tuple[Any, Any]]) -> None:
        """Merged keys come first, in their own order, even where the map gives them new values."""
        own = entries.copy()
        entries.clear()
        for event, value in merges:
            for other in value if isinstance(value, list) else [value]:
                if not isinstance(other, dict):
                    raise _error_at(event, "`<<` merges a map, or a list of maps")
                for key in other:
                    entries.setdefault(key, other[key])
                    self._events[id(entries)].setdefault(key, self._events[id(other)][key])
        entries.update(own)

    def _alias(self, event: Any, depth: int) -> _Anchor:
        anchor = self._anchors.get(event.anchor)
        if anchor is None:
            raise _error_at(event, f"`*{event.anchor}` reads as an alias, but no anchor of that name ends above it")
        self._size += anchor.size
        self._growth += anchor.size
        if self._growth > limits.MAX_YAML_ALIAS_GROWTH:
            raise _error_at(event, f"aliases expand past the limit of {limits.MAX_YAML_ALIAS_GROWTH:,} characters")
        self._reach(event, depth + anchor.height)
        return anchor

    def _reach(self, event: Any, depth: int) -> None:
        if depth > limits.MAX_NESTING:
            raise _too_deep(event)
        self._deepest = max(self._deepest, depth)


def _typed(word: str) -> Any:
    if word in _WORDS:
        return _WORDS[word]
    number = _NUMBER.fullmatch(word)
    if number is None:
        return word
    if number.lastgroup:
        return int(word, 10 if number.lastgroup == "decimal" else 0)
    return float(word) if math.isfinite(float(word)) else word


def _error_at(event: Any, problem: str) -> YamlError:
    return YamlError(problem, event.start_mark.line + 1, event.start_mark.column)


def _syntax_error(text: str, error: Any) -> YamlError:
    mark = error.problem_mark
    lines = [*text.split("\n"), ""]
    row = min(mark.line, len(lines) - 1)
    indentation = lines[row][: len(lines[row]) - len(lines[row].lstrip(" \t-"))]
    if "\t" in indentation and mark.column <= len(indentation):
        return YamlError("a tab is used to indent; YAML allows only spaces", row + 1, indentation.index("\t"))
    # The parser takes a no-break space for a letter, and so may only stumble on the line after it.
    for suspect in range(max(row - 1, 0), row + 1):
        if found := _MISPLACED_WIDE_SPACE.match(lines[suspect]):
            problem = f"U+{ord(found[1]):04X} looks like a space, but YAML needs an ordinary one here"
            return YamlError(problem, suspect + 1, found.start(1))
    problem = error.problem
    if "cannot start any token" in problem:
        problem = f"a value cannot start with {lines[row][mark.column : mark.column + 1]!r} unless it is in quotes"
    elif error.context_mark is not None and error.context_mark.line != mark.line:
        problem += f" {error.context} that starts on line {error.context_mark.line + 1}"
    return YamlError(problem, mark.line + 1, mark.column)


def _character_error(text: str) -> YamlError:
    """The parsers give no line for these."""
    if found := yaml.reader.Reader.NON_PRINTABLE.search(text):
        problem = f"the character U+{ord(found[0]):04X} is not allowed in YAML"
    else:
        found = re.search(r"\\U|%", text)
        problem = "an escape here or below stands for no character"
    line, column = line_and_column(text, found.start() if found else 0)
    return YamlError(problem, line, column - 1)
