"""One pass over a stream: each record goes through the rules, and then updates the state."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from policy_check.base.errors import EvaluationError, LimitError, PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.streams.fast_path import FAST_PATH_SHARE, Changes
from policy_check.evaluate.streams.plans import MAX_PLANS, Body, Plan, Planner
from policy_check.evaluate.streams.selection import Selection
from policy_check.evaluate.streams.state import Slots, detached, initialise_state
from policy_check.evaluate.streams.tally import Tally
from policy_check.expr.operations import wrong_type
from policy_check.expr.runtime import UNSET
from policy_check.policy import stream_model as layout
from policy_check.policy.model import Check, Rule
from policy_check.policy.stream_model import CONTENT, ERROR, FIXED, LINE, TORN, VALUE, Stream, Update
from policy_check.snapshot.records.document import Record, Records
from policy_check.snapshot.records.javascript_json import QUICK_PARSER, SHORT_LINE, joined_records, parse_long


class StreamPass:
    """It can be fed again when the file has grown. Without a file, it only holds the initial state."""

    def __init__(
        self, environment: Environment, file: Records | None, selection: Selection, *, for_repairs: bool = False
    ) -> None:
        stream = selection.stream
        self.selection = selection
        self.ended_by: str | None = None
        """The code of the final rule that has fired."""
        self.fired: set[str] = set()
        self.is_provisional = False
        """Whether the file is in the midst of a write, so that nothing can be said yet of how it ends."""
        # Why a rule or an update could not be evaluated, on the first line where it could not.
        self.rule_errors: dict[str, PolicyCheckError] = {}
        self.state_errors: dict[str, PolicyCheckError] = {}

        self._is_strict = file is None or file.strict
        # In a scope, a failure has the item's id.
        self._place = f"{file.path}: " if file and not environment.id else ""
        self._first_line = 1
        self.unread: dict[str, str] = {}
        """The first cause of each kind of fault in the lines."""

        self._stream = stream
        self._module = environment.context.module
        self._budget = self._module.budget
        self._first_view = layout.FIRST_STATE + len(stream.state)
        self._no_views = [UNSET] * stream.view_slots
        self._slots: Slots = [None] * self._first_view + self._no_views
        self.move_to(environment, file)
        self._slots[FIXED] = [None] + [UNSET] * (stream.fixed_slots - 1)
        self._slots[LINE], self._slots[TORN] = 0, False
        self._rules = {rule.code: rule for rule in selection.rules}
        self._running = set(self._rules)
        self._guards: dict[str, set[str]] = {}
        for rule in environment.context.policy.rules:
            self._guards[rule.code] = self._with_guards(rule.requires)
        self._plans: dict[str | None, Plan] = {}
        self._special_plans: dict[str, Plan] = {}
        with self._budget.renewed():
            self._actions = initialise_state(self._slots, environment, selection)
            self._planner = Planner(environment, stream, self._slots, selection)
        self.tally = Tally(environment, stream, self._slots, file.path if file else "", for_repairs)

    def move_to(self, environment: Environment, file: Records | None) -> None:
        """Looks names up in this environment from now on."""
        self._slots[layout.NAMES] = _Names(environment, self._stream, file, self._slots)

    def state(self, name: str) -> Any:
        return self._slots[self._stream.state[name].slot]

    def unset(self, name: str) -> None:
        """Prepares for reading a tail, which has no header: the state is UNSET until an update sets it."""
        self._slots[self._stream.state[name].slot] = UNSET
        self._slots[LINE] = 1

    def feed(self, batches: Iterable[list[bytes]], *, torn: bool = False) -> None:
        self._slots[TORN] = torn
        with self._budget.renewed():
            for lines in batches:
                self._feed(lines)

    def refuse_unread(self, file: Records) -> None:
        """Raises UnreadError for a line or an end that was not read, unless the policy deals with that."""
        for fault, cause in self.unread.items():
            file.refuse_unless_handled(fault, cause)
        file.refuse_unread_end(torn_matters=not self.is_provisional)

    def _feed(self, lines: list[bytes]) -> None:
        """The hot loop. It only finds out that a record is sound; any other is examined again, from the start."""
        slots, plans, budget = self._slots, self._plans, self._budget
        steps = budget.steps // FAST_PATH_SHARE
        key_of = self._module.function(self._stream.key)
        views, no_views = slice(self._first_view, None), self._no_views
        parse = QUICK_PARSER.for_lines(lines)
        budget.reserve = None
        for number, content in enumerate(lines, slots[LINE] + 1):
            slots[LINE], slots[CONTENT] = number, content
            slots[views] = no_views
            budget.left = steps
            try:
                slots[VALUE] = parse(content) if len(content) <= SHORT_LINE else parse_long(content, parse)
                plan = plans.get(key_of(slots)) or self._plan()
                slots[FIXED] = plan.fixed
                changes = plan.fast_path.run(slots)
            except Exception:
                changes = None
            if changes is None:
                changes = self._examine()
                budget.reserve = None
            if changes:
                self._apply(changes)

    def _apply(self, changes: Changes) -> None:
        """An update stops at the first of its items that cannot be applied."""
        failed = None
        for number, arguments in changes:
            try:
                if number != failed:
                    self._actions[number](arguments)
            except PolicyCheckError as error:
                failed = number
                self._note_failure(self._stream.updates[number], error)

    def _examine(self) -> Changes:
        """Runs each rule on the record in the slots. Returns the changes to the state."""
        slots = self._slots
        slots[self._first_view :] = self._no_views
        self._budget.restart()
        record = slots[layout.NAMES][self._stream.name]
        if record.error and self._take_unusual_line(record.error):
            return []
        slots[VALUE], slots[ERROR] = record.value, record.error
        plan = self._plan()
        slots[FIXED] = plan.fixed

        fired: set[str] = set()
        unsound: set[str] = set()
        for code, checks in plan.checks.items():
            if unsound.isdisjoint(self._guards[code]):
                fires = self._run(self._rules[code], checks)
                if fires is not False:
                    unsound.add(code)
                if fires:
                    fired.add(code)
        self._budget.restart()
        due = (each for each in plan.updates if self._is_due(each[0], fired, unsound))
        changes = [change for update, body in due for change in self._changes(update, body)]
        slots[ERROR] = None
        return changes

    def _take_unusual_line(self, error: str) -> bool:
        """Deals with a line that is blank or holds several records, and returns True. Any other is noted as unread."""
        slots = self._slots
        line, content = slots[LINE], slots[CONTENT]
        if not self._is_strict and content.isspace():
            self._first_line += line == self._first_line
            return True
        records = [] if self._is_strict else joined_records(content)
        for record in records:
            slots[CONTENT] = record
            self._apply(self._examine())
        if not records:
            self.unread.setdefault(
                "first line" if self._is_header() else "line", f"line {line}: it is not JSON: {error}"
            )
        return bool(records)

    def _is_header(self) -> bool:
        return self._stream.header and self._slots[LINE] == self._first_line

    def _plan(self) -> Plan:
        slots = self._slots
        is_header = self._is_header()
        if is_header or slots[ERROR]:
            kind = layout.HEADER if is_header else layout.INVALID
            if kind not in self._special_plans:
                self._special_plans[kind] = self._planner.plan(kind, None, self._running)
            return self._special_plans[kind]
        key = self._key()
        if key not in self._plans:
            if len(self._plans) == MAX_PLANS:
                self._plans.clear()
            self._plans[key] = self._planner.plan(layout.ANY, key, self._running)
        self._planner.note_use(self._plans[key])
        return self._plans[key]

    def _key(self) -> str | None:
        try:
            key = self._module.call(self._stream.key, self._slots)
        except EvaluationError:
            value = self._slots[VALUE]
            if not self._is_strict and type(value) is list and any(type(item) is dict for item in value):
                self.unread.setdefault("line", f"line {self._slots[LINE]}: it is a list, and each record needs a line")
            return None
        return key if type(key) is str else None

    def _run(self, rule: Rule, checks: list[tuple[Check, Body]]) -> bool | None:
        """Whether the rule fires; None if it cannot be evaluated."""
        is_reported = rule.code in self.selection.reported and self.ended_by in (None, rule.code)
        self._budget.restart()
        try:
            for check, body in checks:
                raws = body(self._slots)
                if check.exemption:
                    raws = [raw for raw in raws if not self.tally.is_exempt(rule, check, raw)]
                for raw in raws if is_reported else ():
                    self.tally.add(rule, check, raw)
                    if _is_final(raw["final"]) and self.ended_by is None:
                        self._end(rule)
                if raws:
                    self.fired.add(rule.code)
                    return True
        except Exception as error:
            explained = self._explained(error)
            if self.ended_by in (None, rule.code):
                self.rule_errors.setdefault(rule.code, explained)
            return None
        return False

    def _end(self, final_rule: Rule) -> None:
        """After a final rule has fired, only the rules that it or an update requires still run."""
        self.ended_by = final_rule.code
        updates = (update for update in self._stream.updates if update.state in self.selection.state)
        self._running = self._with_guards({final_rule.code}.union(*(update.requires for update in updates)))
        self._plans.clear()
        self._special_plans.clear()

    def _with_guards(self, codes: Iterable[str]) -> set[str]:
        """These rules, and all that they require, directly or not."""
        return {guard for code in codes for guard in (code, *self._guards[code])}

    def _is_due(self, update: Update, fired: set[str], unsound: set[str]) -> bool:
        if update.if_fired and fired.isdisjoint(update.if_fired):
            return False
        return not (unsound and update.requires) or unsound.isdisjoint(self._with_guards(update.requires))

    def _changes(self, update: Update, body: Body) -> Changes:
        try:
            changes: Changes = detached(body(self._slots)) if update.may_alias else body(self._slots)
        except Exception as error:
            self._note_failure(update, error)
            return []
        return changes

    def _note_failure(self, update: Update, error: Exception) -> None:
        self.state_errors.setdefault(update.state, self._explained(error))

    def _explained(self, error: Exception) -> PolicyCheckError:
        """The error with its line. A limit is raised, since every further record could take as long to reach it."""
        explained = self._module.explain(error)
        if not isinstance(explained, PolicyCheckError):
            raise error
        # A copy, since a view's error is raised again for each reader, and its traceback holds the record.
        placed = type(explained)(f"{self._place}line {self._slots[LINE]}: {explained.message}", explained.hint)
        vars(placed).update(span=getattr(explained, "span", None))
        if isinstance(placed, LimitError):
            raise placed
        return placed


class _Names:
    """What code on records looks up by name: the record as a whole, and all that is fixed for the file."""

    def __init__(self, environment: Environment, stream: Stream, file: Records | None, slots: Slots) -> None:
        self._environment, self._record_name, self._file, self._slots = environment, stream.name, file, slots

    def __getitem__(self, name: str) -> Any:
        if name != self._record_name:
            # Not on the record's budget, since a limit that is reached here is remembered for every reader.
            with self._environment.fresh_budget():
                return self._environment[name]
        slots = self._slots
        assert self._file
        return Record(self._file, slots[LINE], slots[CONTENT], torn=slots[TORN], key=slots[FIXED][layout.KEY])


def _is_final(value: Any) -> bool:
    return value if type(value) is bool else wrong_type("`final`", "bool", value)
