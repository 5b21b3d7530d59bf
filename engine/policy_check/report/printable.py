"""Keeping text from checked files as text: no control character reaches a terminal or a log."""

from __future__ import annotations

_CONTROLS = (*range(0x20), *range(0x7F, 0xA0))
_BREAKS_AND_REORDERING = (*range(0x2028, 0x202F), *range(0x2066, 0x206A), 0xFFFE, 0xFFFF)
_IN_A_LINE = {code: ascii(chr(code))[1:-1] for code in (*_CONTROLS, *_BREAKS_AND_REORDERING)}
_IN_A_BLOCK = {code: escape for code, escape in _IN_A_LINE.items() if chr(code) not in "\n\t"}


def printable(text: str, *, keep_lines: bool = False) -> str:
    """The text with control characters and lone surrogates (bytes of a name that is not UTF-8) as escapes."""
    if text.isprintable():
        return text
    return text.translate(_IN_A_BLOCK if keep_lines else _IN_A_LINE).encode(errors="backslashreplace").decode()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
