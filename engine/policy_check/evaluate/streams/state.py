"""Changing a stream's state. This is the only place where a value that expressions see is changed in place."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

from policy_check.base.errors import EvaluationError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.streams.selection import Selection
from policy_check.expr import operations
from policy_check.expr.values import KEY_TYPES, NUMBERS, Option, describe, is_map
from policy_check.policy.stream_model import State

Slots = list[Any]

Action = Callable[[Any], None]


def initialise_state(slots: Slots, environment: Environment, selection: Selection) -> dict[int, Action]:
    """Puts the initial values into their slots. Returns the function that applies each update, by its number."""
    stream, names = selection.stream, selection.state
    cells = {name: _Cell(slots, state, environment) for name, state in stream.state.items() if name in names}
    updates = enumerate(stream.updates)
    return {number: cells[update.state].action(update.action) for number, update in updates if update.state in cells}


class _Cell:
    """One state in its slot. Each action is a method that takes what the update's body gave."""

    def __init__(self, slots: Slots, state: State, environment: Environment) -> None:
        self._slots, self._slot = slots, state.slot
        self._kind = type(state.initial) if state.in_place else None
        self._excess: slice | None = None
        if bound := state.keep_first or state.keep_last:
            most = _count("the most items to keep", environment.call(bound))
            self._excess = slice(most, None) if state.keep_first or not most else slice(-most)
        slots[state.slot] = copy(state.initial)

    def action(self, name: str) -> Action:
        if name == "set" and self._kind is None:
            return partial(self._slots.__setitem__, self._slot)
        method: Action = getattr(self, f"_{name}")
        return method

    def _set(self, value: Any) -> None:
        if self._kind is dict and is_map(value):
            self._slots[self._slot] = dict(value)
        elif self._kind is list and type(value) is list:
            items = self._slots[self._slot] = value.copy()
            if self._excess:
                del items[self._excess]
        else:
            operations.wrong_type("the new value", "map" if self._kind is dict else "list", value)

    def _add(self, number: Any) -> None:
        total = self._slots[self._slot]
        if type(number) not in NUMBERS or type(total) not in NUMBERS:
            raise EvaluationError(f"cannot add {describe(number)} to {describe(total)}")
        self._slots[self._slot] = total + number

    def _put(self, entry: list[Any]) -> None:
        key, value = entry
        self._slots[self._slot][key if type(key) in KEY_TYPES else operations.map_key(key)] = value

    def _remove(self, key: Any) -> None:
        if type(key) in KEY_TYPES:
            self._slots[self._slot].pop(key, None)

    def _append(self, item: Any) -> None:
        items = self._slots[self._slot]
        items.append(item)
        if self._excess:
            del items[self._excess]

    def _splice(self, arguments: list[Any]) -> None:
        items = self._slots[self._slot]
        start, count, new = _count("`splice`", arguments[0]), _count("`count`", arguments[1]), arguments[2]
        if type(new) is not list:
            operations.wrong_type("the `value` of `splice`", "list", new)
        if start + count > len(items):
            raise EvaluationError(f"cannot replace {count} items from index {start} in a list of {len(items)}")
        items[start : start + count] = new
        if self._excess:
            del items[self._excess]


def detached(value: Any) -> Any:
    """A copy that no later update can change."""
    if type(value) is list:
        return [detached(item) for item in value]
    if type(value) is dict:
        return {key: detached(item) for key, item in value.items()}
    return Option(detached(value.value)) if type(value) is Option and value.value is not None else value


def _count(subject: str, value: Any) -> int:
    if type(value) is not int:
        operations.wrong_type(subject, "int", value)
    if value < 0:
        raise EvaluationError(f"{subject} cannot be negative")
    return value
