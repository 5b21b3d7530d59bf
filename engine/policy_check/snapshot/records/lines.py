"""Cuts a file, plain or in zstd frames, into lines, and notes what is wrong with its frames."""

import codecs
import os
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO, TypedDict

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.snapshot.decoding import detect_encoding
from policy_check.snapshot.records.frames import (
    GZIP_MAGIC,
    PIECE_SIZE,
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

    Unless it is `strict`, it drops a byte order mark, gives UTF-16 as UTF-8, and gives a last line that lacks only
    its newline.
    """

    def __init__(self, name: str, compressed: bool, strict: bool = True) -> None:
        self.strict = strict
        self.encoding = "utf-8"
        self.blank_lines = 0
        """Counted only if it is not strict."""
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
        self._half_character = b""
        self._owes_newline = self._is_measured = False

    def complete_lines(self, file: BinaryIO) -> Iterator[list[bytes]]:
        """The lines that have been completed since the last call."""
        if self.fault:
            return
        size = file.seek(0, os.SEEK_END)
        if size > limits.MAX_STREAM_BYTES:
            raise self._too_much_text(limits.MAX_STREAM_BYTES)
        yield from self._framed_lines(file, size) if self.compressed else self._plain_lines(file, size)
        unread = size - self.offset
        self.torn = Torn(offset=self.offset, size=unread, line=self.lines + 1) if unread and not self.fault else None

    def recovered_lines(self, file: BinaryIO) -> Iterator[list[bytes]]:
        """The whole lines of a torn frame. Nothing can be read after these."""
        if self.compressed and self.torn:
            with suppress(FrameError):
                yield from map(self._split, Inflater().frame(file, self.offset, self.offset + self.torn["size"]))

    def torn_text(self, file: BinaryIO) -> str | None:
        """The text after the last newline, once everything has been read."""
        if self.torn and not self.compressed:
            return read_at(file, self.offset, self.torn["size"]).decode(self.encoding, "replace")
        return self._unfinished.decode(errors="replace") if self.torn or self._unfinished else None

    def _plain_lines(self, file: BinaryIO, size: int) -> Iterator[list[bytes]]:
        if not self.strict and not self.offset and read_at(file, 0, len(GZIP_MAGIC)) == GZIP_MAGIC:
            self.fault = Fault(kind="magic", message="it is gzip, and only zstd is unpacked", offset=0, line=1)
            return
        for piece in pieces(file, self.offset, size):
            self.offset += len(piece)
            yield self._split(piece)
        if self._unfinished and not self.strict and not self._half_character and _is_whole(bytes(self._unfinished)):
            yield self._last_line()
        elif not self.strict and not self.lines and b"}\r{" in self._unfinished:
            self.fault = Fault(kind="magic", message="its lines end in CR, and must end in LF", offset=0, line=1)
        # A writer that resumes may cut an unfinished line off, so it is read afresh next time.
        unfinished = self._unfinished if self.encoding == "utf-8" else self._unfinished.decode().encode(self.encoding)
        self.offset -= len(unfinished) + len(self._half_character)
        self._unfinished, self._half_character = bytearray(), b""

    def _framed_lines(self, file: BinaryIO, size: int) -> Iterator[list[bytes]]:
        inflater, careful_until = Inflater(), 1
        while self.offset < size:
            if self.offset >= careful_until:
                window = read_at(file, self.offset, min(_WINDOW_SIZE, size - self.offset))
                count, length = leading_frames(window)
                if count and (text := inflater.run_of_frames(window[:length])) is not None:
                    yield self._split(text)
                    self._pass_frames(count, self.offset + length)
                    continue
                careful_until = self.offset + length

            # The first frame, a large one and any near a fault are read one by one.
            line = self.lines + 1
            try:
                end = frame_end(file, self.offset, size)
                if end is None:
                    return
                for piece in inflater.frame(file, self.offset, end):
                    self._refuse_a_bomb(file, size, self._text_size + len(piece))
                    yield self._split(piece)
            except FrameError as error:
                cause = cause_of(error, file, self.offset, size)
                self.fault = Fault(kind=cause.kind, message=str(cause), offset=self.offset, line=line)
                return
            if not self.frames:
                self.first_frame_is_line = self.lines == 1 and not self._unfinished
            self._pass_frames(1, end)
        if self._unfinished and not self.strict:
            yield self._last_line()

    def _refuse_a_bomb(self, file: BinaryIO, size: int, unpacked: int) -> None:
        """At the first sign of a great expansion, measures the whole text. That is far quicker than reading it."""
        if self._is_measured or unpacked < max(PIECE_SIZE, self.offset * limits.MAX_STREAM_EXPANSION):
            return
        self._is_measured = True
        most = min(max(size * limits.MAX_STREAM_EXPANSION, limits.MAX_EXPANDED_BYTES), limits.MAX_STREAM_BYTES)
        if Inflater().unpacks_to_more(file, size, most):
            raise self._too_much_text(most)

    def _too_much_text(self, most: int) -> LimitError:
        return LimitError(f"{self.name} holds more than {most >> 30} GiB of text")

    def _last_line(self) -> list[bytes]:
        """Gives the unfinished line now. If its newline is written later, that starts no further line."""
        lines = self._split_utf8(b"\n")
        self.ends_in_newline, self._owes_newline = False, True
        return lines

    def _pass_frames(self, frames: int, end: int) -> None:
        self.frames += frames
        self.offset = end
        self.ends_in_newline = not self._unfinished

    def _split(self, text: bytes) -> list[bytes]:
        return self._split_utf8(text if self.strict else self._as_plain_utf8(text))

    def _as_plain_utf8(self, text: bytes) -> bytes:
        if not self._text_size:
            self.encoding, mark = detect_encoding(text)
            text = text[len(mark) :]
        if self.encoding != "utf-8":
            decoder = codecs.getincrementaldecoder(self.encoding)("replace")
            text = decoder.decode(self._half_character + text).encode()
            self._half_character = decoder.getstate()[0]
        if self._owes_newline and (text := text.removeprefix(b"\r")):
            text, self.ends_in_newline, self._owes_newline = text.removeprefix(b"\n"), True, False
        return text

    def _split_utf8(self, text: bytes) -> list[bytes]:
        self._text_size += len(text)
        if self._text_size > limits.MAX_STREAM_BYTES:
            raise self._too_much_text(limits.MAX_STREAM_BYTES)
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
        if not self.strict:
            self.blank_lines += sum(map(bytes.isspace, lines))
        return lines


def _is_whole(line: bytes) -> bool:
    from policy_check.snapshot.records.javascript_json import joined_records, parse

    return line.isspace() or parse(line)[1] is None or bool(joined_records(line))
