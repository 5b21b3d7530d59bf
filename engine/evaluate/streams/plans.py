"""Deciding, once for each file and key, which checks and updates a record goes through."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, NamedTuple

from policy_check.engine.errors import EvaluationError, PolicyCheckError
from policy_check.engine.evaluate.environment import Environment
from policy_check.engine.evaluate.streams.selection import Selection
from policy_check.engine.evaluate.streams.state import Cell, Slots, detached
from policy_check.engine.expr.runtime import UNSET
from policy_check.engine.policy.model import Check
from policy_check.engine.policy.streams.model import ANY, FIXED, SPECIAL_KEYS, Stream, Trigger, Update

Body = Callable[[Slots], Any]
Change = tuple[Body, Callable[[Any], None], str]
"""An update that is ready to run: what computes its arguments, what applies them, and the name of its state."""


class Plan:
    __slots__ = ("changes", "checks", "fixed", "screens", "usual_changes")

    def __init__(self, fixed: list[Any]) -> None:
        self.fixed = fixed
        self.checks: dict[str, list[tuple[Check, Body]]] = {}
        """By the code of their rule."""
        self.screens: list[Body] = []
        """On a sound record, none of these gives true or fails."""
        self.changes: list[tuple[Update, Change]] = []
        self.usual_changes: list[Change] = []
        """Those for a sound record."""


class _Candidate(NamedTuple):
    owner: str
    """The code of a check's rule, or the name of an update's state."""
    part: Check | Update
    trigger: Trigger


class Planner:
    def __init__(self, environment: Environment, stream: Stream, slots: Slots, selection: Selection) -> None:
        self.postponed: deque[tuple[Callable[[Any], None], Any, str]] = deque()
        """Changes that wait for the end of the record, because a later update has to see the state without them."""
        self._environment, self._stream, self._slots = environment, stream, slots
        self._module = environment.context.module
        state = {name: each for name, each in stream.state.items() if name in selection.state}
        self._cells = {name: Cell(slots, each, environment) for name, each in state.items()}
        self._candidates = [
            *(
                _Candidate(rule.code, check, stream.checks[check.key])
                for rule in selection.rules
                for check in rule.checks
                if check.key in stream.checks
            ),
            *(_Candidate(name, update, update.trigger) for name, each in state.items() for update in each.updates),
        ]
        self._errors: dict[int, PolicyCheckError] = {}
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for number, candidate in enumerate(self._candidates):
            for key in self._keys(number, candidate.trigger):
                self._by_key[key].append(number)

    def plan(self, kind: str, key: str | None, codes: Collection[str]) -> Plan:
        """For the rules with these codes. `kind` is one of the special keys."""
        plan = Plan([key] + [UNSET] * (self._stream.fixed_slots - 1))
        self._slots[FIXED] = plan.fixed
        updates = []
        # A record cannot pass for a header by having its key.
        for (owner, part, _), body in self._bodies([kind] if key is None or key in SPECIAL_KEYS else [ANY, key]):
            if isinstance(part, Update):
                updates.append((owner, part, body))
            elif owner in codes:
                plan.checks.setdefault(owner, []).append((part, body))
        for code, checks in plan.checks.items():
            self._add_screen(plan, code, checks)
        self._add_changes(plan, updates)
        return plan

    def _keys(self, number: int, trigger: Trigger) -> Collection[str]:
        if not isinstance(trigger.on, str):
            return trigger.on
        try:
            keys: Collection[str] = self._environment.call(trigger.on)
            if type(keys) not in (list, dict) or not all(type(key) is str for key in keys):
                raise EvaluationError("`on` must give a list of strings")
        except PolicyCheckError as error:
            self._errors[number] = error
            return SPECIAL_KEYS
        return keys

    def _bodies(self, keys: list[str]) -> Iterator[tuple[_Candidate, Body]]:
        """What applies. Where that cannot be decided, the error is raised when the body would have run."""
        for number in sorted({number for key in keys for number in self._by_key.get(key, ())}):
            candidate = self._candidates[number]
            gate = candidate.trigger.gate
            try:
                if number in self._errors:
                    raise self._errors[number]
                if not gate or self._module.call(gate, self._slots):
                    yield candidate, self._module.function(candidate.trigger.body)
            except PolicyCheckError as error:
                yield candidate, _Failing(error)

    def _add_screen(self, plan: Plan, code: str, checks: list[tuple[Check, Body]]) -> None:
        screen, applying = self._stream.screens[code], [check.key for check, _ in checks]
        for key, slot in screen.switches.items():
            plan.fixed[slot] = key in applying
        plan.screens += [body for _, body in checks if isinstance(body, _Failing)]
        plan.screens.append(self._module.function(screen.test))

    def _add_changes(self, plan: Plan, updates: list[tuple[str, Update, Body]]) -> None:
        last_reader = {name: at for at, (_, update, _) in enumerate(updates) for name in update.trigger.state}
        for state, update, body in updates:
            apply = self._cells[state].action(update.action)
            if any(state == other for other, _, _ in updates[: last_reader.get(state, 0)]):
                apply = partial(self._postpone, apply, state)
            change = partial(_detaching, body) if update.may_alias else body, apply, state
            plan.changes.append((update, change))
        plan.usual_changes = [change for update, change in plan.changes if not update.if_fired]

    def _postpone(self, apply: Callable[[Any], None], state: str, arguments: Any) -> None:
        self.postponed.append((apply, arguments, state))


class _Failing:
    def __init__(self, error: PolicyCheckError) -> None:
        self._error = error

    def __call__(self, slots: Slots) -> Any:
        raise self._error.with_traceback(None)


def _detaching(body: Body, slots: Slots) -> list[Any]:
    return [detached(each) for each in body(slots)]
