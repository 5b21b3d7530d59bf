"""Calls of a policy's functions, of the library, and of the few functions that are written in line."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from policy_check.base.errors import EvaluationError, did_you_mean
from policy_check.expr.budget import CALL_STEPS
from policy_check.expr.codegen import access
from policy_check.expr.codegen.translator import TYPE_TESTS, Translator, translate
from policy_check.expr.codegen.writer import Value
from policy_check.expr.errors import ExpressionError
from policy_check.expr.library import FUNCTIONS
from policy_check.expr.macros import MACROS
from policy_check.expr.nodes import Call, Constant
from policy_check.expr.regexes import check_regex


class Inline(NamedTuple):
    parameters: tuple[str, ...]
    result: str
    code: str
    tests: str | None = None


def _type_test(kind: str) -> Inline:
    return Inline(("any",), "bool", TYPE_TESTS[kind], kind)


_INLINE = {
    "dyn": Inline(("any",), "any", "{0}"),
    "size": Inline(("string, a list or a map",), "int", "len({0})"),
    "startsWith": Inline(("string", "string"), "bool", "{0}.startswith({1})"),
    "endsWith": Inline(("string", "string"), "bool", "{0}.endswith({1})"),
    "isBool": _type_test("bool"),
    "isInt": _type_test("int"),
    "isNumber": _type_test("number"),
    "isString": _type_test("string"),
    "isList": _type_test("list"),
    "isMap": _type_test("map"),
    "isWhole": Inline(("any",), "bool", "type({0}) is int or type({0}) is float and {0}.is_integer()"),
}
# These take their arguments as nodes. The number is how many.
_ON_OPTIONALS: dict[str, tuple[int, Callable[..., Value]]] = {
    "or": (2, access.or_else),
    "orValue": (2, access.or_value),
    "hasValue": (1, access.has_value),
    "value": (1, access.value_of),
}

FUNCTION_NAMES = frozenset({*FUNCTIONS, *_INLINE, *_ON_OPTIONALS})


@translate.register
def _call(node: Call, code: Translator) -> Value:
    name = node.function
    if not node.method and name in code.symbols.functions:
        _check_count(node, code.symbols.functions[name])
        return code.call(code.symbols.definition(name), "env", *map(code.value, node.arguments))
    if name in _ON_OPTIONALS:
        count, write = _ON_OPTIONALS[name]
        _check_count(node, count)
        return write(code, *node.arguments)
    if name in _INLINE:
        inline = _INLINE[name]
        _check_count(node, len(inline.parameters))
        first, *others = map(code.store, _arguments(node, inline.parameters, code))
        tested = Value(first.code, inline.tests) if inline.tests and first.type == "any" else None
        return Value(f"({inline.code.format(first, *others)})", inline.result, tests=tested)
    if name in FUNCTIONS:
        return _library_call(node, code)
    raise _unknown_function(node, code)


def _library_call(node: Call, code: Translator) -> Value:
    function = FUNCTIONS[node.function]
    parameters = function.parameters()
    _check_count(node, function.required(), len(parameters))
    for name, argument in zip(parameters, node.arguments, strict=False):
        if isinstance(argument, Constant) and isinstance(argument.value, str):
            try:
                _check_literal(name, argument.value)
            except EvaluationError as error:
                raise ExpressionError(str(error), argument.span) from None
    arguments = _arguments(node, tuple(parameters.values()), code)
    code.steps += CALL_STEPS
    return code.assign(f"{function.symbol}({', '.join(map(str, arguments))})", function.result())


def _check_literal(parameter: str, text: str) -> None:
    if parameter == "regex":
        check_regex(text)
    elif parameter == "query":
        from policy_check.expr.library import json_query

        json_query.parsed(text)


def _arguments(node: Call, kinds: tuple[str, ...], code: Translator) -> list[Value]:
    return [
        code.expect(code.value(argument), kind, _role(node, position))
        for position, (argument, kind) in enumerate(zip(node.arguments, kinds, strict=False))
    ]


def _role(node: Call, position: int) -> str:
    number = position + 1 - node.method
    if number == 0:
        return f"the target of `{node.function}`"
    only = len(node.arguments) - node.method == 1
    return f"{'the argument' if only else f'argument {number}'} of `{node.function}`"


def _check_count(node: Call, least: int, most: int | None = None) -> None:
    most = least if most is None else most
    if least <= len(node.arguments) <= most:
        return
    least, most, given = (max(count - node.method, 0) for count in (least, most, len(node.arguments)))
    wanted = f"{most} argument{'s' * (most != 1)}" if least == most else f"{least} to {most} arguments"
    raise ExpressionError(f"`{'.' * node.method}{node.function}` takes {wanted}, not {given}", node.span)


def _unknown_function(node: Call, code: Translator) -> ExpressionError:
    name = node.function
    if name in code.symbols.functions:
        hint = f"a policy's own function is called as `{name}(x)`, not `x.{name}()`"
    elif name in MACROS:
        hint = f"write `list.{name}({MACROS[name][0]})`"
    elif name in ("len", "length"):
        hint = "did you mean `size`?"
    else:
        hint = did_you_mean(name, [*sorted(FUNCTION_NAMES), *MACROS, *code.symbols.functions])
    return ExpressionError(f"unknown function `{name}`", node.span, hint)
