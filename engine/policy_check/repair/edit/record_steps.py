"""The steps that edit a JSON Lines file. They splice bytes, and all of a repair's steps share one rewrite."""

from __future__ import annotations

import codecs
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import BinaryIO

from policy_check.repair.edit.json_edit import Keys, set_value, unset_key
from policy_check.repair.edit.json_layout import JsonNode, members, parse
from policy_check.repair.edit.record_rewrite import LineEdit, rewrite_frames, rewrite_plain
from policy_check.repair.edit.step import Step, with_shifted_indexes
from policy_check.repair.errors import RepairError
from policy_check.snapshot.records.frames import GZIP_MAGIC, is_compressed, read_at
from policy_check.snapshot.records.lines import LineReader
from policy_check.tree.overlay import Overlay

MARK = "\ufeff"


def _after_mark(edit: Callable[[str, Step], str]) -> Callable[[str, Step], str]:
    """The edit, made to leave a byte order mark where it is."""
    return lambda text, step: MARK * text.startswith(MARK) + edit(text.removeprefix(MARK), step)


def _wrap(text: str, step: Step) -> str:
    _, start, end = _node_at(text, step.key_path())
    wrapped: str = text[:start] + step.arguments["before"] + text[start:end] + step.arguments["after"] + text[end:]
    parse(wrapped)  # Raises unless it is still JSON.
    return wrapped


_LINE_STEPS: dict[str, Callable[[str, Step], str | None]] = {
    "set_in_line": _after_mark(lambda text, step: set_value(text, step.key_path(), step.arguments["value"])),
    "unset_in_line": _after_mark(lambda text, step: unset_key(text, step.key_path())),
    "wrap_in_line": _after_mark(_wrap),
    "strip_from_line": lambda text, step: text.removeprefix(step.arguments["prefix"]),
    "drop_line": lambda text, step: None,
}
RECORD_STEPS = frozenset([*_LINE_STEPS, "move_line", "reframe"])


def edit_records(tree: Overlay, path: str, steps: Sequence[Step]) -> None:
    """Line numbers and indexes are those from before the first step. An edit that is given twice is made once."""
    by_line: dict[int, list[Step]] = defaultdict(list)
    arrivals: dict[int, list[str | int]] = defaultdict(list)
    destinations: dict[int, int] = {}
    for step in steps:
        if step.name == "insert":
            arrivals[step.line_number("before_line")] += step.new_lines()
        elif step.name == "move_line":
            before = step.line_number("before_line")
            arrivals[before] += [number for number in step.line_numbers() if number not in destinations]
            if twice := [number for number in step.line_numbers() if destinations.setdefault(number, before) != before]:
                raise RepairError(f"line {twice[0]} is moved to two places")
        elif step.name in _LINE_STEPS:
            for number in step.line_numbers():
                if step not in by_line[number]:
                    by_line[number].append(step)
    edits: dict[int, LineEdit] = {number: partial(_edit_line, number, own) for number, own in by_line.items()}

    with tree.writer(path) as target, tree.open(path) as source:
        moved = _read_lines(path, source, {number: edits.get(number, bytes) for number in destinations})
        edits |= dict.fromkeys(destinations, lambda _: None)
        end = _line_end(path, source) if arrivals else b""
        added = {}
        for before, arriving in arrivals.items():
            lines = (moved[each] if isinstance(each, int) else each.encode() for each in arriving)
            added[before] = b"".join(line.removesuffix(end[:-1]) + end for line in lines if line is not None)
        _rewrite(path, source, target, edits, added, reframe=any(step.name == "reframe" for step in steps))


def _line_end(path: str, source: BinaryIO) -> bytes:
    """That of the first line."""
    batches = LineReader(path, is_compressed(path, source)).complete_lines(source)
    return b"\r\n" if next(chain.from_iterable(batches), b"").endswith(b"\r\n") else b"\n"


def _read_lines(path: str, source: BinaryIO, edits: dict[int, LineEdit]) -> dict[int, bytes | None]:
    """The lines that have these edits, as edited."""
    found = {}

    def take(number: int, line: bytes) -> None:
        found[number] = edits[number](line.removeprefix(codecs.BOM_UTF8) if number == 1 else line)

    if edits:
        with open(os.devnull, "wb") as nowhere:
            _rewrite(path, source, nowhere, {number: partial(take, number) for number in edits}, {}, reframe=False)
    return found


def _rewrite(
    path: str, source: BinaryIO, target: BinaryIO, edits: dict[int, LineEdit], added: dict[int, bytes], *, reframe: bool
) -> None:
    if is_compressed(path, source):
        rewrite_frames(source, target, edits, added, reframe=reframe)
    elif read_at(source, 0, len(GZIP_MAGIC)) in (GZIP_MAGIC, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise RepairError("a log can be edited only if it is UTF-8, plain or in zstd")
    else:
        rewrite_plain(source, target, edits, added)


def _edit_line(number: int, steps: Sequence[Step], line: bytes) -> bytes | None:
    # Bytes that are not UTF-8 come back as they were.
    text = line.decode(errors="surrogateescape")
    try:
        for step in with_shifted_indexes(steps):
            edited = _LINE_STEPS[step.name](text, step)
            if edited is None:
                return None
            if "\n" in edited:
                raise RepairError(f"`{step.name}` would break it in two")
            text = edited
    except RepairError as error:
        raise RepairError(f"line {number}: {error}") from None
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
