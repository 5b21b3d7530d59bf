"""The parts of a document below its front matter, as plain maps."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from policy_check.snapshot.markdown import inline
from policy_check.snapshot.markdown.masking import LineKind, classify

Part = dict[str, Any]

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t](.*)")
_CHECKBOX = re.compile(r"[ \t]*+[-*+][ \t]*+\[([ xX~-])\](?!\()(.*)")
_FIELD = re.compile(r"([^:：]++)[:：](.*)")
_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]++")
_DETAILS_TAG = re.compile(r"<(/?details|summary)(?:\s[^<>]*+)?>", re.IGNORECASE)


class Body:
    """The prose and headings are found first, since all other parts need them. The rest is found on request."""

    def __init__(self, path: str, lines: list[str], first_line: int) -> None:
        self._path = path
        self._last_line = first_line + len(lines) - 1
        self.kinds: list[LineKind] = []
        self._prose: dict[int, str] = {}
        for number, (kind, text) in enumerate(classify(lines), first_line):
            self.kinds.append(kind)
            # Code stays as a blank line. A comment leaves none, so that it does not cut a table in two.
            if kind != "comment":
                self._prose[number] = text
        self.headings: list[Part] = []
        self._heading_lines: list[int] = []
        self._trails: list[list[str]] = [[]]
        self._read_headings()

    def prose(self) -> list[Part]:
        return [self._part(number, text) for number, text in self._prose.items() if text.strip()]

    def checkboxes(self) -> list[Part]:
        return [self._part(number, row[2].strip(), box=row[1]) for number, row in self._matching(_CHECKBOX)]

    def tables(self) -> list[Part]:
        return [
            {
                "path": self._path,
                "line": table.line,
                "header": table.header,
                "rows": [self._row(number, table.header) for number in table.row_lines],
            }
            for table in _find_tables(self._prose)
        ]

    def fields(self, tables: list[Part]) -> list[Part]:
        pairs = {
            number: (pair[1].rstrip(), pair[2].strip())
            for number, text in self._prose.items()
            if (pair := _FIELD.match(inline.clean(text)))
        }
        pairs |= {row["line"]: row["cells"] for table in tables for row in table["rows"] if len(row["cells"]) == 2}
        return [
            self._part(number, self._prose[number], label=label, value=value)
            for number, (label, value) in sorted(pairs.items())
        ]

    def links(self) -> list[Part]:
        return [
            self._part(number, label, target=target)
            for number, text in self._prose.items()
            if "](" in text
            for label, target in inline.links(text)
        ]

    def details(self) -> list[Part]:
        blocks: list[Part] = []
        unclosed: list[Part] = []
        for number, tag in self._details_tags():
            if tag == "details":
                blocks.append({"path": self._path, "line": number, "end": self._last_line, "summary": None})
                unclosed.append(blocks[-1])
            elif unclosed and tag == "/details":
                unclosed.pop()["end"] = number
            elif unclosed and unclosed[-1]["summary"] is None:
                unclosed[-1]["summary"] = self._prose[number]
        return blocks

    def _read_headings(self) -> None:
        enclosing: list[Part] = []
        for number, match in self._matching(_HEADING):
            level = len(match[1])
            while enclosing and enclosing[-1]["level"] >= level:
                enclosing.pop()["end"] = number - 1
            heading = self._part(number, _without_closing_marks(match[2]), level=level, end=self._last_line)
            heading["under"] = [outer["clean"] for outer in enclosing]
            enclosing.append(heading)
            self.headings.append(heading)
            self._heading_lines.append(number)
            self._trails.append([*heading["under"], heading["clean"]])

    def _part(self, number: int, text: str, **more: object) -> Part:
        under = self._trails[bisect_left(self._heading_lines, number)]
        return {"path": self._path, "line": number, "text": text, "clean": inline.clean(text), "under": under, **more}

    def _row(self, number: int, header: list[str]) -> Part:
        text = self._prose[number]
        cells = inline.cells(text)
        named: dict[str, str] = {}
        for title, cell in zip(header, cells, strict=False):
            named.setdefault(title.lower(), cell)
        return self._part(number, text, cells=cells, named=named)

    def _matching(self, pattern: re.Pattern[str]) -> list[tuple[int, re.Match[str]]]:
        return [(number, match) for number, text in self._prose.items() if (match := pattern.match(text))]

    def _details_tags(self) -> Iterator[tuple[int, str]]:
        for number, text in self._prose.items():
            if "<" in text:
                yield from ((number, tag.lower()) for tag in _DETAILS_TAG.findall(inline.mask_code_spans(text)))


def _without_closing_marks(title: str) -> str:
    """`Title ##` is `Title`, but `C#` keeps its mark."""
    title = title.strip()
    bare = title.rstrip("#")
    return bare.rstrip() if bare.endswith((" ", "\t")) else title


class _Table(NamedTuple):
    line: int
    header: list[str]
    row_lines: list[int]


def _find_tables(prose: Mapping[int, str]) -> list[_Table]:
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
            table, has_outer_borders = _Table(number, inline.cells(text), []), _has_border(text)
            tables.append(table)
        elif _has_border(text):
            table, has_outer_borders = _Table(number, [], [number]), True
            tables.append(table)
        else:
            table = None
    return tables


def _has_border(text: str) -> bool:
    return text.lstrip().startswith("|")
