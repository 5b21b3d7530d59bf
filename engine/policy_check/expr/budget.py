"""The work budget, which keeps a policy from hanging a run or exhausting memory.

A step is a few nanoseconds of work, or one byte of a value that is built.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import thread_time
from typing import NoReturn

from policy_check.base.errors import LimitError
from policy_check.base.limits import MAX_BUDGET_GROWTH, MAX_EXPRESSION_STEPS, MEBIBYTE

# What it costs to visit or keep one item of a list, and to make one list, map or short string.
ITEM_STEPS = 10
OBJECT_STEPS = 100
# What it costs to run one line of generated code, to call a function, and to raise and absorb an error.
LINE_STEPS = 14
CALL_STEPS = 150
ERROR_STEPS = 5000
STEPS_PER_SECOND = 350_000_000

# For each so many bytes that a run reads, its budget grows by its first size. A small file counts as 2 KiB.
_BYTES_PER_GROWTH = 4 * MEBIBYTE
_LEAST_BYTES = 2048


class Budget:
    """One run's count of work. Generated code subtracts from `left` in line, which is cheaper than a call."""

    __slots__ = ("first_steps", "left", "processor_time", "steps")

    def __init__(self, steps: int = MAX_EXPRESSION_STEPS) -> None:
        self.steps = self.first_steps = steps
        self.left = sys.maxsize
        self.processor_time = 0.0

    @contextmanager
    def renewed(self) -> Iterator[None]:
        """Allows the block its own `steps`, whatever the code around it has spent."""
        outer, self.left = self.left, self.steps
        token = _in_use.set(self)
        try:
            yield
        finally:
            self.left = outer
            _in_use.reset(token)

    def refuse(self) -> NoReturn:
        raise LimitError(f"the expression needs more than the limit of {self.steps:,} steps of work")


# Library functions take only the language's values, so they find their caller's budget here. Each thread has its own.
_in_use: ContextVar[Budget | None] = ContextVar("budget", default=None)


def charge(steps: int) -> None:
    if budget := _in_use.get():
        budget.left -= steps
        if budget.left < 0:
            budget.refuse()


def allow_for_input(size: int) -> None:
    """Raises the budget for a file that was read, so that a large project is not refused as an endless rule is."""
    if budget := _in_use.get():
        earned = budget.first_steps * max(size, _LEAST_BYTES) // _BYTES_PER_GROWTH
        more = min(earned, budget.first_steps * MAX_BUDGET_GROWTH - budget.steps)
        budget.steps += more
        budget.left += more


def working_time(seconds: float) -> float:
    """The seconds that have passed, but no more than this thread has worked since it last asked.

    A busy machine or a suspended process would otherwise use a budget up.
    """
    if budget := _in_use.get():
        earlier, budget.processor_time = budget.processor_time, thread_time()
        return min(seconds, budget.processor_time - earlier)
    return seconds
