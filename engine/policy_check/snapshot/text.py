"""A file read as text, whichever editor saved it."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.base.lazy import field
from policy_check.expr.budget import allow_for_input
from policy_check.snapshot.decoding import Decoded, decode
from policy_check.snapshot.entry import Entry
from policy_check.tree.disk import read_whole
from policy_check.tree.failures import describe


class Text(Entry):
    @field
    def text(self) -> str:
        text = self.decoded.text
        self.refuse_unless_handled("text", self.decoded.error)
        self.refuse_past_limits()
        return text

    @field
    def lines(self) -> list[dict[str, Any]]:
        path = self.path
        return [{"path": path, "line": number, "text": row} for number, row in enumerate(self._rows, 1)]

    @field
    def encoding(self) -> str:
        return self.decoded.format.encoding

    @field
    def has_bom(self) -> bool:
        return self.decoded.format.has_bom

    @field
    def readable(self) -> bool:
        return isinstance(self._reading, Decoded)

    @field
    def error(self) -> str | None:
        return self.text_error()

    def refuse_past_limits(self) -> None:
        self._refuse_more_lines_than(limits.MAX_TEXT_LINES)

    def _refuse_more_lines_than(self, limit: int) -> None:
        if len(self.decoded.text) > limit and self._line_ends > limit:
            raise LimitError(f"{self.path} has more lines than the limit of {limit:,}")

    def text_error(self) -> str | None:
        """Why the file could not be read or decoded."""
        reading = self._reading
        return reading.error if isinstance(reading, Decoded) else reading

    @property
    def decoded(self) -> Decoded:
        """Empty for an absent file. Raises an error for any other that cannot be read."""
        reading = self._reading
        if isinstance(reading, Decoded):
            return reading
        self.refuse_unless_absent(reading)
        if self.place.state == "absent":
            return Decoded("")
        raise self.unreadable(reading)

    @cached_property
    def _line_ends(self) -> int:
        return self.decoded.text.count("\n")

    @cached_property
    def _rows(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def _reading(self) -> Decoded | str | None:
        """The content, or else why there is none."""
        place = self.place
        if place.state != "file":
            return self.obstacle()
        try:
            content = self._read(place.real_path)
        except OSError as error:
            return describe(error)
        allow_for_input(len(content))
        return decode(content)

    def _read(self, real_path: str) -> bytes:
        if not self.private:
            return self.snapshot.tree.read(real_path)
        with self.snapshot.tree.open(real_path) as file:
            return read_whole(file, real_path)
