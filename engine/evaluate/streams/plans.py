"""Deciding, once for each file and key, which checks and updates a record goes through."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from policy_check.engine.errors import EvaluationError, PolicyCheckError
from policy_check.engine.evaluate.environment import Environment
from policy_check.engine.evaluate.streams.selection import Selection
from policy_check.engine.evaluate.streams.shortcuts import NO_SHORTCUT, Shortcuts
from policy_check.engine.evaluate.streams.state import Slots
from policy_check.engine.expr.runtime import UNSET
from policy_check.engine.policy.model import Check
from policy_check.engine.policy.streams.model import ANY, FIXED, SPECIAL_KEYS, Stream, Trigger, Update

Body = Callable[[Slots], Any]

MAX_PLANS = 2000
"""That are kept at a time. A file may give every record a key of its own."""


class Plan:
    __slots__ = ("checks", "fixed", "shortcut", "updates")

    def __init__(self, fixed: list[Any]) -> None:
        self.fixed = fixed
        self.checks: dict[str, list[tuple[Check, Body]]] = {}
        """By the code of their rule."""
        self.updates: list[tuple[Update, Body]] = []
        self.shortcut = NO_SHORTCUT

    def copy(self) -> "Plan":
        """Only the fixed values are filled in later."""
        other = Plan(self.fixed.copy())
        other.checks, other.updates, other.shortcut = self.checks, self.updates, self.shortcut
        return other


class _Candidate(NamedTuple):
    owner: str
    """The code of a check's rule, or the name of an update's state."""
    part: Check | Update
    trigger: Trigger


class Planner:
    def __init__(self, environment: Environment, stream: Stream, slots: Slots, selection: Selection) -> None:
        self._environment, self._stream, self._slots = environment, stream, slots
        self._module = environment.context.module
        self._shortcuts = Shortcuts(self._module, stream, slots)
        self._candidates = [
            *(
                _Candidate(rule.code, check, stream.checks[check.key])
                for rule in selection.rules
                for check in rule.checks
                if check.key in stream.checks
            ),
            *(_Candidate(each.state, each, each.trigger) for each in stream.updates if each.state in selection.state),
        ]
        self._errors: dict[int, PolicyCheckError] = {}
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for number, candidate in enumerate(self._candidates):
            for key in self._keys(number, candidate.trigger):
                self._by_key[key].append(number)

    def plan(self, kind: str, key: str | None, codes: Collection[str]) -> Plan:
        """For the rules with these codes. `kind` is one of the special keys."""
        # A record cannot pass for a header by having its key.
        keys = [kind] if key is None or key in SPECIAL_KEYS else [ANY, key]
        numbers = sorted({number for key in keys for number in self._by_key.get(key, ())})
        numbers = [number for number in numbers if self._is_running(self._candidates[number], codes)]
        occasion = (kind, key, *(self._candidates[number].trigger.body for number in numbers))
        earlier = self._environment.context.plans
        if occasion in earlier and not self._errors and self._holds_here(earlier[occasion]):
            return earlier[occasion].copy()

        plan = Plan([key] + [UNSET] * (self._stream.fixed_slots - 1))
        self._slots[FIXED] = plan.fixed
        bodies = list(self._bodies(numbers))
        for (owner, part, _), body in bodies:
            if isinstance(part, Update):
                plan.updates.append((part, body))
            else:
                plan.checks.setdefault(owner, []).append((part, body))
        if any(type(body) is _Failing for _, body in bodies):
            return plan
        if kind == ANY:
            checks = {code: [check.key for check, _ in checks] for code, checks in plan.checks.items()}
            plan.shortcut = self._shortcuts.past(checks, [update for update, _ in plan.updates if not update.if_fired])
        if len(earlier) == MAX_PLANS:
            earlier.clear()
        earlier[occasion] = plan.copy()
        return plan

    def _is_running(self, candidate: _Candidate, codes: Collection[str]) -> bool:
        return isinstance(candidate.part, Update) or candidate.owner in codes

    def _holds_here(self, plan: Plan) -> bool:
        """Whether all that went into the plan of another file is the same in this one. `==` would take 1 for true."""
        here = self._environment
        read = ((name, plan.fixed[slot]) for name, slot in self._stream.name_slots.items())
        try:
            return all(value is UNSET or value is here[name] or repr(value) == repr(here[name]) for name, value in read)
        except (PolicyCheckError, RecursionError, ValueError):
            return False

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

    def _bodies(self, numbers: list[int]) -> Iterator[tuple[_Candidate, Body]]:
        """What applies. Where that cannot be decided, the error is raised when the body would have run."""
        for number in numbers:
            candidate = self._candidates[number]
            gate = candidate.trigger.gate
            try:
                if number in self._errors:
                    raise self._errors[number]
                if not gate or self._module.call(gate, self._slots):
                    yield candidate, self._module.function(candidate.trigger.body)
            except PolicyCheckError as error:
                yield candidate, _Failing(error)


class _Failing:
    def __init__(self, error: PolicyCheckError) -> None:
        self._error = error

    def __call__(self, slots: Slots) -> Any:
        raise self._error.with_traceback(None)
