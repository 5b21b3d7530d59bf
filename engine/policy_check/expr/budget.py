"""The work budget, which keeps a policy from hanging a run or exhausting memory.

A step is a few nanoseconds of work, or one byte of a value that is built.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import thread_time
from typing import NoReturn

from policy_check.base.errors import LimitError
from policy_check.base.limits import MAX_BUDGET_GROWTH, MAX_EXPRESSION_SECONDS, MAX_EXPRESSION_STEPS, MEBIBYTE

# What it costs to visit or keep one item of a list, and to make one list, map or short string.
ITEM_STEPS = 10
OBJECT_STEPS = 100
# What it costs to run one line of generated code, to call a function, and to raise and absorb an error.
LINE_STEPS = 14
CALL_STEPS = 150
ERROR_STEPS = 5000
STEPS_PER_SECOND = 550_000_000

# For each so many bytes that a run reads, its steps grow by their first number. A small file counts as 2 KiB.
_BYTES_PER_GROWTH = 8 * MEBIBYTE
_LEAST_BYTES = 2048
_BYTES_PER_SECOND = MEBIBYTE
_PATHS_PER_SECOND = 1000

# Steps are dealt out in portions, between which the clock is read: some take twenty times as long as others.
_PORTION = 250_000
# A portion that took longer was waiting for a file to be parsed, which has limits of its own.
_LONGEST_PORTION_SECONDS = 0.05
# What a budget is divided by after each refusal. The run has failed by then, and must not take that long for each log.
_CUTS = (1, 8, 64)


class Budget:
    """One run's count of work. Generated code subtracts from `left` in line, which is cheaper than a call."""

    __slots__ = ("_refusals", "_watch", "first_steps", "left", "processor_time", "reserve", "seconds", "steps")

    def __init__(self, steps: int = MAX_EXPRESSION_STEPS) -> None:
        self.steps = self.first_steps = steps
        self.seconds = MAX_EXPRESSION_SECONDS * max(steps / MAX_EXPRESSION_STEPS, 1)
        self.left = sys.maxsize
        self.reserve: int | None = None
        """The steps that are yet to be dealt. None for a trial, whose refusal is no failure."""
        self.processor_time = 0.0
        self._refusals = 0
        self._watch: tuple[float, float] | None = None
        """The seconds that count so far, and the clock when it was last read."""

    def restart(self) -> None:
        self.left, self.reserve, self._watch = _PORTION, self.steps // _CUTS[self._refusals] - _PORTION, None
        if self.reserve < 0:
            self.left, self.reserve = self.left + self.reserve, 0

    @contextmanager
    def renewed(self) -> Iterator[None]:
        """Allows the block its own `steps` and `seconds`, whatever the code around it has spent."""
        left, reserve, watch = self.left, self.reserve, self._watch
        self.restart()
        token = _in_use.set(self)
        try:
            yield
        finally:
            self.left, self.reserve, self._watch = left, reserve, watch and (watch[0], thread_time())
            _in_use.reset(token)

    def refill(self) -> None:
        """Call this when `left` is negative. It raises LimitError, unless another portion can be dealt."""
        if self.reserve is None:
            raise LimitError("the trial needs more steps")
        now, cut = thread_time(), _CUTS[self._refusals]
        worked, earlier = self._watch or (0.0, now)
        worked += min(max(now - earlier, 0), _LONGEST_PORTION_SECONDS)
        dealt = min(_PORTION - self.left, self.reserve)
        self.left, self.reserve, self._watch = self.left + dealt, self.reserve - dealt, (worked, now)
        if self.left < 0:
            self.give_up(f"{self.steps // cut:,} steps of work")
        if worked > self.seconds / min(cut, _CUTS[1]):
            self.give_up(f"{self.seconds / min(cut, _CUTS[1]):.1f} s of processor time")

    def discount_portion(self) -> None:
        """Leaves the current portion's time uncounted."""
        self._watch = self._watch and (self._watch[0], math.inf)

    def give_up(self, limit: str) -> NoReturn:
        lowered = ", to which an earlier refusal has lowered it" * bool(self._refusals)
        self._refusals = min(self._refusals + 1, len(_CUTS) - 1)
        raise LimitError(f"the expression needs more than the limit of {limit}{lowered}")


# Library functions take only the language's values, so they find their caller's budget here. Each thread has its own.
_in_use: ContextVar[Budget | None] = ContextVar("budget", default=None)


def charge(steps: int) -> None:
    if budget := _in_use.get():
        budget.left -= steps
        if budget.left < 0:
            budget.refill()
            # However far the budget has grown, one value must not fill the memory.
            if steps > budget.first_steps:
                budget.give_up(f"{budget.first_steps:,} steps for one value")


def allow_for_input(size: int) -> None:
    """Raises the budget for a file that was read, so that a large project is not refused as an endless rule is."""
    if budget := _in_use.get():
        size = max(size, _LEAST_BYTES)
        more = min(
            budget.first_steps * size // _BYTES_PER_GROWTH, budget.first_steps * MAX_BUDGET_GROWTH - budget.steps
        )
        budget.steps += more
        budget.seconds += size / _BYTES_PER_SECOND
        budget.discount_portion()
        if budget.reserve is not None:
            budget.reserve += more


def allow_for_paths(count: int) -> None:
    """Asking the file system about a path takes time, but no steps."""
    if budget := _in_use.get():
        budget.seconds += count / _PATHS_PER_SECOND


def working_time(seconds: float) -> float:
    """The seconds that have passed, but no more than this thread has worked since it last asked.

    A busy machine or a suspended process would otherwise use a budget up.
    """
    if budget := _in_use.get():
        earlier, budget.processor_time = budget.processor_time, thread_time()
        return min(seconds, budget.processor_time - earlier)
    return seconds
