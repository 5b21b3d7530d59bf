"""Keeping text from checked files as text: no control character reaches a terminal or a log."""

from __future__ import annotations

import re

_CONTROLS = (*range(0x20), *range(0x7F, 0xA0))
_BREAKS_AND_REORDERING = (*range(0x2028, 0x202F), *range(0x2066, 0x206A), 0xFFFE, 0xFFFF)
_IN_A_LINE = {code: ascii(chr(code))[1:-1] for code in (*_CONTROLS, *_BREAKS_AND_REORDERING)}
_IN_A_BLOCK = {code: escape for code, escape in _IN_A_LINE.items() if chr(code) not in "\n\t"}
_INDENTED_LINE = "\n    "


def printable(text: str, *, keep_lines: bool = False) -> str:
    """The text with control characters and lone surrogates (bytes of a name that is not UTF-8) as escapes."""
    if text.isprintable():
        return text
    return text.translate(_IN_A_BLOCK if keep_lines else _IN_A_LINE).encode(errors="backslashreplace").decode()


def printable_message(text: str) -> str:
    """As `printable`, for an error or a notice. Only a newline before an indented line is the message's own."""
    return _INDENTED_LINE.join(map(printable, text.split(_INDENTED_LINE)))


def without_commands(text: str) -> str:
    """The text with a backslash in each `##[error]` and before any line such as `::error::`, which CI obeys."""
    text = text.replace("##[", "##\\[")
    return re.sub(r"(?m)^([^\S\n]*+)(?=::[\w-]++(?: |::))", r"\1\\", text) if "::" in text else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
