"""Keys, indexes and optionals.

Inside a chain such as `a.?b.?c.orValue(d)`, an optional is just its value or ABSENT, so nothing is allocated.
"""

from __future__ import annotations

from policy_check.expr.codegen.translator import Translator, translate
from policy_check.expr.codegen.writer import Value
from policy_check.expr.nodes import Call, Constant, Has, Index, Node, Select


@translate.register(Select)
@translate.register(Index)
def _look_up(node: Select | Index, code: Translator) -> Value:
    if _is_optional_chain(node):
        return wrapped(unwrap(node, code), code)
    target, key = code.operand(node.target), _key(node, code)
    if key.type == "string":
        expression = f"{target}[{key}]"
    elif key.type == "int":
        expression = f"{target}[{key}] if type({target}) is list and {key} >= 0 else look_up({target}, {key})"
    else:
        bare = f"type({key}) is str or type({key}) is int and {key} >= 0 and type({target}) is list"
        expression = f"{target}[{key}] if {bare} else look_up({target}, {key})"
    return code.assign(expression, subscript=(target.code, key.code))


@translate.register
def _has(node: Has, code: Translator) -> Value:
    target, key = _target(node.target, code), code.constant(node.key)
    return Value(f"({key} in {target} if type({target}) is dict else has({target}, {key}))", "bool")


def unwrap(node: Node, code: Translator) -> Value:
    """A variable with the content of an optional, or ABSENT."""
    outer = code.span
    code.span = node.span or outer
    if isinstance(node, (Select, Index)) and _is_optional_chain(node):
        value = _optional_step(node, code)
    elif isinstance(node, Call) and node.method and node.function == "or" and len(node.arguments) == 2:
        value = _or(code, *node.arguments)
    else:
        value = code.assign(f"unwrap({code.value(node)})")
    code.span = outer
    return value


def wrapped(content: Value, code: Translator) -> Value:
    return code.assign(f"wrap({content})", "optional")


def or_else(code: Translator, optional: Node, other: Node) -> Value:
    return wrapped(_or(code, optional, other), code)


def or_value(code: Translator, optional: Node, default: Node) -> Value:
    if isinstance(optional, (Select, Index)) and optional.optional and isinstance(default, Constant):
        return _optional_step(optional, code, code.value(default))
    result = unwrap(optional, code)
    with code.writing_under(f"if {result} is ABSENT:"):
        code.write(f"{result} = {code.value(default)}")
    return result


def has_value(code: Translator, optional: Node) -> Value:
    return Value(f"({unwrap(optional, code)} is not ABSENT)", "bool")


def value_of(code: Translator, optional: Node) -> Value:
    result = unwrap(optional, code)
    code.write(f"if {result} is ABSENT: no_value()")
    return result


def _or(code: Translator, optional: Node, other: Node) -> Value:
    result = unwrap(optional, code)
    with code.writing_under(f"if {result} is ABSENT:"):
        code.write(f"{result} = {unwrap(other, code)}")
    return result


def _optional_step(node: Select | Index, code: Translator, default: Value | None = None) -> Value:
    if _names_a_key(node):
        return _optional_keys(node, code, str(default or "ABSENT"))
    target, key = _target(node.target, code), _key(node, code)
    usual = f"type({target}) is dict"
    if key.type not in ("string", "int"):
        usual += f" and (type({key}) is str or type({key}) is int)"
    missing, more = ("ABSENT", "") if default is None else (default, f", {default}")
    general = f"probe({target}, {key}{more})" if node.optional else f"follow({target}, {key})"
    if _is_optional_chain(node.target):
        general = f"{missing} if {target} is ABSENT else {general}"
    return code.assign(f"{target}.get({key}, {missing}) if {usual} else {general}")


def _optional_keys(node: Node, code: Translator, missing: str) -> Value:
    """`a.?b.?c` as a whole. Most values that are asked for a key are maps, and a `try` is cheaper than a test."""
    keys = []
    while isinstance(node, (Select, Index)) and _names_a_key(node):
        keys.append(_key(node, code))
        node = node.target
    last, *others = keys
    result, usual = code.variable(), _target(node, code).code
    general = usual
    for key in reversed(others):
        usual, general = f"{usual}.get({key}, NO_KEYS)", f"probe({general}, {key})"
    code.write(f"try: {result} = {usual}.get({last}, {missing})")
    code.write(f"except AttributeError: {result} = probe({general}, {last}, {missing})")
    return Value(result)


def _names_a_key(node: Select | Index) -> bool:
    is_word = isinstance(node, Select) or (isinstance(node.index, Constant) and type(node.index.value) is str)
    return node.optional and is_word


def _target(node: Node, code: Translator) -> Value:
    return unwrap(node, code) if _is_optional_chain(node) else code.operand(node)


def _key(node: Select | Index, code: Translator) -> Value:
    return code.constant(node.key) if isinstance(node, Select) else code.operand(node.index)


def _is_optional_chain(node: Node) -> bool:
    return isinstance(node, (Select, Index)) and (node.optional or _is_optional_chain(node.target))
