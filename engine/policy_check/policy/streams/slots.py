"""Rewrites definitions for running on every record: names become slots, and what is fixed is computed once."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from policy_check.base.errors import did_you_mean
from policy_check.expr import nodes
from policy_check.expr.analysis import walk, with_children
from policy_check.expr.nodes import Node, Slot
from policy_check.policy import stream_model as layout
from policy_check.policy.definitions import Definition, Definitions
from policy_check.policy.lowering import bind
from policy_check.policy.places import Place
from policy_check.policy.streams.reads import Reads, defined_name

Locals = Mapping[str, Node | None]
"""The variables in scope: each with what stands for it, or with None if it stays as it is."""

_MAX_INLINED_NODES = 30

_FIELD_SLOTS = {
    "key": Slot((layout.FIXED, layout.KEY)),
    "value": Slot((layout.VALUE,)),
    "line": Slot((layout.LINE,), type="int"),
    "error": Slot((layout.ERROR,)),
    "torn": Slot((layout.TORN,), type="bool"),
}


class Slots:
    """Adds the rewritten definitions to `definitions.rewritten`. `state` maps each state's name to its type."""

    def __init__(
        self, definitions: Definitions, reads: Reads, state: Mapping[str, str], constants: Mapping[str, Place]
    ) -> None:
        self._constants = constants
        self._numbers = count()
        self._definitions = definitions
        self._reads = reads
        self._first_view = layout.FIRST_STATE + len(state)
        self._names: dict[str, Node] = {
            name: Slot((slot,), type=state[name]) for slot, name in enumerate(state, layout.FIRST_STATE)
        }
        self.of_names: dict[str, int] = {}
        """The fixed slots of the names from outside the stream."""
        self._fixed_values: dict[str, Slot] = {}
        self.fixed_count = layout.KEY + 1
        self.view_count = 0

    def define(self, key: str, place: Place, body: Node, arguments: Sequence[str] = ()) -> str:
        """Adds the form of a definition that runs on a record, and gives its key."""
        rewritten = self._rewrite(body, dict.fromkeys(arguments), place)
        self._definitions.rewritten[self._on_a_record(key)] = Definition(place, rewritten, tuple(arguments))
        return self._on_a_record(key)

    def variant(self, key: str) -> str:
        """Calls `define` for one of the policy's definitions, once."""
        if self._on_a_record(key) not in self._definitions.rewritten:
            definition = self._definitions.by_key[key]
            self.define(key, definition.place, definition.body, definition.arguments)
        return self._on_a_record(key)

    def new_fixed_slot(self) -> int:
        self.fixed_count += 1
        return self.fixed_count - 1

    def extract_syntax(self, tests: Sequence[str], updates: Sequence[str]) -> tuple[layout.Syntax, dict[str, set[int]]]:
        """The syntax trees for fast paths, and the fixed slots that each test and update reads.

        The tests are removed from the definitions, since they run only inside fast paths.
        """
        rewritten = self._definitions.rewritten
        fixed_reads: dict[str, set[int]] = {}

        def visit(key: str) -> set[int]:
            if key not in fixed_reads:
                found = fixed_reads[key] = set()
                for node in walk(rewritten[key].body):
                    match node:
                        case Slot(indexes, str(filler)):
                            found |= visit(filler) | ({indexes[1]} if indexes[0] == layout.FIXED else set())
                        case nodes.Apply(function):
                            found |= visit(function)
            return fixed_reads[key]

        of_roots = {key: visit(key) for key in (*tests, *updates)}
        pickled = pickle.dumps({key: (rewritten[key].arguments, rewritten[key].body) for key in fixed_reads})
        for key in tests:
            del rewritten[key]
        return layout.Syntax(pickled, hashlib.sha256(pickled).hexdigest()), of_roots

    def _on_a_record(self, key: str) -> str:
        return layout.on_a_record(self._reads.stream, key)

    def _rewrite(self, node: Node, scope: Locals, place: Place, hoisting: bool = True) -> Node:
        def inner(part: Node, scope: Locals = scope) -> Node:
            return self._rewrite(part, scope, place, hoisting)

        stream = self._reads.stream
        match node:
            case nodes.Name(name):
                return (scope[name] if name in scope else self._global(name)) or node
            case nodes.Select(nodes.Name(name), field) if name == stream and stream not in scope:
                return self._field(node, field)
            case nodes.Select(nodes.Name("constants"), name, optional=False) if "constants" not in scope:
                return nodes.Constant(self._constants[name].value, span=node.span)
            case _ if hoisting and self._is_fixed(node, scope):
                return self._fixed_slot(self._rewrite(node, scope, place, hoisting=False), place, node)
            case nodes.Let(name, value, body):
                value = inner(value)
                if isinstance(value, Slot) and _is_fixed_value(value):
                    return inner(body, {**scope, name: value})
                return replace(node, value=value, body=inner(body, {**scope, name: None}))
            case nodes.Comprehension(_, target, variables, body, condition, initial):
                looping = {**scope, **dict.fromkeys(variables)}
                parts = inner(target), variables, inner(body, looping), condition and inner(condition, looping)
                return nodes.Comprehension(node.macro, *parts, initial and inner(initial), span=node.span)
            case nodes.Call(name, arguments, method=False) if self._needs_variant(name, len(arguments)):
                return self._call(node, [inner(argument) for argument in arguments], hoisting)
        return with_children(node, inner)

    def _call(self, call: nodes.Call, arguments: list[Node], hoisting: bool) -> Node:
        """A small function that calls no other is inlined."""
        function = self._definitions.by_key[call.function]
        calls_others = any(name.endswith("()") for name in self._reads.direct(function.body))
        if calls_others or len(list(walk(function.body))) > _MAX_INLINED_NODES:
            return nodes.Apply(self.variant(call.function), tuple(arguments), span=call.span)
        scope, steps = {}, []
        for name, argument in zip(function.arguments, arguments, strict=True):
            if not isinstance(argument, Slot | nodes.Constant):
                # The space keeps it apart from any name that an argument reads.
                steps.append((f"{name} {next(self._numbers)}", argument))
                argument = nodes.Name(steps[-1][0])
            scope[name] = argument
        return bind(steps, self._rewrite(function.body, scope, function.place, hoisting))

    def _is_fixed(self, node: Node, scope: Locals) -> bool:
        """Literals do not count, since the compiler does better with them where they are."""
        names = self._reads.direct(node)
        variables = {name for name in names if name.removesuffix(".key") in scope}
        return (
            bool(names)
            and not isinstance(node, nodes.IfPresent)
            and all(_is_fixed_value(scope[defined_name(name)]) for name in variables)
            and self._reads.is_fixed(names - variables)
        )

    def _needs_variant(self, function: str, argument_count: int) -> bool:
        """A mistaken call is left for the compiler to report, as an unknown name is."""
        if not self._reads.is_function(function):
            return False
        return len(self._definitions.by_key[function].arguments) == argument_count

    def _field(self, node: nodes.Select, field: str) -> Node:
        from policy_check.snapshot.records.document import Record

        if field not in Record.FIELDS and node.span:
            problem = f"a record has no `{field}`"
            hint = did_you_mean(field, Record.FIELDS) or f"what the line holds is `{self._reads.stream}.value`"
            raise self._definitions.lower.error_at(node.span, problem, hint)
        if field in _FIELD_SLOTS and not node.optional:
            return replace(_FIELD_SLOTS[field], span=node.span)
        return replace(node, target=self._global(self._reads.stream) or node.target)

    def _global(self, name: str) -> Node | None:
        if not self._reads.is_known(name) or self._reads.is_function(name):
            return None
        if name not in self._names:
            self._names[name] = self._slot_for(name)
        return self._names[name]

    def _slot_for(self, name: str) -> Node:
        place = self._definitions.by_key[self._reads.stream].place
        if name == self._reads.stream or not self._reads.of_stream([name]):
            looked_up = nodes.Index(Slot((layout.NAMES,)), nodes.Constant(name))
            key = self._on_a_record(name)
            self._definitions.rewritten[key] = Definition(place, looked_up)
        else:
            key = self.variant(name)
            if isinstance(alias := self._definitions.rewritten[key].body, Slot):
                return alias
        if self._reads.is_fixed([name]):
            index = self.new_fixed_slot()
            if not self._reads.of_stream([name]):
                self.of_names[name] = index
            return Slot((layout.FIXED, index), key)
        self.view_count += 1
        return Slot((self._first_view + self.view_count - 1,), key)

    def _fixed_slot(self, body: Node, place: Place, original: Node) -> Slot:
        """Equal expressions share a slot, so a screen finds what its check has already computed."""
        if (text := repr(body)) not in self._fixed_values:
            index = self.new_fixed_slot()
            key = self._on_a_record(f"fixed value {index}")
            self._fixed_values[text] = Slot((layout.FIXED, index), key, span=original.span)
            self._definitions.rewritten[key] = Definition(place, body)
        return self._fixed_values[text]


def _is_fixed_value(stand_in: Node | None) -> bool:
    return isinstance(stand_in, nodes.Constant) or (isinstance(stand_in, Slot) and stand_in.indexes[0] == layout.FIXED)
