"""Questions about a syntax tree that are answered without running it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Binary, Call, Comprehension, Constant, Has, Let, Name, Node, Select

N = TypeVar("N", bound=Node)

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def children(node: Node) -> list[Node]:
    """Found from the node's fields, so that a new kind of node needs no entry here."""
    return [] if isinstance(node, Constant) else _nodes_in(vars(node).values())


def with_children(node: N, change: Callable[[Node], Node]) -> N:
    """A copy of the node, with each of its children changed."""

    def changed(value: Any) -> Any:
        if isinstance(value, Node):
            return change(value)
        return tuple(map(changed, value)) if type(value) is tuple else value

    if isinstance(node, Constant):
        return node
    return type(node)(**{name: changed(value) for name, value in vars(node).items()})


def walk(node: Node) -> Iterator[Node]:
    """The node and everything below it, parents first."""
    return (found for found, _ in _walk_with_variables(node))


def free_names(node: Node) -> set[str]:
    """The names that the expression reads and does not bind itself."""
    return {
        found.name for found, bound in _walk_with_variables(node) if isinstance(found, Name) and found.name not in bound
    }


def called_functions(node: Node) -> set[str]:
    """The functions called as `f(x)`; only those can be a policy's own."""
    return {found.function for found in walk(node) if isinstance(found, Call) and not found.method}


def selected_keys(node: Node, name: str) -> list[Select | Has]:
    """Each `name.key` and `has(name.key)` where the name is free."""
    target = Name(name)
    return [
        found
        for found, bound in _walk_with_variables(node)
        if isinstance(found, (Select, Has)) and found.target == target and name not in bound
    ]


def warnings(node: Node) -> list[ExpressionError]:
    """What is legal but is unlikely to be meant."""
    return [
        ExpressionError(
            "dividing integers drops the fraction, but the result is compared with a double",
            quotient.span,
            "write `double(a) / double(b)`",
        )
        for found in walk(node)
        if isinstance(found, Binary) and found.operator in _COMPARISONS
        for quotient, other in ((found.left, found.right), (found.right, found.left))
        if isinstance(quotient, Binary) and quotient.operator == "/"
        if _number_type(quotient) is int and _number_type(other) is float
    ]


def _number_type(node: Node) -> type | None:
    match node:
        case Constant(value) if type(value) in (int, float):
            return type(value)
        case Call("size" | "int") | Comprehension("count"):
            return int
        case Call("double"):
            return float
        case Binary("+" | "-" | "*" | "/" | "%", left, right):
            return _number_type(left) or _number_type(right)
    return None


def _nodes_in(values: Iterable[object]) -> list[Node]:
    found = []
    for value in values:
        if isinstance(value, Node):
            found.append(value)
        elif type(value) is tuple:
            found += _nodes_in(value)
    return found


def _walk_with_variables(root: Node) -> Iterator[tuple[Node, tuple[str, ...]]]:
    pending: list[tuple[Node, tuple[str, ...]]] = [(root, ())]
    while pending:
        node, bound = pending.pop()
        yield node, bound
        if isinstance(node, Let):
            pending += (node.body, (*bound, node.name)), (node.value, bound)
        elif isinstance(node, Comprehension):
            pending += [(part, bound + node.variables) for part in (node.body, node.condition) if part]
            pending += [(part, bound) for part in (node.initial, node.target) if part]
        elif not isinstance(node, Name):
            pending += [(child, bound) for child in reversed(children(node))]
