"""A JSON Lines file and its records, as expressions see them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import blake2b, sha256
from io import BytesIO
from itertools import chain
from typing import Any, BinaryIO

from policy_check.base.errors import EvaluationError, LimitError
from policy_check.base.lazy import LazyMap, field
from policy_check.snapshot.entry import Entry
from policy_check.snapshot.records.frames import is_compressed
from policy_check.snapshot.records.lines import Fault, LineReader, Torn
from policy_check.tree.failures import describe
from policy_check.tree.protocol import Stamp

LASTING_FIELDS: tuple[str, ...] = (
    "path",
    "absolute_path",
    "name",
    "parent",
    "real_path",
    "error",
    "readable",
    "compressed",
)
LASTING_FIELDS += ("exists", "is_file", "is_folder", "is_link", "is_mount", "files", "folders")
"""What stays the same while a log is written to."""


class Records(Entry):
    _past_limit: LimitError | None = None
    """Kept so that the next rule does not unpack the file up to the limit again."""

    def __getitem__(self, key: str) -> Any:
        if key not in LASTING_FIELDS:
            self.note_read()
        return super().__getitem__(key)

    def note_read(self) -> None:
        """Tells the snapshot that a result may now depend on this log's content."""
        if self.place.state == "file":
            self.snapshot.logs_read[self.real_path] = self._settled_stamp

    @cached_property
    def _settled_stamp(self) -> Stamp | None:
        """The stamp, if the log has not changed since before this run began."""
        with suppress(EvaluationError):
            if (stamp := self.stamp()).is_settled(int(self.snapshot.tree.host.now * 10**9)):
                return stamp
        return None

    @field
    def error(self) -> str | None:
        if self.place.state != "file":
            return self.obstacle()
        try:
            self.snapshot.tree.open(self.place.real_path).close()
        except OSError as error:
            return describe(error)
        return None

    @field
    def readable(self) -> bool:
        return self.place.state == "file" and self.error is None

    @field
    def compressed(self) -> bool:
        with self.reading() if self.readable else BytesIO() as file:
            return is_compressed(self.name, file)

    @field
    def first(self) -> Record | None:
        if not self.readable:
            self.refuse_unless_absent(self.error)
            return None
        reader = self.new_reader()
        with self.reading() as file:
            for number, line in enumerate(_lines(reader, file), 1):
                if self.strict or not line.isspace():
                    return FirstRecord(self, number, line, torn=reader.torn is not None)
        self.finished_reader = reader
        self.refuse_unread_end(torn_matters=not self.strict)
        return None

    @field
    def lines(self) -> int:
        self.refuse_unread_end()
        return self.finished_reader.lines - self.finished_reader.blank_lines

    @field
    def frames(self) -> int:
        self.refuse_unread_end()
        return self.finished_reader.frames

    @field
    def first_frame_is_line(self) -> bool:
        return self.finished_reader.first_frame_is_line

    @field
    def ends_in_newline(self) -> bool:
        self.refuse_unread_end(torn_matters=False)
        return self.finished_reader.ends_in_newline

    @field
    def torn(self) -> Torn | None:
        self.refuse_unread_end(torn_matters=False)
        return self.finished_reader.torn

    @field
    def torn_text(self) -> str | None:
        self.refuse_unread_end(torn_matters=False)
        with self.reading() as file:
            return self.finished_reader.torn_text(file)

    @field
    def fault(self) -> Fault | None:
        return self.finished_reader.fault

    @field
    def text_digest(self) -> str:
        digest, reader = sha256(), self.new_reader()
        with self.reading() as file:
            for line in _lines(reader, file):
                digest.update(line)
        self.finished_reader = reader
        self.refuse_unread_end()
        return digest.hexdigest()

    @cached_property
    def finished_reader(self) -> LineReader:
        """A reader that has read the whole file. A pass assigns its reader here, to save a second reading."""
        reader = self.new_reader()
        with self.reading() as file:
            for _ in _lines(reader, file):
                pass
        return reader

    @cached_property
    def repeated_lines(self) -> dict[int, int]:
        """For each line that has the bytes of an earlier one, the number of the first."""
        first_seen: dict[bytes, int] = {}
        repeated = {}
        with self.reading() as file:
            for number, line in enumerate(_lines(self.new_reader(), file), 1):
                if (first := first_seen.setdefault(blake2b(line, digest_size=16).digest(), number)) != number:
                    repeated[number] = first
        return repeated

    def new_reader(self) -> LineReader:
        return LineReader(self.path, self.compressed, self.strict)

    def refuse_unread_end(self, *, torn_matters: bool = True) -> None:
        """Raises UnreadError if reading stopped short of the file's end, unless the policy deals with that."""
        reader = self.finished_reader
        if reader.fault:
            self.refuse_unless_handled("frame", f"line {reader.fault['line']}: {reader.fault['message']}")
        elif torn_matters and (reader.torn or (self.strict and not reader.ends_in_newline)):
            self.refuse_unless_handled("torn", f"line {reader.lines + 1}: the file ends in the middle of a record")

    @contextmanager
    def reading(self) -> Iterator[BinaryIO]:
        """The open file. Raises EvaluationError if it cannot be opened, or fails while it is read."""
        if self._past_limit:
            raise self._past_limit
        if not self.readable:
            self.refuse_unless_absent(self.error)
        try:
            with self.open() as file:
                yield file
        except OSError as error:
            raise self.unreadable(describe(error)) from None
        except LimitError as error:
            self._past_limit = error
            raise


def _lines(reader: LineReader, file: BinaryIO) -> Iterator[bytes]:
    return chain.from_iterable(chain(reader.complete_lines(file), reader.recovered_lines(file)))


class Record(LazyMap):
    def __init__(self, file: Records, line: int, content: bytes, *, torn: bool, key: str | None = None) -> None:
        self.file, self._line, self._torn, self._key = file, line, torn, key
        self._content = content.removesuffix(b"\n").removesuffix(b"" if file.strict else b"\r")

    @cached_property
    def _parsed(self) -> tuple[Any, str | None]:
        from policy_check.snapshot.records.javascript_json import parse, parse_leniently

        try:
            return (parse if self.file.strict else parse_leniently)(self._content)
        except LimitError as error:
            raise LimitError(f"{self.path}: line {self._line}: {error}") from None

    @field
    def value(self) -> Any:
        return self._parsed[0]

    @field
    def error(self) -> str | None:
        return self._parsed[1]

    @field
    def key(self) -> str | None:
        return self._key

    @field
    def path(self) -> str:
        return self.file.path

    @field
    def line(self) -> int:
        return self._line

    @field
    def torn(self) -> bool:
        return self._torn

    @field
    def text(self) -> str:
        return self._content.decode(errors="replace")

    @field
    def repeats(self) -> int | None:
        return self.file.repeated_lines.get(self._line)


class FirstRecord(Record):
    """A record that is read outside any pass, so that no pass reports it if it is not JSON."""

    @field
    def value(self) -> Any:
        if self.error and not self.file.snapshot.is_handled(self.file.absolute_path, "line"):
            self.file.refuse_unless_handled("first line", f"line {self.line}: it is not JSON: {self.error}")
        return self._parsed[0]
