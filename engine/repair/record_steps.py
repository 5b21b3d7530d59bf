"""The steps that edit a JSON Lines file. They splice bytes, and all of a repair's steps share one rewrite."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from policy_check.engine.repair.errors import RepairError
from policy_check.engine.repair.json_edit import Keys, set_value, unset_key
from policy_check.engine.repair.json_layout import Node, members, parse
from policy_check.engine.repair.record_rewrite import rewrite_frames, rewrite_plain
from policy_check.engine.repair.step import Step
from policy_check.engine.snapshot.overlay import Overlay
from policy_check.engine.snapshot.records.frames import is_compressed

Arguments = Mapping[str, Any]


def _wrap(text: str, arguments: Arguments) -> str:
    _, start, end = _node_at(text, _keys(arguments))
    wrapped: str = text[:start] + arguments["before"] + text[start:end] + arguments["after"] + text[end:]
    parse(wrapped)
    return wrapped


_LINE_STEPS: dict[str, Callable[[str, Arguments], str | None]] = {
    "set_in_line": lambda text, arguments: set_value(text, _keys(arguments), arguments["value"]),
    "unset_in_line": lambda text, arguments: unset_key(text, _keys(arguments)),
    "wrap_in_line": _wrap,
    "strip_from_line": lambda text, arguments: text.removeprefix(arguments["prefix"]),
    "drop_line": lambda text, arguments: None,
}
RECORD_STEPS = frozenset([*_LINE_STEPS, "reframe"])


def edit_records(tree: Overlay, path: str, steps: Sequence[Step]) -> None:
    """Line numbers are those from before the first step. A step that is given twice is made once."""
    by_line: dict[int, list[Step]] = defaultdict(list)
    for step in steps:
        if step.name in _LINE_STEPS and step not in (known := by_line[_line(step.arguments)]):
            known.append(step)
    edits = {number: partial(_edit_line, number, line_steps) for number, line_steps in by_line.items()}

    with tree.writer(path) as target, tree.open(path) as source:
        if is_compressed(path, source):
            rewrite_frames(source, target, edits, reframe=any(step.name == "reframe" for step in steps))
        else:
            rewrite_plain(source, target, edits)


def _edit_line(number: int, steps: Sequence[Step], line: bytes) -> bytes | None:
    # Bytes that are not UTF-8 come back as they were.
    text = line.decode(errors="surrogateescape")
    for step in steps:
        try:
            edited = _LINE_STEPS[step.name](text, step.arguments)
        except RepairError as error:
            raise RepairError(f"line {number}: {error}") from None
        if edited is None:
            return None
        if "\n" in edited:
            raise RepairError(f"line {number}: `{step.name}` would break it in two")
        text = edited
    return text.encode(errors="surrogateescape")


def _line(arguments: Arguments) -> int:
    number = arguments["line"]
    if type(number) is not int or number < 1:
        raise RepairError(f"`line` is {number!r}, not a line's number")
    return number


def _keys(arguments: Arguments) -> Keys:
    keys = arguments["keys"]
    if not isinstance(keys, list):
        raise RepairError("`keys` is not a list")
    return keys


def _node_at(text: str, keys: Keys) -> Node:
    node = parse(text)
    for key in keys:
        inside = members(text, node) if isinstance(node.value, dict | list) else []
        by_key = {index if member.key is None else member.key: member.node for index, member in enumerate(inside)}
        if not isinstance(key, str | int) or key not in by_key:
            raise RepairError(f"there is no value at {list(keys)}")
        node = by_key[key]
    return node
