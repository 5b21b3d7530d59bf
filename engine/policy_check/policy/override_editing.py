"""Small edits to the text of an override file, which keep its comments and layout."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Sequence
from typing import Any

import yaml

_INDENT = 2


def with_key_renamed(text: str, keys: Sequence[str], name: str) -> str:
    node = yaml.compose(text)
    for key in keys:
        entry = _entry(node, key)
        if entry is None:
            return text
        written, node = entry
    return _spliced(text, written.start_mark.index, written.end_mark.index, _key(name))


def with_value(text: str, keys: Sequence[str], value: str | None) -> str:
    """Sets a scalar, and adds the maps on the way to it that are missing."""
    node: Any = yaml.compose(text)
    parent = key_node = None
    for depth, key in enumerate(keys):
        entry = _entry(node, key)
        if entry is None:
            missing: Any = value
            for inner in reversed(keys[depth:]):
                missing = {inner: missing}
            return _with_entry(text, parent, key_node, node, missing)
        parent, (key_node, node) = node, entry
    is_empty = node.start_mark.index == node.end_mark.index
    return _spliced(text, node.start_mark.index, node.end_mark.index, " " * is_empty + json.dumps(value))


def _with_entry(text: str, parent: Any, key_node: Any, node: Any, entry: dict[str, Any]) -> str:
    """`node` is a map, or the empty value of `key_node` in the map `parent`."""
    start, end, flow = node.start_mark.index, node.end_mark.index, json.dumps(entry, ensure_ascii=False)
    is_map = isinstance(node, yaml.MappingNode)
    if is_map and node.flow_style:
        return _spliced(text, start + 1, start + 1, flow[1:-1] + ", " * bool(node.value))
    if not is_map and (start != end or parent.flow_style):
        return _spliced(text, start, end, f" {flow}" if start == end else flow)
    column = node.value[0][0].start_mark.column if is_map else key_node.start_mark.column + _INDENT
    line_end = text.find("\n", _last_character(node))
    position = len(text) if line_end < 0 else line_end
    return _spliced(text, position, position, "\n" + textwrap.indent(_block(entry), " " * column))


def _last_character(node: Any) -> int:
    """A block's own end mark lies past the comments that follow it, which may belong to the next key."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        last: int = node.end_mark.index - 1
        return last
    return _last_character(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])


def _block(entry: dict[str, Any]) -> str:
    ((key, value),) = entry.items()
    if isinstance(value, dict):
        return f"{_key(key)}:\n{textwrap.indent(_block(value), ' ' * _INDENT)}"
    return f"{_key(key)}:" if value is None else f"{_key(key)}: {json.dumps(value, ensure_ascii=False)}"


def _key(name: str) -> str:
    is_plain = all(character.isalnum() or character in "./-_" for character in name)
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def _entry(node: Any, key: str) -> tuple[Any, Any] | None:
    entries = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((entry for entry in entries if entry[0].value == key), None)


def _spliced(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + new + text[end:]
