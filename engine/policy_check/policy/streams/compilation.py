"""Compiling one stream, its state, and the checks that run on records."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from policy_check.base.errors import did_you_mean
from policy_check.expr import nodes
from policy_check.expr.analysis import selected_keys
from policy_check.expr.conditions import FALSE
from policy_check.expr.values import type_name
from policy_check.policy.definitions import Definitions
from policy_check.policy.lowering import NULL, Clause, map_of
from policy_check.policy.model import Check, Rule
from policy_check.policy.outline import Outline
from policy_check.policy.places import Place
from policy_check.policy.stream_model import FIRST_STATE, Needs, State, Stream, Update
from policy_check.policy.streams.reads import Reads, defined_name
from policy_check.policy.streams.slots import Slots
from policy_check.policy.streams.triggers import (
    Draft,
    action_of,
    arguments_of,
    define_screen,
    define_trigger,
    settlement,
)

_BOUNDS = ("keep_first", "keep_last")
_POSITIONAL_FIELDS = frozenset(["line", "repeats", "torn"])


class StreamCompilation:
    """Use in this order: `add_state`, `add_check` for each check with `on`, link the definitions, then `stream`."""

    def __init__(self, definitions: Definitions, outline: Outline, name: str) -> None:
        self._definitions = definitions
        self._outline = outline
        self._name, self._place = name, outline["streams"][name]
        self._checks: dict[str, Draft] = {}
        self._settlers: dict[str, str] = {}

        add, lower, place = definitions.add, definitions.lower, self._place
        key = place.find("key")
        add(self._name, place, lower.expression(place.child("from")), kind="streams")
        self._key = add(f"stream {name} key", key or place, lower.expression(key) if key else NULL)
        self._details = {
            detail: add(f"stream {name} detail {detail}", at, lower.value(at))
            for detail, at in place.entries("details")
        }
        definitions.feeders[self._name] = [*self._details.values(), self._key]
        self._updates: list[tuple[str, Draft]] = []
        self._state_types: dict[str, str] = {}

    def add_check(self, key: str, clause: Clause, raw_finding: dict[str, nodes.Node]) -> None:
        definitions, final = self._definitions, clause.find("final")
        at = raw_finding["at"] if clause.find("at") else NULL
        result = map_of({**raw_finding, "at": at, "final": definitions.lower.expression(final) if final else FALSE})
        self._checks[key] = define_trigger(definitions, self._name, key, clause, result)
        if entries := next(filter(None, (place.each("settle") for place in reversed(clause.places))), None):
            body = settlement(definitions.lower, entries)
            self._settlers[key] = definitions.add(f"{key} settle", entries[0], body, ["finding"])
            definitions.feeders[key].append(self._settlers[key])

    def stream(self, rules: Collection[Rule]) -> Stream:
        try:
            return self._stream(rules)
        except RecursionError:
            problem = "something that runs on this stream's records has too many `checks`, `cases` or conditions"
            raise self._place.key_error(problem, "split it in two") from None

    def _stream(self, rules: Collection[Rule]) -> Stream:
        state = self._state_types
        reads = Reads(self._definitions, self._name, state)
        slots = Slots(self._definitions, reads, state, self._outline["constants"])
        checks = [check for rule in rules for check in rule.checks]
        repair_keys = self._link_repairs(checks)
        off_records = {name for check in checks if check.key not in self._checks for name in check.repairs}
        exemptions = [check.exemption for check in checks if check.exemption and check.key in self._checks]
        on_records = self._keys_of_repairs(self._outline["repairs"].keys() - off_records)
        self._keep_records_apart(reads, slots, [*on_records, *exemptions])
        for key in (*self._keys_of_repairs(repair_keys), *exemptions):
            slots.variant(key)

        drafts_by_code = {r.code: [self._checks[c.key] for c in r.checks if c.key in self._checks] for r in rules}
        named = [self._name, *(name for name in self._outline["views"] if self._definitions.uses(name, self._name))]
        needy = [*self._keys_in_scope(checks), *self._keys_of_repairs(repair_keys), *state]
        needy += [check.exemption for check in checks if check.exemption and check.key in needy]
        screens = {code: define_screen(code, drafts, reads, slots) for code, drafts in drafts_by_code.items() if drafts}
        updates = tuple(self._update(name, update, reads, slots) for name, update in self._updates)
        tests = [each.test for each in screens.values()]
        syntax, fixed_reads = slots.extract_syntax(tests, [update.trigger.body for update in updates])
        return Stream(
            name=self._name,
            scope=self._definitions.scope(self._name),
            header=self._place.get("header", False),
            key=slots.variant(self._key),
            details={name: slots.variant(key) for name, key in self._details.items()},
            checks={key: check.trigger(reads, slots) for key, check in self._checks.items()},
            screens=screens,
            syntax=syntax,
            fixed_reads=fixed_reads,
            settlers=self._settlers,
            repair_keys=repair_keys,
            state={name: self._state(slot, name) for slot, name in enumerate(state, FIRST_STATE)},
            updates=updates,
            per_record=frozenset(name for name in named if reads.of_stream([name]) - reads.state),
            needs={key: self._needs(key, reads) for key in needy},
            name_slots=slots.of_names,
            fixed_slots=slots.fixed_count,
            view_slots=slots.view_count,
        )

    def add_state(self, name: str, place: Place, codes: Collection[str]) -> None:
        """`codes` are those of the rules that run on this stream's records."""
        definitions, lower = self._definitions, self._definitions.lower
        definitions.add(name, place, nodes.Name(self._name), kind="state")
        bounds = [f"state {name} {key}" for key in _BOUNDS if place.has(key)]
        if bound := Clause([place]).one_of(*_BOUNDS):
            if not isinstance(place.get("initial"), list):
                raise bound.key_error("only a list can be bounded")
            definitions.add(bounds[0], bound, lower.expression(bound))
        definitions.feeders[name] = [*bounds]
        self._state_types[name] = type_name(place.get("initial"))
        for number, update in enumerate(place.each("updates"), len(self._updates)):
            for code in [*update.each("requires"), *update.each("if_fired")]:
                if code.value not in codes:
                    raise code.error(f"no rule with `on` has the code `{code.value}`", did_you_mean(code.value, codes))
            arguments = arguments_of(lower, update, action_of(place, update))
            if not self._changes_in_place(name) and _evident_type(arguments) != self._state_types[name]:
                self._state_types[name] = "any"
            change = nodes.ListOf((nodes.Constant(number), arguments))
            found = define_trigger(definitions, self._name, f"state {name} {number}", Clause([update]), change)
            self._updates.append((name, found))
            definitions.feeders[name].append(found.key)

    def _state(self, slot: int, name: str) -> State:
        place = self._outline["state"][name]
        keep_first, keep_last = (f"state {name} {key}" if place.has(key) else None for key in _BOUNDS)
        return State(slot, place.get("initial"), self._changes_in_place(name), keep_first, keep_last, _from_end(place))

    def _check_from_end(self, state: str, update: Draft, reads: Reads) -> None:
        """Refuses an update whose result depends on more than its own record."""
        place, definitions = update.place, self._definitions
        bodies = (definitions.by_key[key].body for key in definitions.reads(update.key) & definitions.by_key.keys())
        fields = {selection.key for body in bodies for selection in selected_keys(body, self._name)}
        if not place.has("set") or self._changes_in_place(state) or place.has("requires") or place.has("if_fired"):
            raise place.key_error("a state that is read `from_end` can only be `set`, whatever the rules find")
        if earlier := (reads.of_stream(reads.direct_of(update.key)) & reads.state) | (fields & _POSITIONAL_FIELDS):
            raise place.key_error(f"a state that is read `from_end` cannot depend on `{min(earlier)}`")

    def _update(self, state: str, update: Draft, reads: Reads, slots: Slots) -> Update:
        if self._outline["state"][state].get("from_end"):
            self._check_from_end(state, update, reads)
        return Update(
            state=state,
            trigger=update.trigger(reads, slots),
            action=action_of(self._outline["state"][state], update.place),
            requires=frozenset(update.place.words("requires")),
            if_fired=frozenset(update.place.words("if_fired")),
            may_alias=any(map(self._changes_in_place, reads.exposed_state(update.body([])))),
        )

    def _changes_in_place(self, state: str) -> bool:
        place = self._outline["state"][state]
        bounded = any(map(place.has, _BOUNDS))
        return bounded or any(action_of(place, update) not in ("set", "add") for update in place.each("updates"))

    def _link_repairs(self, checks: Collection[Check]) -> dict[str, tuple[str, ...]]:
        """Gives the definitions of each repair that a check on records names."""
        for check in checks:
            applies = [f"repair {name} applies" for name in check.repairs]
            self._definitions.feeders.setdefault(check.key, []).extend(applies)
        names = sorted({name for check in checks if check.key in self._checks for name in check.repairs})
        for name in names:
            if together := self._outline["repairs"][name].find("together"):
                raise together.key_error("a rule on records names this repair, so it cannot have `together`")
        return {name: self._keys_of_repairs([name]) for name in names}

    def _keys_in_scope(self, checks: Collection[Check]) -> list[str]:
        """The keys of the checks and outputs that are evaluated for each file."""
        scope_of = self._definitions.scope
        outputs = [key for key in self._definitions.by_key if key.startswith(("output ", "text "))]
        return [key for key in (*(check.key for check in checks), *outputs) if scope_of(key) == scope_of(self._name)]

    def _keys_of_repairs(self, names: Iterable[str]) -> tuple[str, ...]:
        prefixes = tuple(f"repair {name} " for name in names)
        return tuple(key for key in self._definitions.by_key if key.startswith(prefixes))

    def _keep_records_apart(self, reads: Reads, slots: Slots, repair_keys: Iterable[str]) -> None:
        """Refuses an expression that reads the record or state when there is none yet, or no longer."""
        triggers = [*self._checks.values(), *(update for _, update in self._updates)]
        on_records = {*repair_keys, *self._definitions.feeders[self._name], *(trigger.key for trigger in triggers)}
        before_records = {trigger.on for trigger in triggers if isinstance(trigger.on, str)}
        before_records |= {f"state {name} {key}" for name in reads.state for key in _BOUNDS}
        for key, definition in self._definitions.by_key.items():
            if not self._definitions.uses(key, self._name):
                continue
            read = reads.of_stream(reads.direct_of(key))
            if read and (key in before_records or definition.kind in ("sources", "scopes")):
                raise definition.place.error(f"this is needed before any record, so it cannot read `{min(read)}`")
            if key == self._key and (unknown := read - {self._name}):
                raise definition.place.error(f"a record's key cannot depend on `{min(unknown)}`")
            if read <= reads.state or definition.kind == "state":
                continue
            if definition.kind:
                slots.variant(key)
            elif key not in on_records:
                problem = f"this reads the record `{self._name}`, but is evaluated after the last one"
                hint = "give the rule `on`, or keep what it needs in `state`"
                if len(self._outline["streams"]) > 1:
                    hint += f"; if it has `on` already, add `stream: {self._name}`"
                raise definition.place.key_error(problem, hint)
            self._definitions.rewritten[key] = replace(definition, body=nodes.Name(self._name))

    def _needs(self, key: str, reads: Reads) -> Needs:
        definitions = self._definitions
        inputs, seen, pending = set(), set(), {key}
        while pending:
            seen.add(current := pending.pop())
            kind = definitions.by_key[current].kind
            if kind in ("sources", "scopes") or (kind == "views" and definitions.scope(current) is None):
                inputs.add(current)
            else:
                read = {*map(defined_name, reads.direct_of(current)), *definitions.feeders.get(current, ())}
                pending |= (read & definitions.by_key.keys()) - seen
        host = {name for name in definitions.reads(key) if name.startswith("host.")}
        return Needs(reads.state & seen, frozenset(inputs | host))


def _from_end(state: Place) -> tuple[str, ...] | None:
    if not state.get("from_end"):
        return None
    return () if state.get("from_end") is True else state.child("from_end").words("containing")


def _evident_type(node: nodes.Node) -> str:
    match node:
        case nodes.Constant(value):
            return type_name(value)
        case nodes.Binary("==" | "!="):
            return "bool"
    return "any"
