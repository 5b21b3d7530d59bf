"""Finds zstd frames by walking their headers (RFC 8878), and decompresses them piece by piece.

Searching for the magic number would be quicker to write, but compressed data can hold it too.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, Literal, cast

MAGIC = b"\x28\xb5\x2f\xfd"
GZIP_MAGIC = b"\x1f\x8b"
PIECE_SIZE = 1 << 19
_FIRST_PIECE_SIZE = 1 << 13
"""Small, since many a reader wants only the first line."""

# Each read allocates all that it asks for, and a larger buffer would be fetched from the system every time.
_RUN_PART_SIZE = 1 << 16
_MOST_RUN_PARTS = 32

_BLOCK_HEADER_SIZE = 3
_CHECKSUM_SIZE = 4
_HAS_CHECKSUM = 0x04
_RESERVED_BITS = 0x18
_SINGLE_SEGMENT = 0x20
_LAST_BLOCK = 0b001
_BLOCK_TYPE = 0b110
_REPEATED_BYTE = 0b010
_RESERVED_TYPE = 0b110

FaultKind = Literal["padding", "magic", "header", "content"]


class FrameError(Exception):
    """A frame is damaged. One that is merely unfinished is torn, and is no error."""

    def __init__(self, kind: FaultKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def _header_size(descriptor: int) -> int:
    single_segment = bool(descriptor & _SINGLE_SEGMENT)
    window_size = 0 if single_segment else 1
    dictionary_id_size = (0, 1, 2, 4)[descriptor & 0b11]
    content_size_size = (int(single_segment), 2, 4, 8)[descriptor >> 6]
    return len(MAGIC) + 1 + window_size + dictionary_id_size + content_size_size


_HEADER_SIZES = [_header_size(descriptor) for descriptor in range(256)]


def is_compressed(name: str, file: BinaryIO) -> bool:
    """A known suffix decides, so that plain text under a zstd name is a fault. Otherwise the first bytes do."""
    if name.endswith((".zstd", ".zst", ".jsonl")):
        return not name.endswith(".jsonl")
    return read_at(file, 0, len(MAGIC)) == MAGIC


def frame_end(file: BinaryIO, start: int, file_size: int) -> int | None:
    """Where the frame at `start` ends, or None if the file ends first."""
    opening = read_at(file, start, min(len(MAGIC) + 1, file_size - start))
    if len(opening) >= len(MAGIC) and not opening.startswith(MAGIC):
        if all(not piece.strip(b"\0") for piece in pieces(file, start, file_size)):
            raise FrameError("padding", f"the last {file_size - start} bytes are zeros, not a frame")
        raise FrameError("magic", f"no frame starts at byte {start}")
    if len(opening) <= len(MAGIC):
        return None
    descriptor = opening[-1]
    if descriptor & _RESERVED_BITS:
        raise FrameError("header", f"the frame at byte {start} has a reserved bit set")

    position = start + _HEADER_SIZES[descriptor]
    while position + _BLOCK_HEADER_SIZE <= file_size:
        block = int.from_bytes(read_at(file, position, _BLOCK_HEADER_SIZE), "little")
        if block & _BLOCK_TYPE == _RESERVED_TYPE:
            raise FrameError("header", f"the frame at byte {start} has a block of the reserved type")
        position += _BLOCK_HEADER_SIZE + (1 if block & _BLOCK_TYPE == _REPEATED_BYTE else block >> 3)
        if block & _LAST_BLOCK:
            position += _CHECKSUM_SIZE if descriptor & _HAS_CHECKSUM else 0
            return position if position <= file_size else None
    return None


def cause_of(error: FrameError, file: BinaryIO, start: int, file_size: int) -> FrameError:
    """The error, or a more exact one if the frame was cut short and more frames were appended to it."""
    if error.kind == "content" and (end := frame_end(file, start, file_size)):
        following = read_at(file, end, min(len(MAGIC), file_size - end))
        if len(following) == len(MAGIC) and following != MAGIC:
            return FrameError("magic", f"the frame at byte {start} is cut short, and more was written after it")
    return error


def leading_frames(data: bytes) -> tuple[int, int]:
    """The number of complete frames with which `data` starts, and their size.

    This is `frame_end` made cheap for a run of tiny frames. It stops at anything unusual, without saying why.
    """
    count = end = 0
    try:
        while data.startswith(MAGIC, end) and not (descriptor := data[end + 4]) & _RESERVED_BITS:
            position = end + _HEADER_SIZES[descriptor]
            block = 0
            while not block & _LAST_BLOCK:
                block = data[position] | data[position + 1] << 8 | data[position + 2] << 16
                if block & _BLOCK_TYPE == _RESERVED_TYPE:
                    return count, end
                position += _BLOCK_HEADER_SIZE + (1 if block & _BLOCK_TYPE == _REPEATED_BYTE else block >> 3)
            if descriptor & _HAS_CHECKSUM:
                position += _CHECKSUM_SIZE
            if position > len(data):
                break
            count, end = count + 1, position
    except IndexError:
        pass
    return count, end


class Inflater:
    """Decompresses one stretch of a file at a time. Making zstd's context costs more than a small frame does."""

    def __init__(self) -> None:
        # Most logs are not compressed, and a hook reads one after every tool call.
        import zstandard

        self._context, self._error = zstandard.ZstdDecompressor(), zstandard.ZstdError

    def frame(self, file: BinaryIO, start: int, end: int) -> Iterator[bytes]:
        """The text of one frame, or as much of a torn one as is there. A small frame is verified before it is given."""
        reader = self._context.stream_reader(cast(BinaryIO, _Stretch(file, start, end)))
        try:
            piece = reader.read(PIECE_SIZE)
            while piece:
                following = reader.read(PIECE_SIZE)
                yield piece
                piece = following
        except self._error as error:
            cause = str(error).rpartition(": ")[2].lower()
            raise FrameError("content", f"the frame at byte {start} is damaged: {cause}") from None

    def unpacks_to_more(self, file: BinaryIO, file_size: int, most: int) -> bool:
        """Whether the frames, as far as they are sound, hold more than this many bytes."""
        reader = self._context.stream_reader(cast(BinaryIO, _Stretch(file, 0, file_size)), read_across_frames=True)
        buffer = bytearray(PIECE_SIZE)
        with suppress(self._error):
            while most >= 0 and (size := reader.readinto(buffer)):
                most -= size
        return most < 0

    def run_of_frames(self, data: bytes) -> bytes | None:
        """The text of several complete frames; None if one is damaged, or the text is too long to hold."""
        reader = self._context.stream_reader(data, read_across_frames=True)
        parts = []
        try:
            while part := reader.read(_RUN_PART_SIZE):
                parts.append(part)
                if len(parts) > _MOST_RUN_PARTS:
                    return None
        except self._error:
            return None
        return b"".join(parts)


def read_at(file: BinaryIO, start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)


def pieces(file: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    """The bytes between two offsets, a bounded piece at a time."""
    size = _FIRST_PIECE_SIZE
    while start < end and (piece := read_at(file, start, min(size, end - start))):
        start, size = start + len(piece), min(2 * size, PIECE_SIZE)
        yield piece


class _Stretch:
    """A part of a file, with as much of a file's interface as zstandard reads through."""

    def __init__(self, file: BinaryIO, start: int, end: int) -> None:
        self._file, self._position, self._end = file, start, end

    def read(self, size: int) -> bytes:
        data = read_at(self._file, self._position, min(size, self._end - self._position))
        self._position += len(data)
        return data
