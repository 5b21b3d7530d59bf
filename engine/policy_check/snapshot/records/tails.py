"""Reading the end of a log without reading what comes before it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

from policy_check.snapshot.records.frames import MAGIC, PIECE_SIZE, FrameError, frame_end, read_at
from policy_check.snapshot.records.lines import LineReader

FIRST_TAIL_BYTES = 1 << 15
TAIL_GROWTH = 8


def tail_starts(size: int) -> Iterator[int]:
    """The offsets of longer and longer tails. The last is the whole file."""
    length = FIRST_TAIL_BYTES
    while length < size // 2:
        yield size - length
        length *= TAIL_GROWTH
    yield 0


def lines_from(reader: LineReader, file: BinaryIO, start: int, size: int, *, header: bool) -> Iterable[list[bytes]]:
    """The whole lines after an offset, in batches, without the header. `reader` must be new."""
    reader.offset = _next_frame(file, start, size) if start and reader.compressed else start
    batches = filter(None, chain(reader.complete_lines(file), reader.recovered_lines(file)))
    # A tail may begin in the middle of a line.
    return chain([next(batches, [])[1:]], batches) if start or header else batches


def _next_frame(file: BinaryIO, start: int, size: int) -> int:
    """Compressed data can hold the magic number too, so it counts only if another frame, or the end, follows."""
    while start < size:
        found = read_at(file, start, PIECE_SIZE + len(MAGIC)).find(MAGIC)
        start += PIECE_SIZE if found < 0 else found
        if found >= 0:
            with suppress(FrameError):
                if (end := frame_end(file, start, size)) and MAGIC.startswith(read_at(file, end, len(MAGIC))):
                    return start
            start += 1
    return size
