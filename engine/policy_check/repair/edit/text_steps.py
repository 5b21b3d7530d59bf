"""The steps that edit the lines of a text file. All of a repair's steps on one file share one rewrite."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from policy_check.base.limits import REGEX_SECONDS
from policy_check.expr.regexes import compiled
from policy_check.repair.edit.front_matter_edit import set_front_matter
from policy_check.repair.edit.step import Step
from policy_check.repair.edit.text_file import Splice, TextFile
from policy_check.repair.errors import RepairError
from policy_check.snapshot.markdown import inline
from policy_check.snapshot.markdown.body import Body

TEXT_STEPS = frozenset(["insert", "replace_in_line", "set_cell", "set_front_matter", "drop_line", "move_line"])


def edit_text(content: bytes, steps: Sequence[Step]) -> bytes:
    file = TextFile(content)
    tables = _Tables(file)
    moves: set[tuple[range, int | None]] = set()
    for step in steps:
        before = step.arguments.get("before_line")
        if step.name == "insert":
            file.insert(before, step.new_lines())
        elif step.name == "drop_line":
            file.drop(step.line_numbers())
        elif step.name == "move_line" and (step.line_numbers(), before) not in moves:
            moves.add((step.line_numbers(), before))
            file.move(step.line_numbers(), before)
        elif step.name == "replace_in_line":
            file.splice(step.line_number(), _replacement(file.line(step.line_number()), step))
        elif step.name == "set_cell":
            number = step.line_number()
            column = tables.index_of(number, step.arguments["column"])
            file.splice(number, _cell(file.line(number), number, column, step.arguments["text"]))
    set_front_matter(file, [(s.key_path(), s.arguments["value"]) for s in steps if s.name == "set_front_matter"])
    return file.edited()


def _replacement(line: str, step: Step) -> Splice:
    wanted, new = step.arguments.get("old", step.arguments.get("pattern")), step.arguments["new"]
    if not isinstance(wanted, str):
        raise RepairError(f"`pattern` is {wanted!r}, not a regular expression")
    if "old" in step.arguments:
        start = line.find(wanted)
        end = start + len(wanted)
    else:
        try:
            match = compiled(wanted).search(line, timeout=REGEX_SECONDS)
        except TimeoutError:
            raise RepairError(f"`{wanted}` ran for more than the limit of {REGEX_SECONDS} seconds") from None
        start, end = match.span(min(1, match.re.groups)) if match else (-1, -1)
    if start < 0:
        raise RepairError(f"line {step.line_number()} does not have `{wanted}`")
    return Splice(start, end, new)


def _cell(line: str, number: int, column: int, text: str) -> Splice:
    """A cell that was padded to its column's width keeps that width, if the new text fits."""
    spans = inline.cell_spans(line)
    if column >= len(spans):
        raise RepairError(f"line {number} has no cell {column}: it has {len(spans)}, counted from 0")
    start, end = spans[column]
    old, new = line[start:end], text.replace("\\|", "|").replace("|", "\\|")
    if old.strip() == new:
        return Splice(start, end, old)
    left, right = (old[: -len(old.lstrip())], old[len(old.rstrip()) :]) if old.strip() else (old[:1], old[1:] or old)
    if len(right) > 1 and not right.strip(" "):
        right = " " * max(1, len(old) - len(left) - len(new))
    # A backslash right before the border would escape it.
    return Splice(start, end, left + new + (right or " " * new.endswith("\\")))


class _Tables:
    def __init__(self, file: TextFile) -> None:
        self._file = file

    def index_of(self, number: int, column: Any) -> int:
        """The index of a row's cell, given as an index or as its column's title."""
        if type(column) is int and column >= 0:
            return column
        if not isinstance(column, str):
            raise RepairError(f"`column` is {column!r}, and must be a title or an index from 0")
        # Of a repeated title the last counts, as in a row's `named`.
        titles = {title.lower(): index for index, title in enumerate(self._header_above.get(number, []))}
        if column.lower() not in titles:
            raise RepairError(f"line {number} is not in a table with a column `{column}`")
        return titles[column.lower()]

    @cached_property
    def _header_above(self) -> dict[int, list[str]]:
        tables = Body("", self._file.lines, first_line=1).tables()
        return {row["line"]: table["header"] for table in tables for row in table["rows"]}
