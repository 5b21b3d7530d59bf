"""What JSON and YAML documents share: a value, or a syntax error as data."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from policy_check.base.lazy import field
from policy_check.snapshot.text import Text


class Parsed(NamedTuple):
    value: Any = None
    error: str | None = None
    error_line: int | None = None
    find_key_lines: Callable[[], dict[str, int]] = dict


class DataDocument(Text):
    KIND: ClassVar[str]

    @abstractmethod
    def parse(self, text: str) -> Parsed: ...

    @field
    def value(self) -> Any:
        return self._accepted().value

    @field
    def error(self) -> str | None:
        return self._parsed.error if self.readable else self.text_error()

    @field
    def error_line(self) -> int | None:
        return self._parsed.error_line if self.readable else None

    @field
    def key_lines(self) -> dict[str, int]:
        return self._accepted().find_key_lines()

    def _accepted(self) -> Parsed:
        parsed = self._parsed
        if parsed.error:
            # The parser's message may quote the file.
            cause = f"line {parsed.error_line}: it is not valid {self.KIND.upper()}" if self.private else parsed.error
            self.refuse_unless_handled(self.KIND, cause)
        return parsed

    @cached_property
    def _parsed(self) -> Parsed:
        decoded = self.decoded
        if not self.readable or decoded.error:
            return Parsed(None, decoded.error, decoded.error_line)
        return self.parse(decoded.text)


def extend_pointer(pointer: str, key: object) -> str:
    """The JSON pointer (RFC 6901) of a key or index under `pointer`."""
    return f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}"
