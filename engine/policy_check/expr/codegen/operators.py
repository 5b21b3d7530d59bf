"""Arithmetic, comparison and `in`. What is known of the operands' types decides how much is left to check."""

from __future__ import annotations

from policy_check.expr.codegen.translator import Translator, translate
from policy_check.expr.codegen.writer import VARIES, Value
from policy_check.expr.nodes import Binary, Unary
from policy_check.expr.values import MAX_INT, MIN_INT

_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"}
_ORDERINGS = {"<": "less({}, {})", "<=": "less({}, {}, True)", ">": "greater({}, {})", ">=": "greater({}, {}, True)"}
_PYTHON_TYPES = {"int": "int", "double": "float", "string": "str"}


@translate.register
def _unary(node: Unary, code: Translator) -> Value:
    if node.operator == "!":
        return Value(f"(not {code.typed(node.operand, 'bool', 'the operand of `!`')})", "bool")
    operand = code.value(node.operand)
    return code.assign(f"negate({operand})", operand.type)


@translate.register
def _binary(node: Binary, code: Translator) -> Value:
    left, right = code.operand(node.left), code.operand(node.right)
    if node.operator == "==":
        return Value(_equal(left, right, code), "bool")
    if node.operator == "!=":
        return Value(f"(not {_equal(left, right, code)})", "bool")
    if node.operator == "in":
        return _membership(left, right, code)
    if node.operator in _ORDERINGS:
        return _ordering(node.operator, left, right, code)
    return _arithmetic(node.operator, left, right, code)


def _equal(left: Value, right: Value, code: Translator) -> str:
    for known, other in (right, left), (left, right):
        if known.constant is None:
            return f"({other} is None)"
        if known.constant == []:
            return f"({other} == {known})"
        if known.type == "bool":
            return f"({other} is {known})"
        if known.type == "string":
            return f"({other} == {known})"
        if known.type in ("int", "double"):
            may_equal_a_bool = known.constant in (VARIES, 0, 1) and other.type in ("any", "bool")
            return (
                f"({other} == {known} and type({other}) is not bool)" if may_equal_a_bool else f"({other} == {known})"
            )
    usual = f"type({left}) is str or type({left}) is type({right}) is int"
    return code.assign(f"{left} == {right} if {usual} else equal({left}, {right})").code


def _membership(item: Value, container: Value, code: Translator) -> Value:
    if type(container.constant) is list and all(type(choice) is str for choice in container.constant):
        choices = code.constant(frozenset(container.constant))
        return Value(f"(type({item}) is str and {item} in {choices})", "bool")
    if type(container.constant) is list and all(type(choice) is int for choice in container.constant):
        choices = code.constant(frozenset(container.constant))
        return Value(f"(type({item}) in NUMBERS and {item} in {choices})", "bool")
    if container.type == "list" and item.type in ("string", "any"):
        # `is_in` charges for itself.
        code.charge_for(container, 1, f"type({item}) is str")
        return code.assign(f"{item} in {container} if type({item}) is str else is_in({item}, {container})", "bool")
    usual = f"type({container}) is dict"
    if item.type not in ("string", "int"):
        usual += f" and (type({item}) is str or type({item}) is int)"
    return code.assign(f"{item} in {container} if {usual} else is_in({item}, {container})", "bool")


def _ordering(operator: str, left: Value, right: Value, code: Translator) -> Value:
    kind = next((side.type for side in (left, right) if side.type in _PYTHON_TYPES), "int")
    bare = f"{left} {operator} {right}"
    if usual := _both_are(kind, left, right):
        return code.assign(f"{bare} if {usual} else {_ORDERINGS[operator].format(left, right)}", "bool")
    return Value(f"({bare})", "bool")


def _arithmetic(operator: str, left: Value, right: Value, code: Translator) -> Value:
    # Both operands must have one type, and it is the result's.
    kind = next((side.type for side in (left, right) if side.type in (*_PYTHON_TYPES, "list")), "any")
    general = f"{_ARITHMETIC[operator]}({left}, {right})"
    if kind not in ("int", "any") or operator in "/%":
        return code.assign(general, kind)
    bare, usual = f"{left} {operator} {right}", _both_are("int", left, right)
    if kind == "any":
        result = Value(code.variable())
        code.write(f"if not ({usual} and {MIN_INT} <= ({result} := {bare}) <= {MAX_INT}): {result} = {general}")
        return result
    result = code.assign(f"{bare} if {usual} else {general}" if usual else bare, "int")
    code.write(f"if not {MIN_INT} <= {result} <= {MAX_INT}: overflow()")
    return result


def _both_are(kind: str, left: Value, right: Value) -> str:
    """The code that tests the types of both operands, or nothing if they are already known."""
    return " and ".join(f"type({side}) is {_PYTHON_TYPES[kind]}" for side in (left, right) if side.type != kind)
