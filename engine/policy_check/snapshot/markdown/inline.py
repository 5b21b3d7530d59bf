"""What can be read from one line of prose. Every function here takes time linear in the line."""

from __future__ import annotations

import re

_DECORATION = re.compile(r"[\W_]*")
_BACKTICKS = re.compile(r"`+")
_LINK = re.compile(r"(?:\[([^\[\]]*+))?\]\(\s*+(?:<([^<>]*+)>|([^\s()]*+))[^()]*+\)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def clean(text: str) -> str:
    """The text without emphasis marks, and without the bullets, emoji and spaces before its first word."""
    plain = text.replace("*", "").replace("__", "").replace("~~", "").replace("\u00a0", " ")
    return _DECORATION.sub("", plain, count=1).rstrip()


def mask_code_spans(text: str) -> str:
    """The text with each character of inline code turned into a backtick, so that columns stay where they are."""
    runs = list(_BACKTICKS.finditer(text))
    last_run = {len(run[0]): run for run in runs}
    pieces = []
    copied = 0
    opener = None
    for run in runs:
        if opener is None:
            # A run that no later one of its length can close is plain text.
            opener = None if last_run[len(run[0])] is run else run
        elif run[0] == opener[0]:
            pieces += [text[copied : opener.start()], "`" * (run.end() - opener.start())]
            copied, opener = run.end(), None
    return "".join([*pieces, text[copied:]])


def links(text: str) -> list[tuple[str, str]]:
    """The label and target of each inline link or image that is outside inline code."""
    return [(text[slice(*link.span(1))], link[2] or link[3] or "") for link in _LINK.finditer(mask_code_spans(text))]


def cells(text: str) -> list[str]:
    """The clean text of each cell of a table row."""
    return [clean(text[start:end].replace("\\|", "|")) for start, end in cell_spans(text)]


def cell_spans(text: str) -> list[tuple[int, int]]:
    """Where each cell of a table row starts and ends, with its padding."""
    first, last = len(text) - len(text.lstrip().removeprefix("|")), len(text.rstrip())
    borders = [border.start() for border in _CELL_BORDER.finditer(text, first)]
    spans = list(zip([first, *(border + 1 for border in borders)], [*borders, last], strict=True))
    return spans if spans[-1][0] < last else spans[:-1]
