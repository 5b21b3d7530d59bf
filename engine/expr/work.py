"""The work budget, which keeps a policy from hanging a run or exhausting memory.

A step is about one operation, or one byte of a value that is built.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from policy_check.engine.errors import LimitError
from policy_check.engine.limits import MAX_EXPRESSION_STEPS

# What it costs to visit or keep one item of a list, and to make one list, map or short string.
ITEM_STEPS = 10
OBJECT_STEPS = 100


class Meter:
    """Generated code subtracts from `left` in line, which is cheaper than a call. Threads share the one meter."""

    __slots__ = ("left", "steps")

    def __init__(self) -> None:
        self.left = self.steps = sys.maxsize

    def exhausted(self) -> NoReturn:
        raise LimitError(f"the expression needs more than the limit of {self.steps:,} steps of work")


meter = Meter()


def charge(steps: int) -> None:
    meter.left -= steps
    if meter.left < 0:
        meter.exhausted()


@contextmanager
def budget(steps: int = MAX_EXPRESSION_STEPS) -> Iterator[None]:
    """Limits everything that is evaluated inside it. An inner budget is separate from the outer one."""
    outer = meter.left, meter.steps
    meter.left = meter.steps = steps
    try:
        yield
    finally:
        meter.left, meter.steps = outer
