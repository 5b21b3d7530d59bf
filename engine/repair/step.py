"""A repair step whose expressions have been evaluated."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple


class Step(NamedTuple):
    name: str
    path: str
    """As the policy gave it: relative to the target, or absolute."""
    arguments: Mapping[str, Any]
    """The step's other keys; those that the policy left out are missing."""
    outside: bool = False
    """Whether the policy has earned the right to leave the target with this step."""
