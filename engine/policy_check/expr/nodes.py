"""The syntax tree of an expression.

The parser expands CEL's macros, so the compiler sees only these nodes. A policy's `for`, `let`, `when` and
`cases` are built from the same ones.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Span(NamedTuple):
    """A stretch of an expression's text. `origin` is the number that the caller of the parser gave that text."""

    origin: int
    start: int
    end: int


@dataclass(frozen=True)
class Node:
    span: Span | None = field(default=None, kw_only=True, compare=False)


@dataclass(frozen=True)
class Constant(Node):
    """Any plain data: a literal, or a list or map that a policy gives as YAML."""

    value: object


@dataclass(frozen=True)
class Name(Node):
    name: str


@dataclass(frozen=True)
class Select(Node):
    """`target.key`, or `target.?key`. Its span is that of the key."""

    target: Node
    key: str
    optional: bool = False


@dataclass(frozen=True)
class Index(Node):
    target: Node
    index: Node
    optional: bool = False


@dataclass(frozen=True)
class Has(Node):
    target: Node
    key: str


@dataclass(frozen=True)
class Call(Node):
    """`f(a, b)`, `a.f(b)` or `sets.f(a, b)`. Its span is that of the function's name."""

    function: str
    arguments: tuple[Node, ...]
    method: bool = False


@dataclass(frozen=True)
class Unary(Node):
    operator: Literal["!", "-"]
    operand: Node


@dataclass(frozen=True)
class Binary(Node):
    """Arithmetic, comparison and `in`."""

    operator: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Logical(Node):
    operator: Literal["&&", "||"]
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


@dataclass(frozen=True)
class IfPresent(Node):
    """`?value`, as an element of a list or the value of a map's entry: left out when the optional is empty."""

    value: Node


@dataclass(frozen=True)
class ListOf(Node):
    elements: tuple[Node, ...]


@dataclass(frozen=True)
class Concatenation(Node):
    """The items of several lists."""

    lists: tuple[Node, ...]


@dataclass(frozen=True)
class MapOf(Node):
    entries: tuple[tuple[Node, Node], ...]


@dataclass(frozen=True)
class Let(Node):
    """`cel.bind`: the value is computed when the body first reads it, at most once."""

    name: str
    value: Node
    body: Node


@dataclass(frozen=True)
class Comprehension(Node):
    """A macro that visits a list or map: `target.map(variable, condition, body)`, `all`, `sortBy` and the rest."""

    macro: str
    target: Node
    variables: tuple[str, ...]
    body: Node
    condition: Node | None = None
    initial: Node | None = None


@dataclass(frozen=True)
class Template(Node):
    """Text with `{expressions}` in it: the parts are shown as text and joined."""

    parts: tuple[str | Node, ...]


@dataclass(frozen=True)
class Slot(Node):
    """A place in an `env` that is made of lists, found by its indexes. While it is UNSET, a definition fills it."""

    indexes: tuple[int, ...]
    filled_by: str | None = None
    type: str = "any"
    """Of a slot that is always filled."""
    body: Node | None = None
    """That of the definition, if it is to be written out where the slot is first read."""


@dataclass(frozen=True)
class Screened(Node):
    """The body of a definition that gives null as soon as one of the tests holds, and else the value."""

    tests: tuple[Node, ...]
    value: Node


@dataclass(frozen=True)
class Apply(Node):
    """Calls a definition by its key, which need not be a name that a policy can write."""

    key: str
    arguments: tuple[Node, ...]
