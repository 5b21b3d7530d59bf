"""Cuts a file, plain or in zstd frames, into lines, and notes what is wrong with its frames."""

import os
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO, TypedDict

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.snapshot.records.frames import (
    FaultKind,
    FrameError,
    Inflater,
    cause_of,
    frame_end,
    leading_frames,
    pieces,
    read_at,
)

_WINDOW_SIZE = 1 << 15


class Torn(TypedDict):
    offset: int
    size: int
    line: int


class Fault(TypedDict):
    kind: FaultKind
    message: str
    offset: int
    line: int


class LineReader:
    """Gives a file's lines in batches, each with its newline.

    It stops after the last complete frame, or a plain file's last newline, and can go on from there once the file
    has grown. Its attributes describe what has been read so far.
    """

    def __init__(self, name: str, compressed: bool) -> None:
        self.name = name
        self.compressed = compressed
        self.offset = 0
        self.lines = 0
        self.frames = 0
        self.first_frame_is_line = True
        self.ends_in_newline = True
        self.torn: Torn | None = None
        self.fault: Fault | None = None
        self._text_size = 0
        self._unfinished = bytearray()

    def complete_lines(self, file: BinaryIO) -> Iterator[list[bytes]]:
        """The lines that have been completed since the last call."""
        if self.fault:
            return
        size = file.seek(0, os.SEEK_END)
        yield from self._framed_lines(file, size) if self.compressed else self._plain_lines(file, size)
        unread = size - self.offset
        self.torn = Torn(offset=self.offset, size=unread, line=self.lines + 1) if unread and not self.fault else None

    def recovered_lines(self, file: BinaryIO) -> Iterator[list[bytes]]:
        """The whole lines of a torn frame. Nothing can be read after these."""
        if self.compressed and self.torn:
            with suppress(FrameError):
                yield from map(self._split, Inflater().frame(file, self.offset, self.offset + self.torn["size"]))

    def _plain_lines(self, file: BinaryIO, size: int) -> Iterator[list[bytes]]:
        for piece in pieces(file, self.offset, size):
            self.offset += len(piece)
            yield self._split(piece)
        # A writer that resumes may cut an unfinished line off, so it is read afresh next time.
        self.offset -= len(self._unfinished)
        self._unfinished.clear()

    def _framed_lines(self, file: BinaryIO, size: int) -> Iterator[list[bytes]]:
        inflater, careful_until = Inflater(), 1
        while self.offset < size:
            if self.offset >= careful_until:
                window = read_at(file, self.offset, min(_WINDOW_SIZE, size - self.offset))
                count, length = leading_frames(window)
                if count and (text := inflater.run_of_frames(window[:length])) is not None:
                    yield self._split(text)
                    self._passed(count, self.offset + length)
                    continue
                careful_until = self.offset + length

            # The first frame, a large one and any near a fault are read one by one.
            line = self.lines + 1
            try:
                end = frame_end(file, self.offset, size)
                if end is None:
                    return
                yield from map(self._split, inflater.frame(file, self.offset, end))
            except FrameError as error:
                cause = cause_of(error, file, self.offset, size)
                self.fault = Fault(kind=cause.kind, message=str(cause), offset=self.offset, line=line)
                return
            if not self.frames:
                self.first_frame_is_line = self.lines == 1 and not self._unfinished
            self._passed(1, end)

    def _passed(self, frames: int, end: int) -> None:
        self.frames += frames
        self.offset = end
        self.ends_in_newline = not self._unfinished

    def _split(self, text: bytes) -> list[bytes]:
        self._text_size += len(text)
        if self._text_size > limits.MAX_STREAM_BYTES:
            raise LimitError(f"{self.name} holds more than {limits.MAX_STREAM_BYTES >> 30} GiB of text")
        # Several times quicker than `split`, which looks at one byte at a time.
        lines = BytesIO(text).readlines()
        rest = b"" if text.endswith(b"\n") or not lines else lines.pop()
        if self._unfinished:
            self._unfinished += lines[0] if lines else rest
            if len(self._unfinished) > limits.MAX_LINE_BYTES + bool(lines):
                # The error outlives the pass, and holds on to this reader.
                self._unfinished.clear()
                raise LimitError(f"{self.name}: line {self.lines + 1} is longer than {limits.MAX_LINE_BYTES >> 20} MiB")
            if not lines:
                return []
            lines[0] = bytes(self._unfinished)
        self._unfinished = bytearray(rest)
        self.lines += len(lines)
        return lines
