"""Turns a file's bytes into text, and text back into bytes in the way that the file was saved."""

import codecs
from typing import NamedTuple

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_ZERO_BYTE = "a zero byte is not text (UTF-16 needs a byte order mark)"


class TextFormat(NamedTuple):
    """How a file was saved. The defaults suit a new file."""

    encoding: str = "utf-8"
    has_bom: bool = False
    line_end: str = "\n"
    """The most frequent one."""

    def encode(self, text: str) -> bytes:
        """The bytes of a whole file, from text whose lines end in LF."""
        return ("\ufeff" * self.has_bom + text.replace("\n", self.line_end)).encode(self.encoding)


class Decoded(NamedTuple):
    text: str
    """Without a byte-order mark, and with every line end as LF."""
    format: TextFormat = TextFormat()
    error: str | None = None
    """Where the first undecodable or zero byte is. The former are U+FFFD in `text`, so it must not be written back."""
    error_line: int | None = None


def decode(content: bytes) -> Decoded:
    encoding, mark = detect_encoding(content)
    body = content[len(mark) :]
    try:
        text = body.decode(encoding)
        before, problem = (text.partition("\0")[0], _ZERO_BYTE) if "\0" in text else ("", None)
    except UnicodeDecodeError as failure:
        text, before = body.decode(encoding, "replace"), body[: failure.start].decode(encoding)
        problem = f"the byte 0x{body[failure.start]:02X} is not valid {encoding.upper()}"
    error = line = None
    if problem:
        line, column = line_and_column(before := before.replace("\r\n", "\n").replace("\r", "\n"), len(before))
        error = f"line {line}, column {column}: {problem}"
    if "\r" not in text:
        return Decoded(text, TextFormat(encoding, bool(mark)), error, line)
    unpaired = text.replace("\r\n", "\n")
    pairs = len(text) - len(unpaired)
    ends = {"\r\n": pairs, "\n": unpaired.count("\n") - pairs, "\r": unpaired.count("\r")}
    usual = max(ends, key=ends.__getitem__)
    return Decoded(unpaired.replace("\r", "\n"), TextFormat(encoding, bool(mark), usual), error, line)


def detect_encoding(content: bytes) -> tuple[str, bytes]:
    """The codec that the byte-order mark names, and the mark. Without one, it is UTF-8."""
    return next(
        ((codec, mark) for mark, codec in _BYTE_ORDER_MARKS.items() if content.startswith(mark)), ("utf-8", b"")
    )


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    """Both count from 1."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
