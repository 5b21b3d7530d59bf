"""Calls that are syntax: they name variables, or do not evaluate their arguments."""

from __future__ import annotations

from collections.abc import Sequence

from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Comprehension, Has, Let, Name, Node, Select, Span

_TEST = ("x, test", "i, x, test")
_TRANSFORM = ("i, x, value", "i, x, condition, value")

# Each macro's forms, as the messages and the manual spell them.
MACROS: dict[str, tuple[str, ...]] = {
    "all": _TEST,
    "exists": _TEST,
    "exists_one": _TEST,
    "existsOne": _TEST,
    "count": _TEST,
    "filter": _TEST,
    "find": _TEST,
    "findLast": ("x, test",),
    "map": ("x, value", "x, condition, value"),
    "flatMap": ("x, list", "i, x, list"),
    "transformList": _TRANSFORM,
    "transformMap": _TRANSFORM,
    "sortBy": ("x, key",),
    "groupBy": ("x, key",),
    "indexBy": ("x, key",),
    "fold": ("acc, x, initial, step",),
    "optMap": ("x, value",),
    "optFlatMap": ("x, optional",),
}
_VARIABLES = ("acc", "i", "x")


def comprehension(macro: str, target: Node, arguments: Sequence[Node], span: Span) -> Comprehension:
    forms = [form.split(", ") for form in MACROS[macro]]
    roles = next((form for form in forms if len(form) == len(arguments)), None)
    if roles is None:
        usage = " or ".join(f"`.{macro}({form})`" for form in MACROS[macro])
        raise ExpressionError(f"wrong number of arguments for `{macro}`", span, f"write {usage}")
    parts = dict(zip(roles, arguments, strict=True))
    variables = tuple(_variable(parts[role], macro) for role in roles if role in _VARIABLES)
    if len(set(variables)) < len(variables):
        raise ExpressionError(f"the variables of `{macro}` need different names", arguments[1].span)
    body = arguments[-1]
    return Comprehension(macro, target, variables, body, parts.get("condition"), parts.get("initial"), span=span)


def has(arguments: Sequence[Node], span: Span) -> Has:
    match arguments:
        case [Select(target, key, optional=False) as selection]:
            return Has(target, key, span=selection.span)
    raise ExpressionError("`has` takes one key selection, as in `has(a.b)`", span, "for any other key, write `k in a`")


def bind(arguments: Sequence[Node], span: Span) -> Let:
    match arguments:
        case [name, value, body]:
            return Let(_variable(name, "cel.bind"), value, body, span=span)
    raise ExpressionError("wrong number of arguments for `cel.bind`", span, "write `cel.bind(name, value, body)`")


def _variable(node: Node, macro: str) -> str:
    if not isinstance(node, Name):
        raise ExpressionError(f"`{macro}` needs a name for its variable here", node.span)
    return node.name
