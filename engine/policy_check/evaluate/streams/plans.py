"""Deciding, once for each file and key, which checks and updates a record goes through."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from operator import is_
from typing import Any, NamedTuple

from policy_check.base.errors import EvaluationError, PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.streams.fast_path import NO_FAST_PATH, fast_path_for
from policy_check.evaluate.streams.selection import Selection
from policy_check.evaluate.streams.state import Slots
from policy_check.expr.runtime import UNSET
from policy_check.expr.values import type_name
from policy_check.policy.model import Check
from policy_check.policy.stream_model import ANY, FIXED, SPECIAL_KEYS, Known, Recipe, Stream, Trigger, Update

Body = Callable[[Slots], Any]

MAX_PLANS = 2000
"""The most that are kept, since a file may give every record a key of its own."""

USES_BEFORE_FAST_PATH = 8
"""By then the records have filled the fixed slots that a usual one reads."""


class Plan:
    __slots__ = ("checks", "fast_path", "fixed", "occasion", "updates", "uses")

    def __init__(self, fixed: list[Any], occasion: object) -> None:
        self.fixed = fixed
        self.occasion = occasion
        """Plans with equal occasions can be used in each other's files. None if a gate failed."""
        self.checks: dict[str, list[tuple[Check, Body]]] = {}
        """By the code of their rule."""
        self.updates: list[tuple[Update, Body]] = []
        self.fast_path = NO_FAST_PATH
        self.uses = 0

    def copy(self) -> "Plan":
        other = Plan(self.fixed.copy(), self.occasion)
        other.checks, other.updates, other.fast_path, other.uses = self.checks, self.updates, self.fast_path, self.uses
        return other

    def recipe(self, stream: Stream) -> Recipe | None:
        """The recipe of its fast path. None if an update has to copy what it stores."""
        updates = [update for update, _ in self.updates if not update.if_fired]
        if any(update.may_alias for update in updates):
            return None
        screens = [stream.screens[code] for code in self.checks]
        applying = {check.key for checks in self.checks.values() for check, _ in checks}
        known: list[Known] = [(slot, key in applying) for screen in screens for key, slot in screen.switches.items()]
        tests, bodies = tuple(screen.test for screen in screens), tuple(update.trigger.body for update in updates)
        for slot in sorted({slot for key in tests + bodies for slot in stream.fixed_reads[key]}):
            if (value := self.fixed[slot]) is not UNSET:
                known.append((slot, value if type(value) is bool else type_name(value)))
        return Recipe(tests, bodies, tuple(known))


class _Candidate(NamedTuple):
    owner: str
    """The code of a check's rule, or the name of an update's state."""
    part: Check | Update
    trigger: Trigger


class Planner:
    def __init__(self, environment: Environment, stream: Stream, slots: Slots, selection: Selection) -> None:
        self._environment, self._stream, self._slots = environment, stream, slots
        self._module = environment.context.module
        self._of_earlier_files: dict[object, tuple[Plan, dict[str, Any]]] = environment.context.record_plans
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
        """The plan for the rules with these codes. `kind` is one of the special keys."""
        # A record cannot pass for a header by having its key.
        keys = [kind] if key is None or key in SPECIAL_KEYS else [ANY, key]
        numbers = sorted({number for key in keys for number in self._by_key.get(key, ())})
        numbers = [number for number in numbers if _is_running(self._candidates[number], codes)]
        occasion = (self._stream.name, kind, key, *(self._candidates[number].trigger.body for number in numbers))
        with self._module.budget.renewed():
            earlier, read = self._of_earlier_files.get(occasion, (None, {}))
            if earlier and not self._errors and self._holds_here(read):
                return earlier.copy()
            plan = self._fill(Plan([key] + [UNSET] * (self._stream.fixed_slots - 1), occasion), numbers)
        self._keep(plan)
        return plan

    def note_use(self, plan: Plan) -> None:
        plan.uses += 1
        if plan.uses == USES_BEFORE_FAST_PATH and plan.occasion and (recipe := plan.recipe(self._stream)):
            plan.fast_path = fast_path_for(self._environment.context, self._stream.syntax, recipe)
            self._keep(plan)

    def _fill(self, plan: Plan, numbers: list[int]) -> Plan:
        self._slots[FIXED] = plan.fixed
        for (owner, part, _), body in self._bodies(numbers):
            if isinstance(part, Update):
                plan.updates.append((part, body))
            else:
                plan.checks.setdefault(owner, []).append((part, body))
            if type(body) is _Failing:
                plan.occasion = None
        return plan

    def _keep(self, plan: Plan) -> None:
        if len(self._of_earlier_files) == MAX_PLANS:
            self._of_earlier_files.clear()
        if plan.occasion:
            values = ((name, plan.fixed[slot]) for name, slot in self._stream.name_slots.items())
            self._of_earlier_files[plan.occasion] = plan.copy(), {name: v for name, v in values if v is not UNSET}

    def _holds_here(self, read: dict[str, Any]) -> bool:
        """Whether the values that another file's plan read are the same in this file."""
        try:
            return all(_plainly_same(value, self._environment[name]) for name, value in read.items())
        except PolicyCheckError:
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
        """The candidates whose gates hold. If a gate fails, its error is raised when the body would have run."""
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


def _is_running(candidate: _Candidate, codes: Collection[str]) -> bool:
    return isinstance(candidate.part, Update) or candidate.owner in codes


def _plainly_same(one: Any, other: Any) -> bool:
    """`==` alone would take 1 for true, and could take very long over nested values."""
    if one is other:
        return True
    if type(one) is type(other) is dict:
        # A map that each file merges from the same constants.
        return len(one) == len(other) and all(map(is_, one, other)) and all(map(is_, one.values(), other.values()))
    is_plain = type(one) in (str, int) or (type(one) is list and set(map(type, one)) <= {str})
    return is_plain and type(one) is type(other) and one == other
