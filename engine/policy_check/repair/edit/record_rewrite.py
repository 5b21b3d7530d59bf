"""Copies a JSON Lines file with some lines changed, in bounded memory. A frame that needs no change keeps its bytes."""

from __future__ import annotations

import codecs
import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from typing import BinaryIO

import zstandard

from policy_check.repair.errors import RepairError
from policy_check.snapshot.records.frames import MAGIC, FrameError, Inflater, frame_end, pieces, read_at

LineEdit = Callable[[bytes], bytes | None]
"""From a line without its newline to the new line, or to None if it is to go."""

Additions = Mapping[int, bytes]
"""Whole lines to put before the line of each number."""
NO_ADDITIONS: Additions = {}


def rewrite_plain(
    source: BinaryIO, target: BinaryIO, edits: Mapping[int, LineEdit], added: Additions = NO_ADDITIONS
) -> None:
    editor = _Editor(edits, added)
    for piece in pieces(source, 0, source.seek(0, os.SEEK_END)):
        target.write(editor.feed(piece))
    target.write(editor.finish())


def rewrite_frames(
    source: BinaryIO, target: BinaryIO, edits: Mapping[int, LineEdit], added: Additions = NO_ADDITIONS, *, reframe: bool
) -> None:
    _FrameRewrite(source, target, _Editor(edits, added), reframe).run()


class _Editor:
    """Passes text through, holding back only a line that is to be edited and has not ended yet."""

    def __init__(self, edits: Mapping[int, LineEdit], added: Additions) -> None:
        self._edits = edits
        self._added = added
        self._numbers = sorted({*edits, *added})
        self._held = bytearray()
        self.line = 1

    @property
    def next_edit(self) -> int | None:
        index = bisect_left(self._numbers, self.line)
        return self._numbers[index] if index < len(self._numbers) else None

    def feed(self, text: bytes) -> bytes:
        *ended, unfinished = text.split(b"\n")
        result = bytearray()
        for part in ended:
            result += self._end_line(part, b"\n")
        if self.next_edit == self.line:
            self._held += unfinished
        else:
            result += unfinished
        return bytes(result)

    def finish(self, *, is_torn: bool = False) -> bytes:
        """What becomes of a last line that has no newline. If more of it was torn off, it must be dropped."""
        number, edit, rest = self.line, self._edits.get(self.line), b""
        if is_torn and (edit is None or edit(bytes(self._held)) is not None):
            raise RepairError(f"line {self._numbers[-1]} is not in the complete part of the file")
        if self.next_edit == number and (self._held or is_torn or edit is None):
            rest = self._end_line(b"", b"")
        if self.next_edit is not None:
            raise RepairError(f"line {self.next_edit} is not in the complete part of the file")
        return rest

    def _end_line(self, last_part: bytes, newline: bytes) -> bytes:
        line, edit, added = bytes(self._held) + last_part, self._edits.get(self.line), self._added.get(self.line, b"")
        self._held.clear()
        edited = edit(line) if edit else line
        if self.line == 1 and added and edited and edited.startswith(codecs.BOM_UTF8):
            # Anywhere but at the start of the file, the mark would spoil its record.
            added, edited = codecs.BOM_UTF8 + added, edited.removeprefix(codecs.BOM_UTF8)
        self.line += 1
        return added if edited is None else added + edited + newline


class _FrameWriter:
    def __init__(self, target: BinaryIO, *, lone_first_line: bool) -> None:
        self._target = target
        self._context = zstandard.ZstdCompressor(write_checksum=True)
        self._frame: zstandard.ZstdCompressionObj | None = None
        self.awaits_first_line = lone_first_line

    def write(self, text: bytes) -> None:
        if self.awaits_first_line and (end := text.find(b"\n") + 1):
            self.awaits_first_line = False
            self.write(text[:end])
            self.end_frame()
            text = text[end:]
        if text:
            self._frame = self._frame or self._context.compressobj()
            self._target.write(self._frame.compress(text))

    def end_frame(self) -> None:
        if self._frame and not self.awaits_first_line:
            self._target.write(self._frame.flush())
            self._frame = None


class _FrameRewrite:
    """To `reframe` is to give the first line a frame of its own, end the last line, and drop any padding."""

    def __init__(self, source: BinaryIO, target: BinaryIO, editor: _Editor, reframe: bool) -> None:
        self._source, self._target, self._editor, self._reframe = source, target, editor, reframe
        self._size = source.seek(0, os.SEEK_END)
        self._offset = 0
        self._ends_in_newline = True
        self._inflater = Inflater()
        self._writer = _FrameWriter(target, lone_first_line=reframe)

    def run(self) -> None:
        if self._reframe and self._is_plain_text():
            self._recompress(pieces(self._source, 0, self._size))
            self._offset = self._size
        self._take_frames()
        is_torn = self._offset < self._size
        if self._reframe and not self._ends_in_newline and not (is_torn and self._editor.next_edit):
            if is_torn:
                raise RepairError("its last line may go on in the torn frame that follows")
            self._recompress([b"\n"])
        if self._editor.next_edit:
            self._finish(is_torn)
        self._copy(self._size)

    def _finish(self, is_torn: bool) -> None:
        """Edit the last line. Dropping that of a torn frame puts the whole lines before it into a sound frame."""
        if self._size - self._offset > len(MAGIC):
            try:
                self._recompress(self._inflater.frame(self._source, self._offset, self._size))
            except FrameError as error:
                raise RepairError(str(error)) from None
        self._writer.write(self._editor.finish(is_torn=is_torn))
        self._writer.end_frame()
        self._offset = self._size

    def _is_plain_text(self) -> bool:
        """A file that was torn inside its first four bytes is not."""
        return not MAGIC.startswith(read_at(self._source, 0, len(MAGIC)))

    def _take_frames(self) -> None:
        """Until nothing is left to change, or no whole frame is left."""
        try:
            while self._reframe or self._editor.next_edit:
                end = frame_end(self._source, self._offset, self._size)
                if not end:
                    return
                self._take_frame(end)
        except FrameError as error:
            if not (self._reframe and error.kind == "padding"):
                raise RepairError(str(error)) from None
            self._size = self._offset

    def _take_frame(self, end: int) -> None:
        newlines, last_byte = 0, b""
        for piece in self._inflater.frame(self._source, self._offset, end):
            newlines, last_byte = newlines + piece.count(b"\n"), piece[-1:]
        ends_line = last_byte == b"\n"
        ends_inside_line = bool(last_byte) and not ends_line
        lines = newlines + 1 if ends_inside_line else newlines
        next_edit = self._editor.next_edit
        has_edit = next_edit is not None and next_edit < self._editor.line + lines
        is_lone_first_line = self._offset == 0 and newlines == 1 and ends_line
        if has_edit or (self._writer.awaits_first_line and not is_lone_first_line):
            self._recompress(self._inflater.frame(self._source, self._offset, end))
            self._offset = end
            return
        self._copy(end)
        self._editor.line += newlines
        self._writer.awaits_first_line = False
        self._ends_in_newline = ends_line if last_byte else self._ends_in_newline

    def _recompress(self, text: Iterable[bytes]) -> None:
        for piece in text:
            self._writer.write(self._editor.feed(piece))
            self._ends_in_newline = piece.endswith(b"\n")
        self._writer.end_frame()

    def _copy(self, end: int) -> None:
        self._target.writelines(pieces(self._source, self._offset, end))
        self._offset = end
