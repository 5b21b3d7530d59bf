"""Collects lines of Python, each with the place in the policy that it stands for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

from policy_check.base.limits import MAX_GENERATED_LINES
from policy_check.expr.budget import LINE_STEPS
from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Span
from policy_check.expr.runtime import Site

# Python's own limit is 100.
_MAX_INDENT = 98

VARIES = object()


class Value(NamedTuple):
    """A Python expression that cannot fail, with its type and its value if those are known."""

    code: str
    type: str = "any"
    constant: Any = VARIES
    tests: Value | None = None
    """If this is the test of a type: the variable, as it is where the test holds."""

    def __str__(self) -> str:
        return self.code


class Statement(NamedTuple):
    """A line and the lines under it. Without text, it only holds a place for lines that are written later."""

    text: str
    site: Site
    body: list[Statement] | None = None


Block = list[Statement]


class Writer:
    def __init__(self) -> None:
        self.block: Block = []
        self.span: Span | None = None
        # How many loops and `try`s are open.
        self.nesting = 0
        # What the lines so far cost to run once, in steps of the work budget.
        self.steps = 0
        self.lines = 0
        # The lazy variables that are sure to be computed by now, and the variables whose type has been tested.
        self.known: Mapping[str, Value] = {}
        self._numbers = count()

    def variable(self) -> str:
        return f"v{next(self._numbers)}"

    def write(self, text: str, body: Block | None = None, subscript: tuple[str, str] | None = None) -> None:
        self.steps += LINE_STEPS
        self.lines += 1
        span = self.span
        if self.lines > MAX_GENERATED_LINES:
            raise ExpressionError("too large to compile", span, "move a part to a view or a function")
        self.block.append(Statement(text, (span and (span.origin, span.start, span.end), subscript), body))

    def assign(self, code: str, kind: str = "any", subscript: tuple[str, str] | None = None) -> Value:
        variable = self.variable()
        self.write(f"{variable} = {code}", subscript=subscript)
        return Value(variable, kind)

    def store(self, value: Value) -> Value:
        """Puts the value in a variable, so that it can be used twice."""
        return value if value.code.isidentifier() else self.assign(value.code, value.type)

    def learn(self, value: Value | None) -> None:
        """Notes a variable's tested type, which holds to the end of the block."""
        if value:
            self.known = {**self.known, value.code: value}

    def charge(self, steps: str | int) -> None:
        self.write(f"budget.left -= {steps}")
        self.write("if budget.left < 0: budget.refill()")

    def reuse_variables(self) -> None:
        """Numbers variables from 0 again, when none is needed any more. Each variable makes a call slower."""
        self._numbers = count()
        self.known = {name: value for name, value in self.known.items() if not name.startswith("v")}

    def add_placeholder(self) -> Block:
        later: Block = []
        self.write("", later)
        return later

    @contextmanager
    def writing_to(self, block: Block | None = None, nesting: int = 0) -> Iterator[Block]:
        """Writes to another block. That block may not run, so later code does not rely on what it computes."""
        outer = self.block, self.nesting, self.known
        self.block = [] if block is None else block
        self.nesting += nesting
        yield self.block
        self.block, self.nesting, self.known = outer

    @contextmanager
    def writing_under(self, header: str) -> Iterator[None]:
        body: Block = []
        self.write(header, body)
        with self.writing_to(body, nesting=header.startswith(("for ", "while ", "try:"))):
            yield


def _has_text(block: Block) -> bool:
    return any(text or _has_text(body or []) for text, _, body in block)


def render(block: Block, indent: int = 0) -> Iterator[tuple[str, Site]]:
    if indent > _MAX_INDENT:
        raise RecursionError
    for text, site, body in block:
        if text:
            yield " " * indent + text, site
        if body and _has_text(body):
            yield from render(body, indent + bool(text))
        elif body is not None and text:
            yield " " * indent + " pass", site
