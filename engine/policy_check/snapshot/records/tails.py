"""Reading the end of a log without reading what comes before it."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import BinaryIO, NamedTuple

from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.snapshot.decoding import detect_encoding
from policy_check.snapshot.records.document import Records
from policy_check.snapshot.records.frames import MAGIC, PIECE_SIZE, FrameError, frame_end, read_at

FIRST_TAIL_BYTES = 1 << 15
TAIL_GROWTH = 8
SMALLEST_GAP_KEPT = 1 << 18
_LANDMARK_BYTES = 4096
_BATCHES_READ_AGAIN = 3
"""A search resumes this far back, since it drops its first line, and a batch's offset may be that of its end."""


class _Gap(NamedTuple):
    """A stretch of a log in which no line holds a wanted text. It has no text of the log, so it can be cached."""

    start: int
    end: int
    landmark: bytes
    """A digest of the file's identity and of the bytes before `end`. If it still fits, the log has only grown."""


class Tails:
    """Longer and longer tails of an open log, each as batches of those whole lines that hold one of the `texts`.

    A text that is rare, or absent, takes the whole log to find. With `remember`, the next search skips the gap.
    """

    def __init__(self, log: Records, file: BinaryIO, texts: Sequence[str], *, header: bool, remember: bool) -> None:
        self._log, self._file, self._header = log, file, header
        self._texts = [text.encode() for text in texts]
        self._size, _, _, self._inode = log.stamp()
        self._entry = cache_entry("gaps", (log.absolute_path, self._texts)) if remember and texts else None
        gap: _Gap | None = read_entry(self._entry) if self._entry else None
        self._gap = gap if gap and gap.landmark == self._landmark(gap.end) else _Gap(0, 0, b"")
        self._last_hit = self._resumable_at = 0
        self.faults: set[str] = set()
        """The kinds of fault at which a tail has ended."""

    def __iter__(self) -> Iterator[Iterator[list[bytes]]]:
        is_utf8 = detect_encoding(read_at(self._file, 0, len(MAGIC)))[0] == "utf-8"
        length = FIRST_TAIL_BYTES
        while is_utf8 and length < self._size // 2:
            yield self._tail(self._size - length)
            length *= TAIL_GROWTH
        yield self._tail(0)

    def save_gap(self) -> None:
        """Call this once a tail has been read to its end."""
        start, end = self._last_hit, self._resumable_at
        if self._entry and end - max(start, self._gap.end) > SMALLEST_GAP_KEPT:
            write_entry(self._entry, _Gap(start, end, self._landmark(end)))

    def _tail(self, start: int) -> Iterator[list[bytes]]:
        self._last_hit = self._gap.start if self._gap.start < start < self._gap.end else start
        if start <= self._gap.start < self._gap.end:
            yield from self._wanted_lines(start, self._gap.start)
        yield from self._wanted_lines(max(start, self._gap.end), self._size)

    def _wanted_lines(self, start: int, stop: int) -> Iterator[list[bytes]]:
        """Reads from `start` to somewhat beyond `stop`."""
        reader = self._log.new_reader()
        reader.offset = self._next_frame(start) if start and reader.compressed else start
        offsets = deque([reader.offset], maxlen=_BATCHES_READ_AGAIN)
        # A tail may begin in the middle of a line.
        skipped = int(bool(start) or self._header)
        for lines in filter(None, chain(reader.complete_lines(self._file), reader.recovered_lines(self._file))):
            wanted, skipped = self._holding_a_text(lines[skipped:]), 0
            if wanted:
                self._last_hit = reader.offset
                yield wanted
            offsets.append(reader.offset)
            self._resumable_at = offsets[0]
            if reader.offset > stop:
                return
        if reader.fault or reader.torn:
            self.faults.add("frame" if reader.fault else "torn")

    def _holding_a_text(self, lines: list[bytes]) -> list[bytes]:
        if not self._texts:
            return lines
        joined = b"".join(lines)
        present = [text for text in self._texts if text in joined]
        return [line for line in lines if any(text in line for text in present)] if present else []

    def _next_frame(self, start: int) -> int:
        """Compressed data can hold the magic number too, so it counts only if another frame, or the end, follows."""
        while start < self._size:
            found = read_at(self._file, start, PIECE_SIZE + len(MAGIC)).find(MAGIC)
            start += PIECE_SIZE if found < 0 else found
            if found >= 0:
                with suppress(FrameError):
                    end = frame_end(self._file, start, self._size)
                    if end and MAGIC.startswith(read_at(self._file, end, len(MAGIC))):
                        return start
                start += 1
        return self._size

    def _landmark(self, end: int) -> bytes:
        size = min(end, _LANDMARK_BYTES)
        return hashlib.sha256(b"%d " % self._inode + read_at(self._file, end - size, size)).digest()
