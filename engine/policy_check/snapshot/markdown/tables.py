"""Finds where tables start and end."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from policy_check.snapshot.markdown import inline

_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]++")


class Table(NamedTuple):
    line: int
    header: list[str]
    row_lines: list[int]


def find_tables(prose: Mapping[int, str]) -> list[Table]:
    """Tables under a header and a `|---|` rule, and stray runs of rows, which have an empty header."""
    tables = []
    table = None
    has_outer_borders = True
    for (number, text), (_, following) in pairwise([*prose.items(), (0, "")]):
        if "|" not in text:
            table = None
        elif _RULE.fullmatch(text) and table and not table.row_lines:
            continue
        elif table and (not has_outer_borders or _has_border(text)):
            table.row_lines.append(number)
        elif _RULE.fullmatch(following):
            table, has_outer_borders = Table(number, inline.cells(text), []), _has_border(text)
            tables.append(table)
        elif _has_border(text):
            table, has_outer_borders = Table(number, [], [number]), True
            tables.append(table)
        else:
            table = None
    return tables


def _has_border(text: str) -> bool:
    return text.lstrip().startswith("|")
