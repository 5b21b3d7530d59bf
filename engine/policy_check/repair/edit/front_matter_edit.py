"""Sets values in a Markdown file's front matter. It goes by lines and indentation, so invalid YAML can be mended."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from policy_check.repair.edit.json_edit import Keys
from policy_check.repair.edit.text_file import Splice, TextFile
from policy_check.repair.errors import RepairError

FENCE = "---"
INDENT = "  "
KEY = re.compile(r"""( *+)(?!- )(["']?)([^#].*?)\2[ \t]*:(?!\S)""")
VALUE = re.compile(r"[ \t]*+(.*?)[ \t]*(?:(?<!\S)#.*)?")
UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


class _Entry(NamedTuple):
    line: int
    value_start: int
    below: range
    """The lines after the key's own that belong to it."""


def set_front_matter(file: TextFile, settings: Sequence[tuple[Keys, Any]]) -> None:
    """Keys that are missing go last in their map. A file without front matter gets some."""
    wanted: dict[str, Any] = {}
    for keys, value in settings:
        if not keys or isinstance(value, dict):
            raise RepairError("front matter is set one key at a time: name it in `keys`, and give no map as `value`")
        parent = wanted
        for key in keys[:-1]:
            if not isinstance(parent := parent.setdefault(str(key), {}), dict):
                raise RepairError(f"`{key}` is set both to a value and to a map")
        parent[str(keys[-1])] = value
    if not wanted:
        return
    fences = (number for number, line in enumerate(file.lines, 1) if line.rstrip(" \t") == FENCE)
    if next(fences, None) != 1:
        file.insert(1, [FENCE, *_new_lines(wanted, ""), FENCE])
    elif closing := next(fences, None):
        _set_in_block(file, range(2, closing), wanted, "")
    else:
        raise RepairError(f"its front matter is never closed by a second `{FENCE}`")


def _set_in_block(file: TextFile, block: range, wanted: dict[str, Any], margin: str) -> None:
    """`margin` is for new keys in a block that has none to follow."""
    filled = [number for number in block if _is_filled(file.line(number))]
    if filled:
        if not (first := KEY.match(file.line(filled[0]))):
            raise RepairError(f"line {filled[0]} does not start with a key")
        margin = first[1]
    entries = dict(_entries(file, filled, margin))
    for key in wanted.keys() & entries.keys():
        _set_entry(file, entries[key], wanted[key], margin)
    missing = {key: value for key, value in wanted.items() if key not in entries}
    # Inner maps come first: what they add belongs before what is added here.
    file.insert(filled[-1] + 1 if filled else block.start, _new_lines(missing, margin))


def _entries(file: TextFile, filled: list[int], margin: str) -> Iterator[tuple[str, _Entry]]:
    keys = ((index, KEY.match(file.line(number))) for index, number in enumerate(filled))
    starts = [(index, key) for index, key in keys if key and key[1] == margin]
    ends = [*(index for index, _ in starts[1:]), len(filled)]
    for (index, key), end in zip(starts, ends, strict=False):
        yield key[3], _Entry(filled[index], key.end(), range(filled[index] + 1, filled[end - 1] + 1))


def _set_entry(file: TextFile, entry: _Entry, value: Any, margin: str) -> None:
    line = file.line(entry.line)
    written = line[entry.value_start :]
    node, found = _parse(written), VALUE.fullmatch(written)
    assert found is not None
    start, end = (entry.value_start + offset for offset in _span(node) or found.span(1))
    if isinstance(value, dict):
        if start == end:
            _set_in_block(file, entry.below, value, margin + INDENT)
        else:
            _set_in_braces(file, entry, node, value)
        return
    holds_a_map = start == end and any(KEY.match(file.line(number)) for number in entry.below)
    if holds_a_map:
        raise RepairError(f"line {entry.line} holds a map, which a value would replace")
    text = _spelled(value, quote=line[start : start + 1] if node else "")
    if start == end:
        start, end, text = entry.value_start, entry.value_start, f" {text}"
    file.splice(entry.line, Splice(start, end, text))
    for number in _rest_of_value(file, entry, margin):
        file.drop(range(number, number + 1))


def _rest_of_value(file: TextFile, entry: _Entry, margin: str) -> list[int]:
    """The further lines of the entry's value. Where the YAML is invalid, a line that may be something else stays."""
    rest = [number for number in entry.below if not file.line(number).startswith(f"{margin}#")]
    if not rest:
        return []
    with suppress(yaml.YAMLError, RecursionError):
        node = yaml.compose("\n".join(map(file.line, [entry.line, *entry.below])), yaml.BaseLoader)
        if isinstance(node, yaml.MappingNode) and len(node.value) == 1:
            return rest
    first = next((number for number in rest if _is_filled(file.line(number))), None)
    if first and file.line(first).startswith((f"{margin} ", f"{margin}\t", f"{margin}- ")):
        raise RepairError(f"it is not clear whether line {first} is part of the value on line {entry.line}")
    return []


def _is_filled(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _set_in_braces(file: TextFile, entry: _Entry, node: yaml.Node | None, wanted: dict[str, Any]) -> None:
    if not isinstance(node, yaml.MappingNode):
        raise RepairError(f"the value on line {entry.line} is not a map that can be edited")
    members = {str(key.value): member for key, member in node.value}
    added = []
    for key, value in wanted.items():
        if key not in members:
            added.append(f"{_spelled(key, in_braces=True)}: {_spelled(value, in_braces=True)}")
        elif isinstance(value, dict):
            _set_in_braces(file, entry, members[key], value)
        else:
            start, end = (entry.value_start + mark.index for mark in (members[key].start_mark, members[key].end_mark))
            text = _spelled(value, quote=file.line(entry.line)[start], in_braces=True)
            file.splice(entry.line, Splice(start, end, " " * (start == end) + text))
    if added:
        end = entry.value_start + (node.value[-1][1].end_mark.index if members else node.start_mark.index + len("{"))
        file.splice(entry.line, Splice(end, end, ", " * bool(members) + ", ".join(added)))


def _parse(text: str) -> yaml.Node | None:
    """A value that is quoted or in brackets, if it is valid YAML."""
    if text.lstrip().startswith(("'", '"', "{", "[")):
        with suppress(yaml.YAMLError, RecursionError):
            node: yaml.Node | None = yaml.compose(text.replace("\t", " "), yaml.BaseLoader)
            return None if getattr(node, "flow_style", True) is False else node
    return None


def _span(node: yaml.Node | None) -> tuple[int, int] | None:
    return (node.start_mark.index, node.end_mark.index) if node else None


def _new_lines(values: dict[str, Any], margin: str) -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield f"{margin}{_spelled(key)}:"
            yield from _new_lines(value, margin + INDENT)
        else:
            yield f"{margin}{_spelled(key)}: {_spelled(value)}"


def _spelled(value: Any, quote: str = "", *, in_braces: bool = False) -> str:
    """A value on one line. Text is plain, or has the given quote, wherever YAML then reads it back the same."""
    as_json = UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))
    if not isinstance(value, str) or quote == '"' or not value:
        return as_json
    text = "'" + value.replace("'", "''") + "'" if quote == "'" else value
    with suppress(yaml.YAMLError, RecursionError):
        read = yaml.load(f"{{key: {text} }}" if in_braces else f"key: {text}", yaml.BaseLoader)
        if read == {"key": value} and len(text.splitlines()) == 1:
            return text
    return as_json
