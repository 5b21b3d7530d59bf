"""The nodes of code that runs for every record of a stream, where looking names up would cost more than the rules."""

from __future__ import annotations

from contextlib import nullcontext

from policy_check.expr.codegen.control import MAX_REPEATED_LINES, bind, provided
from policy_check.expr.codegen.translator import Translator, translate
from policy_check.expr.codegen.writer import Value
from policy_check.expr.nodes import Apply, Conditional, Constant, Let, Node, Screened, Slot, Unary


@translate.register
def _slot(node: Slot, code: Translator) -> Value:
    name = "s" + "_".join(map(str, node.indexes))
    if name not in code.known:
        _load(name, node, code)
        code.learn(Value(name, code.symbols.result_types.get(node.filled_by or "", node.type)))
    return code.known[name]


def _load(name: str, node: Slot, code: Translator) -> None:
    place = "env" + "".join(f"[{index}]" for index in node.indexes)
    if_unset = f"if ({name} := {place}) is UNSET:"
    if node.filled_by is None:
        code.write(f"{name} = {place}")
    elif node.body is None or code.written_out is None or code.written_out.get(name, 0) > MAX_REPEATED_LINES:
        code.write(f"{if_unset} {name} = {place} = {code.symbols.definition(node.filled_by)}(env)")
    else:
        before = code.lines
        with code.writing_under(if_unset) if name in code.written_out or code.nesting else nullcontext():
            code.write(f"{name} = {place} = {code.value(node.body)}")
        code.written_out[name] = code.lines - before


@translate.register
def _screened(node: Screened, code: Translator) -> Value:
    code.written_out = {}
    for test in node.tests:
        _leave_if(test, True, code)
        code.reuse_variables()
    return code.value(node.value)


def _leave_if(test: Node, outcome: bool, code: Translator) -> None:
    """Writes a return for each part of the test, so that later code can reuse what the parts computed."""
    match test:
        case Constant(bool(holds)):
            if holds == outcome:
                code.write("return")
        case Unary("!", operand):
            _leave_if(operand, not outcome, code)
        case Let():
            with bind(test, code):
                _leave_if(test.body, outcome, code)
        case Conditional(condition, rest, Constant(bool(holds))) if holds == outcome:
            _leave_if(condition, False, code)
            _leave_if(rest, outcome, code)
        case Conditional(condition, Constant(bool(holds)), Constant(bool())) if holds == outcome:
            _leave_if(condition, True, code)
        case Conditional(condition, rest, Constant(bool())):
            with provided(condition, code):
                _leave_if(rest, outcome, code)
        case Conditional(condition, Constant(bool()) as then, rest):
            _leave_if(Conditional(Unary("!", condition), rest, then), outcome, code)
        case _:
            value = code.condition(test)
            code.write(f"if {value}: return" if outcome else f"if not {value}: return")
            code.learn(None if outcome else value.tests)


@translate.register
def _apply(node: Apply, code: Translator) -> Value:
    result = code.call(code.symbols.definition(node.key), "env", *map(code.value, node.arguments))
    return Value(result.code, code.symbols.result_types.get(node.key, "any"))
