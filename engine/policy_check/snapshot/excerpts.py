"""The lines around a place in a file, to show beside a finding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import cast

from policy_check.base.errors import PolicyCheckError
from policy_check.snapshot.records.document import Records
from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree.protocol import Tree

CONTEXT_LINES = 2
MAX_LINE_LENGTH = 300
RECORD_SUFFIXES = (".jsonl", ".zstd", ".zst")

Position = tuple[str, int]
"""A path and the number of a line."""
Excerpt = dict[int, str]
"""Lines by their numbers."""


def excerpts(tree: Tree, target: str, positions: Iterable[Position]) -> dict[Position, Excerpt]:
    """The excerpt of each position that exists. Nothing outside the target is read, even through a link."""
    snapshot = Snapshot(tree, target)
    numbers_by_path = defaultdict(list)
    for path, number in positions:
        numbers_by_path[path].append(number)
    found: dict[Position, Excerpt] = {}
    for path, numbers in numbers_by_path.items():
        lines = _read(snapshot, path, {near for number in numbers for near in _around(number)})
        found |= {(path, at): {n: lines[n] for n in _around(at) if n in lines} for at in numbers if at in lines}
    return found


def _read(snapshot: Snapshot, path: str, wanted: set[int]) -> Excerpt:
    try:
        lines = zip(range(1, max(wanted) + 1), _lines(snapshot, path), strict=False)
        return {number: _shortened(line) for number, line in lines if number in wanted}
    except PolicyCheckError:
        return {}


def _around(number: int) -> range:
    return range(number - CONTEXT_LINES, number + CONTEXT_LINES + 1)


def _lines(snapshot: Snapshot, path: str) -> Iterator[str | bytes]:
    """The lines as a source of that kind would count them. A log is never held whole."""
    if not path.endswith(RECORD_SUFFIXES):
        yield from (line["text"] for line in snapshot.document("text", path)["lines"])
        return
    log = cast(Records, snapshot.document("records", path))
    with log.reading() as file:
        reader = log.new_reader()
        yield from chain.from_iterable(chain(reader.complete_lines(file), reader.recovered_lines(file)))


def _shortened(line: str | bytes) -> str:
    text = line if isinstance(line, str) else line.decode(errors="replace").removesuffix("\n").removesuffix("\r")
    return text if len(text) <= MAX_LINE_LENGTH else f"{text[:MAX_LINE_LENGTH]}…"
