"""The lines around a place in a file, to show beside a finding."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import cast

from policy_check.engine.errors import PolicyCheckError
from policy_check.engine.snapshot.disk import DiskTree
from policy_check.engine.snapshot.records.document import Records
from policy_check.engine.snapshot.snapshot import Snapshot

CONTEXT_LINES = 2
MAX_LINE_LENGTH = 300
RECORD_SUFFIXES = (".jsonl", ".zstd", ".zst")

Excerpt = dict[int, str]
"""Lines by their numbers."""


def excerpts(target: str, path: str, numbers: Collection[int]) -> dict[int, Excerpt]:
    """For each of these lines that the file has. Nothing outside the target is read, even through a link."""
    wanted = {near for number in numbers for near in _around(number)}
    found: Excerpt = {}
    with suppress(PolicyCheckError):
        lines = islice(_lines(Snapshot(DiskTree(), target), path), max([0, *wanted]))
        found = {number: _shortened(text) for number, text in enumerate(lines, 1) if number in wanted}
    return {at: {near: found[near] for near in _around(at) if near in found} for at in numbers if at in found}


def _around(number: int) -> range:
    return range(number - CONTEXT_LINES, number + CONTEXT_LINES + 1)


def _lines(snapshot: Snapshot, path: str) -> Iterator[str | bytes]:
    """Numbered as a source numbers them. A log is never held whole."""
    if not path.endswith(RECORD_SUFFIXES):
        yield from (line["text"] for line in snapshot.document("text", path)["lines"])
        return
    log = cast(Records, snapshot.document("records", path))
    with log.reading() as file:
        reader = log.new_reader()
        yield from chain.from_iterable(chain(reader.complete_lines(file), reader.recovered_lines(file)))


def _shortened(line: str | bytes) -> str:
    text = line if isinstance(line, str) else line.decode(errors="replace").removesuffix("\r")
    return text if len(text) <= MAX_LINE_LENGTH else f"{text[:MAX_LINE_LENGTH]}…"
