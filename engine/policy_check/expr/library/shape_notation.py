"""The parts of a shape's notation that both of its checkers read."""

from typing import Any

OTHER_KEYS = "..."
CHOOSE_BY = "$by"
LARGEST_WHOLE = 2**53 - 1


def field_name(key: Any) -> tuple[str, bool]:
    """The name that a key of a shape stands for, and whether it is required."""
    name = str(key)
    return (name[1:-1], False) if name.startswith("(") and name.endswith(")") else (name, True)
