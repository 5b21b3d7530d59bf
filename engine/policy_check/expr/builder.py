"""Builds a node for each rule of the grammar, while lark parses."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from lark import Token, Transformer

from policy_check.expr import literals, macros, nodes
from policy_check.expr.library import FUNCTIONS
from policy_check.expr.nodes import Node, Span

# The stretch of text being parsed. Lark has no way to hand it to the callbacks.
PARSING: ContextVar[Span] = ContextVar("PARSING")

_WORDS = {"true": True, "false": False, "null": None}

Children = list[Any]


def _span(first: Any, last: Any = None) -> Span:
    origin, offset, _ = PARSING.get()
    return Span(origin, offset + first.start_pos, offset + (last or first).end_pos)


class Builder(Transformer[Token, Node]):
    def name(self, children: Children) -> Node:
        (token,) = children
        if token.value in _WORDS:
            return nodes.Constant(_WORDS[token.value], span=_span(token))
        return nodes.Name(token.value, span=_span(token))

    def number(self, children: Children) -> Node:
        span = _span(children[0], children[-1])
        read = literals.integer_value if children[-1].type == "INT" else literals.double_value
        return nodes.Constant(read("".join(children), span), span=span)

    def string(self, children: Children) -> Node:
        span = _span(children[0])
        return nodes.Constant(literals.string_value(children[0].value, span), span=span)

    def list_of(self, children: Children) -> Node:
        opening, *elements, closing = children
        return nodes.ListOf(tuple(elements), span=_span(opening, closing))

    def map_of(self, children: Children) -> Node:
        opening, *entries, closing = children
        return nodes.MapOf(tuple(entries), span=_span(opening, closing))

    def if_present(self, children: Children) -> Node:
        mark, value = children
        return nodes.IfPresent(value, span=_span(mark))

    def entry(self, children: Children) -> tuple[Node, Node]:
        key, value = children
        return key, value

    def optional_entry(self, children: Children) -> tuple[Node, Node]:
        mark, key, value = children
        return key, nodes.IfPresent(value, span=_span(mark))

    def select(self, children: Children, optional: bool = False) -> Node:
        target, key = children
        return nodes.Select(target, key.value.strip("`"), optional, span=_span(key))

    def optional_select(self, children: Children) -> Node:
        return self.select(children, optional=True)

    def index(self, children: Children, optional: bool = False) -> Node:
        target, opening, index, closing = children
        return nodes.Index(target, index, optional, span=_span(opening, closing))

    def optional_index(self, children: Children) -> Node:
        return self.index(children, optional=True)

    def call(self, children: Children) -> Node:
        name, *arguments = children
        if name.value == "has":
            return macros.has(arguments, _span(name))
        return nodes.Call(name.value, tuple(arguments), span=_span(name))

    def method(self, children: Children) -> Node:
        target, name, *arguments = children
        qualified = f"{target.name}.{name.value}" if isinstance(target, nodes.Name) else ""
        if qualified == "cel.bind":
            return macros.bind(arguments, _span(name))
        if qualified in FUNCTIONS:
            return nodes.Call(qualified, tuple(arguments), span=_span(name))
        if name.value in macros.MACROS:
            return macros.comprehension(name.value, target, arguments, _span(name))
        return nodes.Call(name.value, (target, *arguments), method=True, span=_span(name))

    def unary(self, children: Children) -> Node:
        operator, operand = children
        return nodes.Unary(operator.value, operand, span=_span(operator))

    def binary(self, children: Children) -> Node:
        left, operator, right = children
        return nodes.Binary(operator.value, left, right, span=_span(operator))

    def logical(self, children: Children) -> Node:
        left, operator, right = children
        chained = isinstance(left, nodes.Logical) and left.operator == operator.value
        operands = left.operands if chained else (left,)
        return nodes.Logical(operator.value, (*operands, right), span=_span(operator))

    def conditional(self, children: Children) -> Node:
        condition, mark, then, otherwise = children
        return nodes.Conditional(condition, then, otherwise, span=_span(mark))
