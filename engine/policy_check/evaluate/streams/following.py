"""Keeps passes open between checks, so that a growing log is read on from its last complete frame."""

from __future__ import annotations

from typing import Any, BinaryIO, NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.streams.input_digests import InputDigests, are_unchanged
from policy_check.evaluate.streams.selection import Selection
from policy_check.evaluate.streams.single_pass import StreamPass
from policy_check.snapshot.records.document import Records
from policy_check.snapshot.records.frames import read_at
from policy_check.snapshot.records.lines import LineReader
from policy_check.tree.protocol import Stamp

WRITE_SECONDS = 30
"""A file that is empty or ends in the middle of something is taken to be in the midst of a write for this long."""

MAX_OPEN_PASSES = 64
_LANDMARK_SIZE = 4096


class _Bookmark(NamedTuple):
    stream_pass: StreamPass
    reader: LineReader
    circumstances: object
    stamp: Stamp
    other_logs: dict[str, Stamp | None]
    """The other logs that the pass has read."""
    landmark: bytes
    """The last bytes that were read. If they are still there, the file is taken to have only grown."""


class Follower:
    def __init__(self) -> None:
        self._bookmarks: dict[str, _Bookmark] = {}
        self.results: dict[str, Any] = {}
        """The results of unchanged logs, for when they may not be kept in the user's cache."""
        self.mid_write: set[str] = set()
        """The paths of the files that were last seen in the midst of a write."""

    def catch_up(self, environment: Environment, file: Records, selection: Selection) -> StreamPass:
        """Returns a pass that has read to the end. A cut, replaced or rewritten file is read from its start."""
        key = repr((selection.stream.name, file.absolute_path, environment["params"], environment["patterns"]))
        bookmark = self._bookmarks.pop(key, None)
        circumstances = _circumstances(environment, selection)
        stamp, snapshot = file.stamp(), environment.context.snapshot
        if bookmark and not are_unchanged(bookmark.other_logs, snapshot.tree):
            bookmark = None
        with file.reading() as content:
            if bookmark and bookmark.circumstances == circumstances and _has_only_grown(bookmark, content, stamp):
                stream_pass, reader = bookmark.stream_pass, bookmark.reader
                stream_pass.move_to(environment, file)
                snapshot.logs_read.update(bookmark.other_logs)
            else:
                stream_pass, reader = StreamPass(environment, file, selection), file.new_reader()
            stream_pass.feed(reader.complete_lines(content))

            is_recent = abs(environment["host"]["now"] - stamp.modified / 1e9) < WRITE_SECONDS
            is_unfinished = bool(reader.torn or not reader.ends_in_newline or not stamp.size)
            stream_pass.is_provisional = is_recent and is_unfinished
            if reader.torn and not is_recent:
                stream_pass.feed(reader.recovered_lines(content), torn=True)
            # Without a first record, what the rules took to be fixed for the file may not be.
            elif reader.lines and not reader.fault:
                others = {path: its for path, its in snapshot.logs_read.items() if path != file.real_path}
                self._keep(
                    key, _Bookmark(stream_pass, reader, circumstances, stamp, others, _landmark(content, reader))
                )
        (self.mid_write.add if stream_pass.is_provisional else self.mid_write.discard)(file.path)
        file.finished_reader = reader
        return stream_pass

    def _keep(self, key: str, bookmark: _Bookmark) -> None:
        self._bookmarks[key] = bookmark
        if len(self._bookmarks) > MAX_OPEN_PASSES:
            del self._bookmarks[next(iter(self._bookmarks))]


def _circumstances(environment: Environment, selection: Selection) -> object:
    """What the pass depends on, besides the file's content. If that is unknown, a value that equals no other."""
    try:
        inputs = InputDigests(selection.pass_inputs).of(environment)
    except PolicyCheckError:
        return object()
    return environment.context.policy.digest, environment["options"], selection, inputs


def _has_only_grown(bookmark: _Bookmark, content: BinaryIO, stamp: Stamp) -> bool:
    rewritten_in_place = stamp.size == bookmark.stamp.size and stamp != bookmark.stamp
    is_same_file = stamp.inode == bookmark.stamp.inode and not rewritten_in_place
    return is_same_file and _landmark(content, bookmark.reader) == bookmark.landmark


def _landmark(content: BinaryIO, reader: LineReader) -> bytes:
    size = min(reader.offset, _LANDMARK_SIZE)
    return read_at(content, reader.offset - size, size)
