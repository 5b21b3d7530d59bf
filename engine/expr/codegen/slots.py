"""The nodes of code that runs for every record of a stream, where looking names up would cost more than the rules."""

from __future__ import annotations

from policy_check.engine.expr.codegen.translator import Translator, translate
from policy_check.engine.expr.codegen.writer import Value
from policy_check.engine.expr.nodes import Apply, Slot


@translate.register
def _slot(node: Slot, code: Translator) -> Value:
    place = "env" + "".join(f"[{index}]" for index in node.indexes)
    if node.filled_by is None:
        return Value(place, node.type)
    name = "s" + "_".join(map(str, node.indexes))
    if name not in code.computed:
        code.line(f"{name} = {place}")
        code.line(f"if {name} is UNSET: {name} = {place} = {code.symbols.definition(node.filled_by)}(env)")
        code.computed |= {name}
    return Value(name, code.symbols.result_types.get(node.filled_by, "any"))


@translate.register
def _apply(node: Apply, code: Translator) -> Value:
    result = code.call(code.symbols.definition(node.key), "env", *map(code.value, node.arguments))
    return Value(result.code, code.symbols.result_types.get(node.key, "any"))
