"""The steps that edit a JSON Lines file. They splice bytes, and all of a repair's steps share one rewrite."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from policy_check.repair.edit.json_edit import Keys, set_value, unset_key
from policy_check.repair.edit.json_layout import JsonNode, members, parse
from policy_check.repair.edit.record_rewrite import rewrite_frames, rewrite_plain
from policy_check.repair.edit.step import Step
from policy_check.repair.errors import RepairError
from policy_check.snapshot.records.frames import is_compressed
from policy_check.tree.overlay import Overlay


def _wrap(text: str, step: Step) -> str:
    _, start, end = _node_at(text, step.key_path())
    wrapped: str = text[:start] + step.arguments["before"] + text[start:end] + step.arguments["after"] + text[end:]
    parse(wrapped)  # Raises unless it is still JSON.
    return wrapped


_LINE_STEPS: dict[str, Callable[[str, Step], str | None]] = {
    "set_in_line": lambda text, step: set_value(text, step.key_path(), step.arguments["value"]),
    "unset_in_line": lambda text, step: unset_key(text, step.key_path()),
    "wrap_in_line": _wrap,
    "strip_from_line": lambda text, step: text.removeprefix(step.arguments["prefix"]),
    "drop_line": lambda text, step: None,
}
RECORD_STEPS = frozenset([*_LINE_STEPS, "reframe"])


def edit_records(tree: Overlay, path: str, steps: Sequence[Step]) -> None:
    """Line numbers are those from before the first step. A step that is given twice is made once."""
    by_line: dict[int, list[Step]] = defaultdict(list)
    for step in steps:
        if step.name in _LINE_STEPS and step not in (known := by_line[step.line_number()]):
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
            edited = _LINE_STEPS[step.name](text, step)
        except RepairError as error:
            raise RepairError(f"line {number}: {error}") from None
        if edited is None:
            return None
        if "\n" in edited:
            raise RepairError(f"line {number}: `{step.name}` would break it in two")
        text = edited
    return text.encode(errors="surrogateescape")


def _node_at(text: str, keys: Keys) -> JsonNode:
    node = parse(text)
    for key in keys:
        inside = members(text, node) if isinstance(node.value, dict | list) else []
        by_key = {index if member.key is None else member.key: member.node for index, member in enumerate(inside)}
        if key not in by_key:
            raise RepairError(f"there is no value at {list(keys)}")
        node = by_key[key]
    return node
