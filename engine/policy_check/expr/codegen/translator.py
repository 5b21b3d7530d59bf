"""The state of one definition's translation, and the steps that every kind of node shares."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import singledispatch
from typing import Any

from policy_check.expr.budget import CALL_STEPS
from policy_check.expr.codegen.writer import Block, Value, Writer
from policy_check.expr.nodes import Node
from policy_check.expr.values import type_name

# Python allows 20 open loops and `try`s in a function, and one node may open a few.
_MAX_NESTING = 14
_FEW_ITEMS = 20
_FEW_STEPS = 400

TYPE_TESTS = {
    "bool": "type({0}) is bool",
    "int": "type({0}) is int",
    "double": "type({0}) is float",
    "string": "type({0}) is str",
    "list": "type({0}) is list",
    "map": "(type({0}) is dict or is_map({0}))",
    "number": "type({0}) in NUMBERS",
    "string, a list or a map": "(type({0}) is list or type({0}) is str or is_map({0}))",
}

_NARROWER_TYPES = {"number": ("int", "double"), "string, a list or a map": ("string", "list", "map")}

# A variable is a value, or something that writes the code to compute one when it is read.
Scope = Mapping[str, Value | Callable[[], Value]]


class Symbols:
    """What the definitions of a program share."""

    def __init__(self, names: Collection[str], functions: Mapping[str, int]) -> None:
        self.names = names
        self.functions = functions
        self.constants: dict[str, Any] = {}
        self.definitions: dict[str, str] = {}
        self.result_types: dict[str, str] = {}
        """Of the definitions that have been translated so far."""
        self._by_text: dict[str, str] = {}

    def constant(self, value: object) -> str:
        # Told apart by repr(), since Python takes 1, 1.0 and True for the same key.
        symbol = self._by_text.setdefault(repr(value), f"k{len(self.constants)}")
        self.constants[symbol] = value
        return symbol

    def definition(self, key: str) -> str:
        return self.definitions.setdefault(key, f"d{len(self.definitions)}")


@singledispatch
def translate(node: Node, code: Translator) -> Value:
    """Writes the statements that a node needs, and returns its value."""
    raise TypeError(f"{type(node).__name__} has no translation")


class Translator(Writer):
    def __init__(self, symbols: Symbols) -> None:
        super().__init__()
        self.symbols = symbols
        self.scope: Scope = {}
        # Of the Python function being written: the lazy variables it owns, those it sets, and its calls of others.
        self.declared: set[str] = set()
        self.assigned: set[str] = set()
        self.calls = 0
        self.written_out: dict[str, int] | None = None
        """How many lines it took to fill each slot. None where slots are filled by calls."""
        self.result_type = "any"
        """Of the function that was finished last."""

    @property
    def is_deep(self) -> bool:
        return self.nesting > _MAX_NESTING

    def charge_for(self, items: Value, steps: int, condition: str = "") -> None:
        """Charges `steps` for each item. On the fast path a short list outside any loop is free, to save time."""
        runs_once = self.written_out is not None and not self.nesting
        condition = f"len({items}) > {_FEW_ITEMS}" if runs_once else condition
        with self.writing_under(f"if {condition}:") if condition else nullcontext():
            self.charge(f"len({items}) * {steps}")

    @contextmanager
    def charged_if_run(self) -> Iterator[None]:
        """A costly branch in a loop pays for itself, so that the items which skip it are not charged for it."""
        steps, payment = self.steps, self.add_placeholder()
        yield
        if self.nesting and self.written_out is None and self.steps - steps > _FEW_STEPS:
            with self.writing_to(payment):
                self.charge(self.steps - steps)
            self.steps = steps

    def value(self, node: Node) -> Value:
        outer = self.span
        self.span = node.span or outer
        value = self._in_closure(node) if self.is_deep else translate(node, self)
        self.span = outer
        return self.known.get(value.code, value)

    def operand(self, node: Node) -> Value:
        return self.store(self.value(node))

    def typed(self, node: Node, kind: str, subject: str) -> Value:
        """The node's value, checked at its own position."""
        value = self.value(node)
        outer = self.span
        self.span = node.span or outer
        value = self.expect(value, kind, subject)
        self.span = outer
        return value

    def condition(self, node: Node) -> Value:
        return self.typed(node, "bool", "a condition")

    def expect(self, value: Value, kind: str, subject: str) -> Value:
        if kind in ("any", value.type) or value.type in _NARROWER_TYPES.get(kind, ()):
            return value
        value = self.store(value)
        complaint = f"wrong_type({self.constant(subject)}, {self.constant(kind)}, {value})"
        self.write(f"if not {TYPE_TESTS[kind].format(value)}: {complaint}")
        self.learn(tested := Value(value.code, kind))
        return tested

    def constant(self, value: object) -> Value:
        return Value(self.symbols.constant(value), type_name(value), value)

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        yield
        self.scope = outer

    def function(self, name: str, parameters: Sequence[str], node: Node) -> Block:
        """The `def` of a Python function that returns the node's value."""
        outer = self.declared, self.assigned, self.calls, self.written_out
        self.declared, self.assigned, self.calls, self.written_out = set(), set(), 0, None
        with (
            self.writing_to(nesting=-self.nesting) as definition,
            self.writing_under(f"def {name}({', '.join(parameters)}):"),
        ):
            self.known = {}
            steps, opening = self.steps, self.add_placeholder()
            result = self.value(node)
            self.write(f"return {result}")
            self.result_type = result.type
            with self.writing_to(opening):
                if self.assigned - self.declared:
                    self.write(f"nonlocal {', '.join(sorted(self.assigned - self.declared))}")
                # The caller pays for a short function, unless that multiplies the work by making several calls.
                if self.calls > 1 or self.steps - steps > _FEW_STEPS:
                    self.charge(self.steps - steps)
        self.declared, self.assigned, self.calls, self.written_out = outer
        return definition

    def call(self, function: str, *arguments: object) -> Value:
        """Calls another generated function."""
        self.calls += 1
        self.steps += CALL_STEPS
        return self.assign(f"{function}({', '.join(map(str, arguments))})")

    def _in_closure(self, node: Node) -> Value:
        name = self.variable()
        self.write("", self.function(name, [], node))
        return self.call(name)
