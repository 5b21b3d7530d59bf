"""The fast path: one compiled function for all the checks and updates of a common kind of record."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.evaluate.environment import Context
from policy_check.evaluate.streams.state import Slots
from policy_check.expr.budget import Budget
from policy_check.expr.runtime import Compiled, Module
from policy_check.policy.stream_model import FAST_PATH, Recipe, Syntax

RECORDS_BEFORE_COMPILING = 500
"""Examining this many takes about as long as compiling does."""

FAST_PATH_SHARE = 1000
"""The fast path gets the budget divided by this. A record that needs more is examined rule by rule."""

Changes = list[list[Any]]
"""Pairs of an update's number and its arguments, in the order of the numbers."""


class FastPath:
    run: Callable[[Slots], Changes | None]
    """Gives the changes of a record that is surely sound. For any other it gives None, or raises."""

    def __init__(self) -> None:
        self.run = lambda _: None


NO_FAST_PATH = FastPath()


class _CompiledFastPath(FastPath):
    """Loaded from the user's cache, or else compiled once enough records have come."""

    def __init__(self, syntax: Syntax, recipe: Recipe, budget: Budget) -> None:
        self._syntax, self._recipe, self._budget = syntax, recipe, budget
        self._entry = cache_entry("fast-paths", (syntax.digest, recipe))
        self._records = 0
        self.run = self._count
        if program := read_entry(self._entry):
            self._load(program)

    def _count(self, slots: Slots) -> Changes | None:
        self._records += 1
        if self._records < RECORDS_BEFORE_COMPILING:
            return None
        from policy_check.policy.streams.specialising import compile_fast_path

        self.run = NO_FAST_PATH.run
        if program := compile_fast_path(self._syntax, self._recipe):
            write_entry(self._entry, program)
            self._load(program)
        return self.run(slots)

    def _load(self, program: Compiled) -> None:
        self.run = Module(program, self._budget).function(FAST_PATH)


def fast_path_for(context: Context, syntax: Syntax, recipe: Recipe) -> FastPath:
    if not context.fast_path:
        return NO_FAST_PATH
    known: dict[object, FastPath] = context.fast_paths
    if (key := (syntax.digest, recipe)) not in known:
        known[key] = _CompiledFastPath(syntax, recipe, context.module.budget)
    return known[key]
