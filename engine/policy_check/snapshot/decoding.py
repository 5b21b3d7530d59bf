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
_ANY_MARK = tuple(_BYTE_ORDER_MARKS)
_SAMPLE_BYTES = 4096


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
    """Where the first undecodable byte is. Such bytes are U+FFFD in `text`, so it must not be written back."""
    error_line: int | None = None


def decode(content: bytes) -> Decoded:
    encoding, mark = detect_encoding(content)
    body = content[len(mark) :]
    error = line = None
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as failure:
        text = body.decode(encoding, "replace")
        before = _with_lf(body[: failure.start].decode(encoding))
        line, column = line_and_column(before, len(before))
        error = f"line {line}, column {column}: the byte 0x{body[failure.start]:02X} is not valid {encoding.upper()}"
    if "\r" not in text:
        return Decoded(text, TextFormat(encoding, bool(mark)), error, line)
    return Decoded(_with_lf(text), TextFormat(encoding, bool(mark), _usual_line_end(text)), error, line)


def detect_encoding(content: bytes) -> tuple[str, bytes]:
    """The codec's name, and the byte-order mark if there is one. The first few kilobytes are enough."""
    if content.startswith(_ANY_MARK):
        return next((encoding, mark) for mark, encoding in _BYTE_ORDER_MARKS.items() if content.startswith(mark))
    sample = content[:_SAMPLE_BYTES]
    return (_guess_from_zeros(sample) if 0 in sample else "utf-8"), b""


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    """Both count from 1."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def _guess_from_zeros(sample: bytes) -> str:
    """Wide encodings pad spaces, line ends and Latin letters with zeros, always on the same side."""
    if _is_text(sample, "utf-32-le"):
        return "utf-32-le"
    if _is_text(sample, "utf-32-be"):
        return "utf-32-be"
    zeros, encoding = max((sample[1::2].count(0), "utf-16-le"), (sample[0::2].count(0), "utf-16-be"))
    # In UTF-8 with a stray zero or two, most spaces and line ends have none beside them.
    padded = 2 * zeros > sample.count(b" ") + sample.count(b"\n") + 2
    return encoding if padded and _is_text(sample, encoding) else "utf-8"


def _is_text(sample: bytes, encoding: str) -> bool:
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeDecodeError:
        return False
    return text != "" and "\0" not in text


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _usual_line_end(text: str) -> str:
    pairs = text.count("\r\n")
    counts = {"\r\n": pairs, "\n": text.count("\n") - pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)
