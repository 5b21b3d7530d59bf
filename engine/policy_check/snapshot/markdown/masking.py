"""Tells prose from fenced code and HTML comments. Whichever of the two opens first hides the other."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from policy_check.snapshot.markdown.inline import mask_code_spans

LineKind = Literal["front_matter", "code", "comment", "prose"]

# A fence may open a list item. Backticks that recur on the line are inline code.
_FENCE = re.compile(r"[ \t]*+(?:(?:[-*+]|[0-9]++[.)])[ \t]++)?(`{3,}+(?!.*`)|~{3,}+)")
_OPEN, _CLOSE = "<!--", "-->"


def classify(lines: list[str]) -> Iterator[tuple[LineKind, str]]:
    """The kind of each line, and what remains of it as prose."""
    last_close = next((index for index in reversed(range(len(lines))) if _CLOSE in lines[index]), -1)
    fence = ""
    in_comment = False
    for index, line in enumerate(lines):
        if fence:
            run = line.strip()
            if run.startswith(fence) and not run.strip(fence[0]):
                fence = ""
            yield "code", ""
        elif not in_comment and (opening := _FENCE.match(line)):
            fence = opening[1]
            yield "code", ""
        elif in_comment or _OPEN in line:
            prose, in_comment = _strip_comments(line, in_comment, closes_later=index < last_close)
            yield ("prose", prose) if prose.strip() else ("comment", "")
        else:
            yield "prose", line


def _strip_comments(line: str, in_comment: bool, closes_later: bool) -> tuple[str, bool]:
    """The line without its comments, and whether one is still open. One that never closes is plain text."""
    position = 0
    if in_comment:
        if _CLOSE not in line:
            return "", True
        line = line.partition(_CLOSE)[2]
    outside_code = mask_code_spans(line)
    kept = []
    while (start := outside_code.find(_OPEN, position)) >= 0:
        end = line.find(_CLOSE, start + len("<!"))
        if end < 0 and not closes_later:
            break
        kept.append(line[position:start])
        if end < 0:
            return "".join(kept), True
        position = end + len(_CLOSE)
    return "".join([*kept, line[position:]]), False
