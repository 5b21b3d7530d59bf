"""Compiles all that a sound record goes through into one function, for one set of fixed values.

This fast path may raise where the rules would not, since its record is then examined rule by rule. When it returns a
value, the rules would have given the same one.
"""

from __future__ import annotations

import pickle
from collections.abc import Mapping
from dataclasses import replace

from policy_check.expr.analysis import with_children
from policy_check.expr.compiler import Compiled, Program
from policy_check.expr.conditions import FALSE, TRUE, all_of, any_of
from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import (
    Apply,
    Concatenation,
    Conditional,
    Constant,
    Let,
    ListOf,
    Logical,
    Node,
    Screened,
    Slot,
    Unary,
)
from policy_check.policy.stream_model import FAST_PATH, FIXED, Recipe, Syntax

Trees = Mapping[str, tuple[tuple[str, ...], Node]]
"""The arguments and the body of each definition, by its key."""


def compile_fast_path(syntax: Syntax, recipe: Recipe) -> Compiled | None:
    """Returns None if it would be too large."""
    try:
        return _Specialiser(pickle.loads(syntax.pickled), recipe).program.build()
    except (ExpressionError, RecursionError):
        return None


class _Specialiser:
    def __init__(self, syntax: Trees, recipe: Recipe) -> None:
        self.program = Program((), {})
        self._syntax = syntax
        self._known = dict(recipe.known)
        self._bodies: dict[str, Node] = {}
        tests = tuple(self._simplified(syntax[key][1]) for key in recipe.screens)
        updates = tuple(self._simplified(syntax[key][1]) for key in recipe.updates)
        self.program.define(FAST_PATH, (), Screened(tests, Concatenation(updates)))

    def _simplified(self, node: Node) -> Node:
        match node:
            case Slot((first, index)) if first == FIXED and index in self._known:
                known = self._known[index]
                return Constant(known) if isinstance(known, bool) else Slot(node.indexes, type=known)
            case Slot((first, _), str(key)) if first == FIXED:
                # Not inlined, since an earlier record may have filled the slot.
                self._body(key)
            case Slot(filled_by=str(key)):
                body = self._body(key)
                return body if isinstance(body, Constant | Slot) else replace(node, body=body)
            case Apply(key):
                self._body(key)
            case Conditional(condition, then, otherwise):
                test = self._simplified(condition)
                if isinstance(test, Constant) and isinstance(test.value, bool):
                    return self._simplified(then if test.value else otherwise)
                return _choice(test, self._simplified(then), self._simplified(otherwise))
            case Logical(operator, operands):
                return self._simplified(all_of(operands) if operator == "&&" else any_of(operands))
            case Unary("!", operand):
                return _choice(self._simplified(operand), FALSE, TRUE)
            case Let():
                simpler = with_children(node, self._simplified)
                return simpler.body if isinstance(simpler.body, Constant) else simpler
        return with_children(node, self._simplified)

    def _body(self, key: str) -> Node:
        """The simplified body of a definition, which is also added to the program."""
        if key not in self._bodies:
            arguments, body = self._syntax[key]
            self._bodies[key] = self._simplified(body)
            self.program.define(key, arguments, self._bodies[key])
        return self._bodies[key]


def _choice(test: Node, then: Node, otherwise: Node) -> Node:
    """`test ? then : otherwise`. A test that is a choice itself is merged into it, unless that would repeat code."""
    match test:
        case Constant(bool(holds)):
            return then if holds else otherwise
        case Conditional(inner, Constant(bool(first)), Constant(bool(second))):
            if first != second:
                return _choice(inner, then, otherwise) if first else _choice(inner, otherwise, then)
        case Conditional(inner, Constant(bool(holds)), rest) if _is_trivial(then if holds else otherwise):
            return Conditional(inner, then if holds else otherwise, _choice(rest, then, otherwise))
        case Conditional(inner, rest, Constant(bool(holds))) if _is_trivial(then if holds else otherwise):
            return Conditional(inner, _choice(rest, then, otherwise), then if holds else otherwise)
    return Conditional(test, then, otherwise)


def _is_trivial(node: Node) -> bool:
    return isinstance(node, Constant) or node == ListOf(())
