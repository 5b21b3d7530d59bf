"""A repair step whose expressions have been evaluated."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from policy_check.repair.edit.json_edit import Keys
from policy_check.repair.errors import RepairError


class Step(NamedTuple):
    name: str
    path: str
    """As the policy gave it: relative to the target, or absolute."""
    arguments: Mapping[str, Any]
    """The step's other keys; those that the policy left out are missing."""
    outside: bool = False
    """Whether this step is allowed to write outside the target."""

    def key_path(self) -> Keys:
        keys = self.arguments["keys"]
        if not isinstance(keys, list | tuple) or not all(type(key) in (str, int) for key in keys):
            raise RepairError(f"`keys` is {keys!r}, and must be a list of keys and indexes")
        return keys

    def line_number(self) -> int:
        number = self.arguments["line"]
        if type(number) is not int or number < 1:
            raise RepairError(f"`line` is {number!r}, not a line's number")
        return number
