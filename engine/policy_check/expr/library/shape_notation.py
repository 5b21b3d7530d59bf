"""The parts of a shape's notation that both of its checkers read."""

import re
from typing import Any

OTHER_KEYS = "..."
CHOOSE_BY = "$by"
LARGEST_WHOLE = 2**53 - 1

_RANGE = r"(-?[0-9]{1,16})\.\.(-?[0-9]{1,16})"


def field_name(key: Any) -> tuple[str, bool]:
    """The name that a key of a shape stands for, and whether it is required."""
    name = str(key)
    return (name[1:-1], False) if name.startswith("(") and name.endswith(")") else (name, True)


def whole_range(word: str) -> tuple[int, int] | None:
    """The least and the greatest number of a word such as `100..599`; None for any other word."""
    found = re.fullmatch(_RANGE, word)
    return (int(found[1]), int(found[2])) if found else None
