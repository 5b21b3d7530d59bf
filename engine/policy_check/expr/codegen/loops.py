"""The macros that visit a list or a map, each as one `for` loop."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS
from policy_check.expr.codegen.access import unwrap, wrapped
from policy_check.expr.codegen.control import bind, write_branches
from policy_check.expr.codegen.translator import Translator, translate
from policy_check.expr.codegen.writer import Value
from policy_check.expr.nodes import Comprehension, Concatenation, Conditional, Constant, IfPresent, Let, ListOf, Node


@translate.register
def _comprehension(node: Comprehension, code: Translator) -> Value:
    return _MACROS[node.macro](node, code)


@contextmanager
def visiting(node: Comprehension, code: Translator, backwards: bool = False) -> Iterator[list[Value]]:
    """Opens the loop, with the macro's variables in scope. The whole loop is charged for before it starts."""
    names = node.variables[1:] if node.initial else node.variables
    variables = [Value(code.variable()) for _ in names]
    target, subject = code.operand(node.target), code.constant(f"the target of `{node.macro}`")
    if len(names) == 2 and target.type == "list":
        items = Value(f"enumerate({target})")
    elif len(names) == 2:
        items = code.assign(f"pairs_to_visit({target}, {subject})")
    elif target.type == "list":
        items = target
    else:
        items = code.assign(f"{target} if type({target}) is list else keys_to_visit({target}, {subject})")
    payment, steps = code.add_placeholder(), code.steps
    header = f"for {', '.join(map(str, variables))} in {f'reversed({items})' if backwards else items}:"
    with code.writing_under(header), code.within({**code.scope, **dict(zip(names, variables, strict=True))}):
        if node.condition:
            code.write(f"if not {code.condition(node.condition)}: continue")
        yield variables
    with code.writing_to(payment):
        code.charge_for(target, code.steps - steps + ITEM_STEPS)


def _quantifier(node: Comprehension, code: Translator) -> Value:
    """`all` and `exists`: an item's error counts only if no other item decides the result."""
    universal = node.macro == "all"
    result, failure = code.assign(str(universal), "bool"), code.assign("None")
    with visiting(node, code):
        with code.writing_under("try:"):
            code.write(f"if {'not ' * universal}{code.condition(node.body)}: {result} = {not universal}; break")
        # Explained at once, while the variables still hold the item that failed.
        code.write(f"except FAILURES as error: {failure} = {failure} or explain(error)")
    code.write(f"if {failure} is not None and {result} is {universal}: raise {failure}")
    return result


def _count(node: Comprehension, code: Translator) -> Value:
    result = code.assign("0", "int")
    with visiting(node, code):
        code.write(f"if {code.condition(node.body)}: {result} += 1")
    return result


def _exists_one(node: Comprehension, code: Translator) -> Value:
    return Value(f"({_count(node, code)} == 1)", "bool")


def _filter(node: Comprehension, code: Translator) -> Value:
    result = code.assign("[]", "list")
    with visiting(node, code) as variables:
        code.write(f"if {code.condition(node.body)}: {result}.append({variables[-1]})")
    return result


def _find(node: Comprehension, code: Translator) -> Value:
    result = code.assign("None")
    with visiting(node, code, backwards=node.macro == "findLast") as variables:
        code.write(f"if {code.condition(node.body)}: {result} = {variables[-1]}; break")
    return result


def _map(node: Comprehension, code: Translator) -> Value:
    result = code.assign("[]", "list")
    with visiting(node, code):
        code.write(f"{result}.append({code.value(node.body)})")
    return result


def _flat_map(node: Comprehension, code: Translator) -> Value:
    result = code.assign("[]", "list")
    with visiting(node, code):
        _extend(result, node.body, code)
    return result


@translate.register
def _concatenation(node: Concatenation, code: Translator) -> Value:
    result = code.assign("[]", "list")
    for part in node.lists:
        _extend(result, part, code)
    return result


def _extend(result: Value, part: Node, code: Translator) -> None:
    """Appends directly where it can, so that `test ? [x] : []` builds no list."""
    match part:
        case Let():
            with bind(part, code):
                _extend(result, part.body, code)
        case Conditional():
            write_branches(part, code, lambda outcome: _extend(result, outcome, code))
        case ListOf(()) | Constant([]):
            pass
        case ListOf((element,)) if not isinstance(element, IfPresent):
            code.write(f"{result}.append({code.value(element)})")
        case Comprehension("flatMap") if not code.is_deep:
            with visiting(part, code):
                _extend(result, part.body, code)
        case _:
            more = code.store(code.typed(part, "list", "each result of `flatMap`"))
            code.charge_for(more, ITEM_STEPS)
            code.write(f"{result} += {more}")


def _transform_map(node: Comprehension, code: Translator) -> Value:
    result = code.assign("{}", "map")
    with visiting(node, code) as (key, _):
        code.steps += OBJECT_STEPS
        code.write(f"{result}[{key}] = {code.value(node.body)}")
    return result


def _sort_by(node: Comprehension, code: Translator) -> Value:
    items, keys = code.assign("[]"), code.assign("[]")
    with visiting(node, code) as (item,):
        code.write(f"{keys}.append({code.value(node.body)}); {items}.append({item})")
    return code.assign(f"sorted_by({items}, {keys})", "list")


def _by_key(node: Comprehension, code: Translator) -> Value:
    result = code.assign("{}", "map")
    with visiting(node, code) as (item,):
        code.steps += OBJECT_STEPS
        key = code.operand(node.body)
        checked = f"{key} if type({key}) is str else map_key({key})"
        if node.macro == "groupBy":
            code.write(f"{result}.setdefault({checked}, []).append({item})")
        else:
            code.write(f"{result}.setdefault({checked}, {item})")
    return result


def _fold(node: Comprehension, code: Translator) -> Value:
    assert node.initial
    result = code.assign(code.value(node.initial).code)
    with visiting(node, code), code.within({**code.scope, node.variables[0]: result}):
        code.write(f"{result} = {code.value(node.body)}")
    return result


def _optional_map(node: Comprehension, code: Translator) -> Value:
    content, result = unwrap(node.target, code), code.assign("ABSENT")
    with code.writing_under(f"if {content} is not ABSENT:"), code.within({**code.scope, node.variables[0]: content}):
        code.write(f"{result} = {code.value(node.body) if node.macro == 'optMap' else unwrap(node.body, code)}")
    return wrapped(result, code)


_MACROS: dict[str, Callable[[Comprehension, Translator], Value]] = {
    "all": _quantifier,
    "exists": _quantifier,
    "exists_one": _exists_one,
    "existsOne": _exists_one,
    "count": _count,
    "filter": _filter,
    "find": _find,
    "findLast": _find,
    "map": _map,
    "transformList": _map,
    "flatMap": _flat_map,
    "transformMap": _transform_map,
    "sortBy": _sort_by,
    "groupBy": _by_key,
    "indexBy": _by_key,
    "fold": _fold,
    "optMap": _optional_map,
    "optFlatMap": _optional_map,
}
