"""One function in the place of all the checks and updates of a kind of record, once enough of that kind have come."""

from __future__ import annotations

import marshal
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from policy_check.engine.cache import cache_entry, read_entry, write_entry
from policy_check.engine.evaluate.streams.state import Slots
from policy_check.engine.expr.runtime import Module
from policy_check.engine.limits import MAX_EXPRESSION_STEPS
from policy_check.engine.policy.streams.model import SHORTCUT, Recipe, Syntax

RECORDS_BEFORE_COMPILING = 500
"""Examining this many takes about as long as compiling does."""

SHORTCUT_STEPS = MAX_EXPRESSION_STEPS // 1000
"""A record that takes more is examined, so that it is the rules' own work that meets the limit or does not."""

Changes = list[list[Any]]
"""Pairs of an update's number and its arguments, in the order of the numbers."""


class Shortcut:
    run: Callable[[Slots], Changes | None]
    """Gives the changes of a record that is surely sound. For any other it gives None, or raises."""

    def __init__(self) -> None:
        self.run = lambda _: None


NO_SHORTCUT = Shortcut()


class _CompiledShortcut(Shortcut):
    """It is kept in the user's cache, as the policy that it comes from is."""

    def __init__(self, syntax: Syntax, recipe: Recipe) -> None:
        self._syntax, self._recipe = syntax, recipe
        self._entry = cache_entry("shortcuts", (syntax.digest, recipe))
        self._records = 0
        self.run = self._count
        if program := read_entry(self._entry):
            self._load(program)

    def _count(self, slots: Slots) -> Changes | None:
        self._records += 1
        if self._records < RECORDS_BEFORE_COMPILING:
            return None
        from policy_check.engine.policy.streams.specialising import specialised

        self.run = NO_SHORTCUT.run
        if program := specialised(self._syntax, self._recipe):
            write_entry(self._entry, program)
            self._load(program)
        return self.run(slots)

    def _load(self, program: bytes) -> None:
        self.run = Module(marshal.loads(program)).function(SHORTCUT)


shortcut_for = lru_cache(maxsize=256)(_CompiledShortcut)
