"""The YAML at the top of a document. People and agents write it by hand, so it is read leniently."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import yaml

from policy_check.base import limits
from policy_check.snapshot.yaml_reader import YamlError, read_yaml

_OPENING = re.compile(r"---[ \t]*+(?=\n)")
_CLOSING = re.compile(r"\n---[ \t]*+(?![^\n])")
_KEY_LINE = r"[\w-]++:(?!\S)"
_STARTS_WITH_KEY = re.compile(rf"\n{_KEY_LINE}")
_ANOTHER_BLOCK = re.compile(rf"\s*+(?<=\n)(---)[ \t]*+\n{_KEY_LINE}")
_KEY = re.compile(r"([^\s:#-][^:]*+):(?!\S)(.*)")
_ITEM = re.compile(r"\s*+-\s(.*)")
_QUOTED = re.compile(r"""(["'])(.*?)\1\s*+(?:#.*)?""")
_COMMENT = re.compile(r"(?<!\S)#.*")

# Signs of what the YAML reader may refuse although its syntax is sound: aliases, tags, merges, lists and maps as
# keys, a second document, deep nesting.
_SHALLOW = limits.MAX_NESTING // 4
_MORE_THAN_SYNTAX = ("*", "!", "<<", "{", "?", "]:", " :", "\t", "---", "...", "- - ", "-  ", " " * _SHALLOW)


class FrontMatterFault(NamedTuple):
    line: int
    message: str


class FrontMatter(Mapping[str, Any]):
    """The values, with scalars as text. Most are never read, so the YAML is parsed only when one is.

    `refuse` is called with any fault before a value is given.
    """

    def __init__(self, text: str, refuse: Callable[[FrontMatterFault], None] = lambda fault: None) -> None:
        self._text, self._refuse = text, refuse
        self._opening = _OPENING.match(text)
        self._closing = self._opening and _CLOSING.search(text, self._opening.end())
        # The block starts with the first line's end, so that its lines have the numbers that they have in the file.
        self._block = text[self._opening.end() : self._closing.start() + 1] if self._opening and self._closing else ""

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def line_count(self) -> int:
        """How many lines it takes, both `---` included."""
        return self._block.count("\n") + 1 if self._block else 0

    def key_lines(self) -> dict[str, int]:
        pairs = enumerate(map(_KEY.match, self._block.split("\n")), 1)
        lines = {_scalar(pair[1]): number for number, pair in pairs if pair}
        return {key: lines.get(key, 1) for key in self}

    def may_hide_prose(self) -> bool:
        """A block that has lost its closing line runs on to the next horizontal rule."""
        return "\n\n" in self._block

    def fault(self) -> FrontMatterFault | None:
        return (None if _is_plainly_valid(self._block) else self._reading[1]) or self._fault_around_block()

    def _fault_around_block(self) -> FrontMatterFault | None:
        if not self._closing:
            unclosed = self._opening and _STARTS_WITH_KEY.match(self._text, self._opening.end())
            return FrontMatterFault(1, "it is never closed by a second `---`") if unclosed else None
        if another := _ANOTHER_BLOCK.match(self._text, self._closing.end()):
            line = self._text.count("\n", 0, another.start(1)) + 1
            return FrontMatterFault(line, "a second block follows it, and only the first is read")
        return None

    @cached_property
    def _values(self) -> dict[str, Any]:
        values, fault = self._reading
        if fault := fault or self._fault_around_block():
            self._refuse(fault)
        return values

    @cached_property
    def _reading(self) -> tuple[dict[str, Any], FrontMatterFault | None]:
        if not self._block:
            return {}, None
        try:
            data = read_yaml(self._block, scalars_as_text=True, allow_repeated_keys=True)
        except YamlError as error:
            return _read_loosely(self._block), FrontMatterFault(error.line, f"it is not valid YAML: {error.problem}")
        if data.value is None or isinstance(data.value, dict):
            return data.value or {}, None
        return _read_loosely(self._block), FrontMatterFault(
            data.position(()).line, "it is not a mapping of keys to values"
        )


def _is_plainly_valid(block: str) -> bool:
    """Whether a syntax check by libyaml proves the block valid. That is several times quicker than reading it."""
    if not yaml.__with_libyaml__ or not _STARTS_WITH_KEY.match(block) or block.count("[") > _SHALLOW:
        return False
    if any(sign in block for sign in _MORE_THAN_SYNTAX):
        return False
    try:
        yaml.CBaseLoader(block).raw_parse()
    except yaml.YAMLError:
        return False
    return True


def _read_loosely(block: str) -> dict[str, str | list[str]]:
    """What can be read of a block that is not valid YAML: its unindented keys, with text or a list of texts."""
    values: dict[str, str | list[str]] = {}
    open_key = None
    items: list[str] = []
    for line in block.split("\n"):
        if pair := _KEY.match(line):
            key = _scalar(pair[1])
            values[key] = _value(pair[2])
            open_key, items = (key if values[key] == "" else None), []
        elif open_key is not None and (item := _ITEM.match(line)):
            items.append(_scalar(item[1]))
            values[open_key] = items
        elif _scalar(line) and not items:
            open_key = None  # what follows belongs to a nested map
    return values


def _value(text: str) -> str | list[str]:
    bare = _COMMENT.sub("", text).strip()
    if bare.startswith("[") and bare.endswith("]"):
        return [_scalar(item) for item in bare[1:-1].split(",") if item.strip()]
    return _scalar(text)


def _scalar(text: str) -> str:
    quoted = _QUOTED.fullmatch(text.strip())
    return quoted[2] if quoted else _COMMENT.sub("", text).strip()
