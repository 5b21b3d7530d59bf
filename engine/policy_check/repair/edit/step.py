"""A repair step whose expressions have been evaluated."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from policy_check.repair.edit.json_edit import Keys
from policy_check.repair.edit.text_file import LINE
from policy_check.repair.errors import RepairError


class Step(NamedTuple):
    name: str
    path: str
    """As the policy gave it: relative to the target, or absolute."""
    arguments: Mapping[str, Any]
    """The step's other keys; those that the policy left out are missing."""
    outside: bool = False
    """Whether this step is allowed to write outside the target."""
    in_log: bool = False
    """Whether the policy reads the file as records, whose lines end only at LF."""

    def key_path(self) -> Keys:
        keys = self.arguments["keys"]
        if not isinstance(keys, list | tuple) or not all(type(key) in (str, int) for key in keys):
            raise RepairError(f"`keys` is {keys!r}, and must be a list of keys and indexes")
        return keys

    def line_number(self, key: str = "line") -> int:
        number = self.arguments[key]
        if type(number) is not int or number < 1:
            raise RepairError(f"`{key}` is {number!r}, not a line's number")
        return number

    def line_numbers(self) -> range:
        first = self.line_number()
        last = first if self.arguments.get("through") is None else self.line_number("through")
        if last < first:
            raise RepairError(f"`through` is {last}, which is before line {first}")
        return range(first, last + 1)

    def new_lines(self) -> list[str]:
        return [text for text, _ in LINE.findall(self.arguments["text"])]


def with_shifted_indexes(steps: Iterable[Step]) -> Iterator[Step]:
    """Steps on one JSON value, each index lowered by the number of items that earlier steps removed before it."""
    removed: dict[tuple[str | int, ...], set[int]] = {}
    for step in steps:
        if "keys" not in step.arguments:
            yield step
            continue
        keys, is_removal = tuple(step.key_path()), step.name in ("unset", "unset_in_line")
        gone = [removed.get(keys[:depth], set()) for depth in range(len(keys))]
        if any(key in indexes for key, indexes in zip(keys, gone, strict=True)):
            if is_removal:
                continue
            raise RepairError(f"the value at {list(keys)} is removed by an earlier step")
        shifted = [
            key - sum(index < key for index in indexes) if isinstance(key, int) else key
            for key, indexes in zip(keys, gone, strict=True)
        ]
        yield step._replace(arguments={**step.arguments, "keys": shifted})
        # What was inside the value is replaced or gone, and later steps address what is there now.
        removed = {path: indexes for path, indexes in removed.items() if path[: len(keys)] != keys}
        if is_removal and keys and isinstance(keys[-1], int) and keys[-1] >= 0:
            removed.setdefault(keys[:-1], set()).add(keys[-1])
