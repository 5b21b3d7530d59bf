"""Deciding, once for each file and key, which checks and updates a record goes through."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from policy_check.engine.errors import EvaluationError, PolicyCheckError
from policy_check.engine.evaluate.environment import Environment
from policy_check.engine.evaluate.stream_state import Cell, Slots, detached
from policy_check.engine.expr.runtime import UNSET
from policy_check.engine.policy.model import Check, Rule
from policy_check.engine.policy.streams_model import ANY, FIXED, SPECIAL_KEYS, Stream, Trigger, Update

Body = Callable[[Slots], list[Any]]


class Change(NamedTuple):
    """An update that is ready to run."""

    compute: Body
    apply: Callable[[Any], None]
    is_postponed: bool
    """Whether it waits for the end of the record, because a later update has to see the state without it."""
    state: str
    update: Update


class Plan(NamedTuple):
    fixed: list[Any]
    bodies: tuple[Body, ...]
    """Of all the checks. On a sound record each gives an empty list."""
    usual_changes: tuple[Change, ...]
    """Those for a record on which no rule fires."""
    rules: tuple[tuple[Rule, list[tuple[Check, Body]]], ...]
    changes: tuple[Change, ...]


class Planner:
    def __init__(self, environment: Environment, stream: Stream, slots: Slots, state: Collection[str]) -> None:
        self._environment, self._stream, self._slots = environment, stream, slots
        self._module = environment.context.module
        self._cells = {name: Cell(slots, each, environment) for name, each in stream.state.items() if name in state}
        self._keys: dict[str, Collection[str]] = {}

    def plan(self, kind: str, key: str | None, rules: Collection[Rule]) -> Plan:
        """`kind` is one of the special keys. This leaves the plan's fixed values in their slot."""
        fixed = self._slots[FIXED] = [key] + [UNSET] * (self._stream.fixed_slots - 1)
        # A record cannot pass for a header by having its key.
        names = frozenset([kind] if key is None or key in SPECIAL_KEYS else [ANY, key])
        triggers, planned = self._stream.checks, []
        for rule in rules:
            on_records = (check for check in rule.checks if check.key in triggers)
            if checks := [(check, body) for check in on_records if (body := self._body(triggers[check.key], names))]:
                planned.append((rule, checks))
        changes = self._changes(names)
        return Plan(
            fixed=fixed,
            bodies=tuple(body for _, checks in planned for _, body in checks),
            usual_changes=tuple(change for change in changes if not change.update.if_fired),
            rules=tuple(planned),
            changes=changes,
        )

    def _changes(self, names: frozenset[str]) -> tuple[Change, ...]:
        chosen = [
            (state, update, body)
            for state in self._cells
            for update in self._stream.state[state].updates
            if (body := self._body(update.trigger, names))
        ]
        changes, postponed = [], set()
        for position, (state, update, body) in enumerate(chosen):
            if any(state in later.trigger.state for _, later, _ in chosen[position + 1 :]):
                postponed.add(state)
            compute = partial(_detaching, body) if update.may_alias else body
            changes.append(Change(compute, self._cells[state].action(update.action), state in postponed, state, update))
        return tuple(changes)

    def _body(self, trigger: Trigger, names: frozenset[str]) -> Body | None:
        """None if it cannot apply. If that cannot be decided, the error is raised where the body would have run."""
        try:
            if names.isdisjoint(self._on(trigger)) or (
                trigger.gate and not self._module.call(trigger.gate, self._slots)
            ):
                return None
        except PolicyCheckError as error:
            return partial(_failing, error)
        return self._module.function(trigger.body)

    def _on(self, trigger: Trigger) -> Collection[str]:
        if not isinstance(trigger.on, str):
            return trigger.on
        if trigger.on not in self._keys:
            keys = self._environment.call(trigger.on)
            if type(keys) not in (list, dict) or not all(type(key) is str for key in keys):
                raise EvaluationError("`on` must give a list of strings")
            self._keys[trigger.on] = keys
        return self._keys[trigger.on]


def _detaching(body: Body, slots: Slots) -> list[Any]:
    return [detached(each) for each in body(slots)]


def _failing(error: PolicyCheckError, slots: Slots) -> list[Any]:
    raise error.with_traceback(None)
