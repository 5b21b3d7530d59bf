"""Joins conditions so that they are tested in turn. `&&` and `||` would go on past one that cannot be evaluated."""

from collections.abc import Sequence

from policy_check.expr.nodes import Conditional, Constant, Node

TRUE, FALSE = Constant(True), Constant(False)


def all_of(conditions: Sequence[Node]) -> Node:
    result: Node = TRUE
    for condition in reversed(conditions):
        result = Conditional(condition, result, FALSE, span=condition.span)
    return result


def any_of(conditions: Sequence[Node]) -> Node:
    result: Node = FALSE
    for condition in reversed(conditions):
        result = Conditional(condition, TRUE, result, span=condition.span)
    return result
