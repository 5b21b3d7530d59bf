"""A text file that is edited line by line. Every byte that no edit concerns is written back as it was."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from policy_check.repair.errors import RepairError
from policy_check.snapshot.decoding import detect_encoding

LINE = re.compile(r"(?!\Z)([^\r\n]*)(\r\n|\r|\n|\Z)")
DAMAGE = re.compile("[\ud800-\udfff]")
REPLACEMENT = "\ufffd"


class Line(NamedTuple):
    raw: str
    """Without the line's end. A byte that is not valid text is a lone surrogate here."""
    end: str


class Splice(NamedTuple):
    """New text for a part of a line. The offsets count the characters that a rule sees."""

    start: int
    end: int
    text: str


class TextFile:
    """Lines keep the numbers and the text that they had at first, whatever edits have been made."""

    def __init__(self, content: bytes) -> None:
        self._encoding, self._mark = detect_encoding(content)
        self._errors = "surrogateescape" if self._encoding == "utf-8" else "surrogatepass"
        whole = len(content) - len(content) % len("\n".encode(self._encoding))
        self._cut_character = content[whole:]
        self.raw = content[len(self._mark) : whole].decode(self._encoding, self._errors)
        self._lines = [Line(*parts) for parts in LINE.findall(self.raw)]
        ends = Counter(line.end for line in self._lines)
        self._usual_end = max(("\r\n", "\n", "\r"), key=ends.__getitem__) if "\r" in self.raw else "\n"
        self.lines = [self._text_of(line.raw) for line in self._lines]
        """The text of each line, as a rule reads it."""
        self._splices: dict[int, set[Splice]] = defaultdict(set)
        self._dropped: set[int] = set()
        self._moved: set[int] = set()
        self._arrivals: dict[int, list[str | int]] = defaultdict(list)
        """What goes before each line: new lines, and the numbers of those that move there."""

    def line(self, number: int) -> str:
        if number > len(self.lines):
            raise RepairError(f"there is no line {number}: the last is {len(self.lines)}")
        return self.lines[number - 1]

    def splice(self, number: int, splice: Splice) -> None:
        if "\n" in splice.text or "\r" in splice.text:
            raise RepairError(f"line {number}: the new text would break it in two")
        self._splices[number].add(splice)

    def drop(self, numbers: range) -> None:
        self.line(numbers[-1])
        self._dropped.update(numbers)

    def insert(self, before: int | None, lines: Iterable[str]) -> None:
        self._arrivals[self._position(before)] += lines

    def move(self, numbers: range, before: int | None) -> None:
        self.line(numbers[-1])
        if twice := self._moved.intersection(numbers):
            raise RepairError(f"line {min(twice)} is moved to two places")
        self._moved.update(numbers)
        self._arrivals[self._position(before)] += numbers

    def edited(self) -> bytes:
        """The content with the edits that were made."""
        return self.encode(self._join(list(self._edited_lines())))

    def rewritten(self, text: str, encoding: str | None = None) -> bytes:
        """The content with other text, whose lines end in LF. A line that stays keeps its end and its bytes."""
        new = text.removesuffix("\n").split("\n") if text else []
        lines = [Line(each, self._usual_end) for each in new]
        if any(line.end not in (self._usual_end, "") for line in self._lines) or DAMAGE.search(self.raw):
            for old_index, index in _counterparts(self.lines, new):
                raw, end = self._lines[old_index]
                lines[index] = Line(new[index] if encoding else _respelled(self._characters(raw), new[index]), end)
        if lines:
            lines[-1] = lines[-1]._replace(end=(lines[-1].end or self._usual_end) if text.endswith("\n") else "")
        if encoding:
            return ("\ufeff" * (encoding != "utf-8") + self._join(lines)).encode(encoding)
        text.encode()  # A lone surrogate of the policy's own must not pass for a byte of the file.
        joined = self._join(lines)
        return self.encode(joined.removesuffix(REPLACEMENT) if self._cut_character else joined)

    def encode(self, raw: str) -> bytes:
        """The content that has this in the place of `self.raw`."""
        return self._mark + raw.encode(self._encoding, self._errors) + self._cut_character

    def _position(self, before: int | None) -> int:
        last = len(self.lines) + 1
        if before is not None and (type(before) is not int or not 1 <= before <= last):
            raise RepairError(f"`before_line` is {before!r}, and must be null or from 1 to {last}")
        return before or last

    def _edited_lines(self) -> Iterator[Line]:
        for number in range(1, len(self.lines) + 2):
            stays = number <= len(self.lines) and number not in self._moved
            for each in [*self._arrivals.get(number, ()), *([number] if stays else [])]:
                if isinstance(each, str):
                    yield Line(each, self._usual_end)
                elif each not in self._dropped:
                    yield self._spliced(each)

    def _spliced(self, number: int) -> Line:
        line = self._lines[number - 1]
        if number not in self._splices:
            return line
        characters, parts, copied = self._characters(line.raw), [], 0
        for start, end, text in sorted(self._splices[number]):
            if start < copied:
                raise RepairError(f"line {number}: two steps change the same part of it")
            parts += [*characters[copied:start], _respelled(characters[start:end], text)]
            copied = end
        return line._replace(raw="".join([*parts, *characters[copied:]]))

    def _join(self, lines: list[Line]) -> str:
        parts = []
        for (raw, end), following in zip(lines, [*lines[1:], None], strict=False):
            end = end or (self._usual_end if following else "")
            # A CR that came to stand before an empty line's LF would swallow that line.
            parts.append(raw + ("\r\n" if end == "\r" and following == ("", "\n") else end))
        return "".join(parts)

    def _text_of(self, raw: str) -> str:
        return "".join(map(_as_read, self._characters(raw))) if DAMAGE.search(raw) else raw

    def _characters(self, raw: str) -> str | list[str]:
        """One item for each character that a rule reads. Several invalid bytes may be read as a single U+FFFD."""
        if self._encoding != "utf-8" or not DAMAGE.search(raw):
            return raw
        characters: list[str] = []
        for character in raw:
            joined = characters[-1] + character if characters else ""
            if DAMAGE.match(joined) and joined.encode(errors=self._errors).decode(errors="replace") == REPLACEMENT:
                characters[-1] = joined
            else:
                characters.append(character)
        return characters


def _as_read(character: str) -> str:
    return REPLACEMENT if DAMAGE.match(character) else character


def _respelled(old: str | list[str], new: str) -> str:
    """The new text, with the original bytes for each U+FFFD that it has kept from the old characters."""
    if REPLACEMENT not in new:
        return new
    spelled = list(new)
    for start, new_start, size in SequenceMatcher(None, [*map(_as_read, old)], spelled[:]).get_matching_blocks():
        spelled[new_start : new_start + size] = old[start : start + size]
    return "".join(spelled)


def _counterparts(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The index of each old line that stays or is changed in place, with its new index."""
    shorter = min(len(old), len(new))
    head = next((index for index in range(shorter) if old[index] != new[index]), shorter)
    tail = next((index for index in range(shorter - head) if old[~index] != new[~index]), shorter - head)
    yield from zip(range(head), range(head), strict=True)
    middles = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for _, start, end, new_start, new_end in middles.get_opcodes():
        yield from zip(range(head + start, head + end), range(head + new_start, head + new_end), strict=False)
    yield from zip(range(len(old) - tail, len(old)), range(len(new) - tail, len(new)), strict=True)
