"""Constants, lists, maps and templates."""

from __future__ import annotations

from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS
from policy_check.expr.codegen.access import unwrap
from policy_check.expr.codegen.translator import Translator, translate
from policy_check.expr.codegen.writer import VARIES, Value
from policy_check.expr.nodes import Constant, IfPresent, ListOf, MapOf, Node, Template


@translate.register
def _constant(node: Constant, code: Translator) -> Value:
    return code.constant(node.value)


@translate.register
def _list(node: ListOf, code: Translator) -> Value:
    values = [_element(element, code) for element in node.elements]
    if all(value.constant is not VARIES for value in values):
        return code.constant([value.constant for value in values])
    code.steps += OBJECT_STEPS + ITEM_STEPS * len(values)
    items = (_if_present(element, value, value.code) for element, value in zip(node.elements, values, strict=True))
    return code.assign(f"[{', '.join(items)}]", "list")


@translate.register
def _map(node: MapOf, code: Translator) -> Value:
    entries = [(code.value(key), _element(element, code), element) for key, element in node.entries]
    code.steps += OBJECT_STEPS + ITEM_STEPS * len(entries)
    names = {key.constant for key, _, _ in entries if type(key.constant) is str}
    if len(names) == len(entries) and not any(isinstance(element, IfPresent) for _, _, element in entries):
        return code.assign(f"{{{', '.join(f'{key}: {value}' for key, value, _ in entries)}}}", "map")
    pairs = (_if_present(element, value, f"({key}, {value})") for key, value, element in entries)
    return code.assign(f"map_of({', '.join(pairs)})", "map")


@translate.register
def _template(node: Template, code: Translator) -> Value:
    values = [code.constant(part) if isinstance(part, str) else code.value(part) for part in node.parts]
    texts = [value.constant for value in values if type(value.constant) is str]
    if len(texts) == len(values):
        return code.constant("".join(texts))
    code.steps += OBJECT_STEPS + sum(map(len, texts))
    shown = (value.code if type(value.constant) is str else f"show({value})" for value in values)
    return code.assign(f"''.join([{', '.join(shown)}])", "string")


def _element(node: Node, code: Translator) -> Value:
    return unwrap(node.value, code) if isinstance(node, IfPresent) else code.value(node)


def _if_present(node: Node, value: Value, item: str) -> str:
    return f"*(() if {value} is ABSENT else ({item},))" if isinstance(node, IfPresent) else item
