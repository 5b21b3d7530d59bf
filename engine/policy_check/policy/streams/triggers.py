"""Lowering what runs on records: checks with `on`, and the updates of state."""

from __future__ import annotations

from dataclasses import dataclass

from policy_check.base.errors import did_you_mean
from policy_check.expr import nodes
from policy_check.expr.conditions import FALSE, TRUE, all_of
from policy_check.expr.nodes import Node
from policy_check.policy.definitions import Definitions
from policy_check.policy.lowering import NOTHING, NULL, Clause, Lowering, Steps, bind, listing, map_of, only_if
from policy_check.policy.places import Place
from policy_check.policy.stream_model import FIXED, SPECIAL_KEYS, Screen, Trigger
from policy_check.policy.streams.reads import Reads, defined_name
from policy_check.policy.streams.slots import Slots

# Each action, with its further keys and the types of state that it suits.
ACTIONS: dict[str, tuple[tuple[str, ...], tuple[type, ...], str]] = {
    "set": ((), (object,), "anything"),
    "add": ((), (int, float), "a number"),
    "put": (("value",), (dict,), "a map"),
    "remove": ((), (dict,), "a map"),
    "append": ((), (list,), "a list"),
    "splice": (("count", "value"), (list,), "a list"),
}


@dataclass(frozen=True)
class Draft:
    """A check or an update in parts, until it is known which of its conditions are fixed."""

    key: str
    place: Place
    on: tuple[str, ...] | str
    steps: Steps
    conditions: list[Node]
    items: Node | None
    item_name: str
    result: Node
    inherited: tuple[int, int]
    """How many of the first steps, and of the first conditions, a check shares with the others of its rule."""

    def body(self, conditions: list[Node]) -> Node:
        return listing(self.steps, conditions, self.items, self.item_name, self.result)

    def trigger(self, reads: Reads, slots: Slots) -> Trigger:
        fixed = [condition for condition in self.conditions if self._is_fixed(condition, reads)]
        gate = _with_steps(self.steps, all_of(fixed), reads)
        return Trigger(
            on=self.on,
            gate=slots.define(f"{self.key} gate", self.place, gate) if fixed else None,
            body=slots.define(self.key, self.place, self.body(self.varying(self.conditions, reads))),
            state=reads.of_stream(reads.direct_of(self.key)) & reads.state,
        )

    def varying(self, conditions: list[Node], reads: Reads) -> list[Node]:
        return [condition for condition in conditions if not self._is_fixed(condition, reads)]

    def _is_fixed(self, condition: Node, reads: Reads) -> bool:
        names = reads.direct(bind(self.steps, condition))
        return reads.is_fixed(names) and not (self.items and self.item_name in names)


def define_screen(code: str, checks: list[Draft], reads: Reads, slots: Slots) -> Screen:
    first = checks[0]
    step_count, condition_count = first.inherited if _can_share(checks, reads) else (0, 0)
    switches = {check.key: slots.new_fixed_slot() for check in checks}
    fires: Node = FALSE
    for check in reversed(checks):
        steps, conditions = check.steps[step_count:], check.varying(check.conditions[condition_count:], reads)
        own = _with_steps(steps, all_of(conditions), reads)
        if check.items:
            own = nodes.Binary("!=", listing(steps, conditions, check.items, check.item_name, TRUE), NOTHING)
        applies = nodes.Slot((FIXED, switches[check.key]), type="bool")
        fires = own if len(checks) == 1 else nodes.Conditional(all_of([applies, own]), TRUE, fires)
    shared = first.varying(first.conditions[:condition_count], reads)
    test = _with_steps(first.steps[:step_count], all_of([*shared, fires]), reads)
    return Screen(slots.define(f"rule {code} screen", first.place, test), switches)


def _can_share(checks: list[Draft], reads: Reads) -> bool:
    """Whether the rule's conditions mean the same in each check. A check's items or `let` may change them."""
    step_count, condition_count = checks[0].inherited
    read = reads.direct(nodes.ListOf(tuple(checks[0].conditions[:condition_count])))
    own_names = {name for check in checks for name, _ in check.steps[step_count:]}
    return not any(check.items for check in checks) and own_names.isdisjoint(map(defined_name, read))


def _with_steps(steps: Steps, node: Node, reads: Reads) -> Node:
    """Binds only the steps that are read."""
    for name, value in reversed(steps):
        if name in map(defined_name, reads.direct(node)):
            node = nodes.Let(name, value, node)
    return node


def define_trigger(definitions: Definitions, stream: str, key: str, clause: Clause, result: Node) -> Draft:
    """Adds a definition that reads all that the trigger reads, so that its scope and trust can be worked out."""
    lower, place = definitions.lower, clause.places[-1]
    items = lower.items(clause.items) if clause.items else None
    on = _on(definitions, key, clause)
    rule = Clause(clause.places[:-1])
    inherited = len(rule.entries("let")), len(rule.each("when") + rule.each("unless"))
    found = Draft(
        key, place, on, lower.steps(clause), lower.conditions(clause), items, clause.item_name, result, inherited
    )
    definitions.add(key, place, nodes.ListOf((nodes.Name(stream), found.body(found.conditions))))
    definitions.feeders[key] = [on] if isinstance(on, str) else []
    return found


def _on(definitions: Definitions, key: str, clause: Clause) -> tuple[str, ...] | str:
    written = clause.find("on")
    assert written
    if isinstance(written.value, str) and not written.value.startswith("$"):
        return definitions.add(f"{key} on", written, definitions.lower.expression(written))
    words = written.file.at(written.keys[:-1]).each("on")
    for word in words:
        if word.value.startswith("$") and word.value not in SPECIAL_KEYS:
            hint = did_you_mean(word.value, SPECIAL_KEYS) or f"the special keys are {', '.join(SPECIAL_KEYS)}"
            raise word.error(f"`{word.value}` is not a special key", hint)
    return tuple(word.value for word in words)


def action_of(state: Place, update: Place) -> str:
    written = Clause([update]).one_of(*ACTIONS)
    if written is None:
        raise update.key_error("this update does nothing", f"give it one of {', '.join(ACTIONS)}")
    action = str(written.keys[-1])
    further, types, suits = ACTIONS[action]
    if not isinstance(state.get("initial"), types):
        raise written.key_error(f"`{action}` needs a state whose `initial` is {suits}")
    for key in ("count", "value"):
        if update.has(key) and key not in further:
            raise update.child(key).key_error(f"`{action}` takes no `{key}`")
        if action == "splice" and not update.has(key):
            raise written.key_error(f"`splice` needs `{key}`")
    return action


def arguments_of(lower: Lowering, update: Place, action: str) -> Node:
    """The action's one argument, or a list of them."""
    values = [lower.value(update.child(key)) if update.has(key) else TRUE for key in (action, *ACTIONS[action][0])]
    return values[0] if len(values) == 1 else nodes.ListOf(tuple(values))


def settlement(lower: Lowering, entries: list[Place]) -> Node:
    """The `severity`, and perhaps `message`, of the first entry that applies; else null."""
    node: Node = NULL
    for entry in reversed(entries):
        message = {"message": lower.template(entry.child("message"))} if entry.has("message") else {}
        outcome = map_of({"severity": nodes.Constant(entry.get("severity")), **message})
        node = only_if(lower.conditions(Clause([entry])), outcome, node)
    return node
