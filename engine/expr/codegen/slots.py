"""The nodes of code that runs for every record of a stream, where looking names up would cost more than the rules."""

from __future__ import annotations

from policy_check.engine.expr.codegen.translator import Translator, translate
from policy_check.engine.expr.codegen.writer import Value
from policy_check.engine.expr.nodes import Apply, Slot


@translate.register
def _slot(node: Slot, code: Translator) -> Value:
    place = "env" + "".join(f"[{index}]" for index in node.indexes)
    if node.filled_by is None:
        return Value(place)
    value = code.assign(place)
    code.line(f"if {value} is UNSET: {value} = {place} = {code.symbols.definition(node.filled_by)}(env)")
    return value


@translate.register
def _apply(node: Apply, code: Translator) -> Value:
    return code.call(code.symbols.definition(node.key), "env", *map(code.value, node.arguments))
