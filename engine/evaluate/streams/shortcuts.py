"""One function in the place of all the checks and updates of a kind of record, once enough of that kind have come."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from policy_check.engine.cache import cache_entry, read_entry, write_entry
from policy_check.engine.errors import LimitError
from policy_check.engine.evaluate.streams.state import Slots
from policy_check.engine.expr.runtime import Module
from policy_check.engine.expr.values import type_name
from policy_check.engine.expr.work import meter
from policy_check.engine.limits import MAX_EXPRESSION_STEPS
from policy_check.engine.policy.streams.model import FIXED, SHORTCUT, Known, Recipe, Stream, Syntax, Update

RECORDS_BEFORE_COMPILING = 500
"""Examining this many takes about as long as compiling does."""

Changes = list[list[Any]]
"""Pairs of an update's number and its arguments."""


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


_shared_shortcut = lru_cache(maxsize=256)(_CompiledShortcut)


class Shortcuts:
    """Those of one pass."""

    def __init__(self, module: Module, stream: Stream, slots: Slots) -> None:
        self._module, self._stream, self._slots = module, stream, slots
        self._met_limit = False

    def past(self, checks: Mapping[str, Sequence[str]], updates: Sequence[Update]) -> Shortcut:
        """For the fixed values in the slots. `checks` has the keys of those that apply, by the code of their rule."""
        if self._met_limit or any(update.may_alias for update in updates):
            return NO_SHORTCUT
        screens = [self._stream.screens[code] for code in checks]
        switches = [
            (slot, key in applying)
            for screen, applying in zip(screens, checks.values(), strict=True)
            for key, slot in screen.switches.items()
        ]
        tests, bodies = tuple(screen.test for screen in screens), tuple(update.trigger.body for update in updates)
        known = self._known(tests + bodies)
        return _shared_shortcut(self._stream.syntax, Recipe(tests, bodies, (*switches, *known)))

    def _known(self, keys: Sequence[str]) -> list[Known]:
        """Fills the fixed slots that these may read. One that fails is left for a record that does read it."""
        slots, known = self._slots, []
        fillers = {slot: filler for key in keys for slot, filler in self._stream.fixed_reads[key].items()}
        for slot, filler in fillers.items():
            meter.left = MAX_EXPRESSION_STEPS
            try:
                value = slots[FIXED][slot] = self._module.function(filler)(slots)
            except Exception as error:
                # It takes seconds to reach a limit, so that must not be done again for each key.
                self._met_limit = isinstance(error, LimitError)
                if self._met_limit:
                    break
            else:
                known.append((slot, value if type(value) is bool else type_name(value)))
        return known
