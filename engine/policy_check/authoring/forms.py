"""Works out what can be known of each value of a policy without running it: its type, fields and items."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from policy_check.authoring.examples import HOST
from policy_check.expr import nodes
from policy_check.expr.analysis import children
from policy_check.expr.library import FUNCTIONS
from policy_check.expr.nodes import Node
from policy_check.expr.values import type_name
from policy_check.policy.compiler import Compilation
from policy_check.snapshot.snapshot import Snapshot, kind_class
from policy_check.tree.empty import EmptyTree
from policy_check.tree.overlay import Overlay

# A file with one of every part, so that the fields of a document's parts are learnt from its reader.
SAMPLE = b"# a\n- [ ] [b](c)\n\nd: e\n\n|f|\n|-|\n|g|\n\n<details>\n<summary>h</summary>\n</details>\n"
SAME_ITEMS = ("take", "takeLast", "drop", "slice", "reverse", "distinct", "sort", "except", "intersect")


COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_MACRO_TYPES = {**dict.fromkeys(("all", "exists", "exists_one", "existsOne"), "bool"), "count": "int"}


@dataclass(frozen=True)
class Form:
    """What is known of a value. Null fits any form."""

    fields: Mapping[str, Form] | None = None
    """All the fields of a map."""
    items: Form | None = None
    values: Form | None = None
    """Of a map whose keys are data."""
    scalar: str | None = None
    """`string`, `int`, `double`, `bool` or `null`."""
    constant: Any = None
    """The value of a literal, the default of a parameter, or the text that a template ends with."""
    document: str | None = None
    """The kind of source that gave this file."""
    path_of: str | None = None
    """The kind of source that gave the file which this path names."""
    may_be_truncated: bool = False
    """Whether it is a quotient of two numbers that may both be integers."""


UNKNOWN = Form()
NULL = Form(scalar="null")
Variables = Mapping[str, Form]


class Inference:
    """Follows forms through a policy's definitions, and remembers the form of each part on the way."""

    def __init__(self, compilation: Compilation) -> None:
        self.definitions = compilation.definitions.by_key
        self.sources = compilation.sources
        self.seen: list[tuple[Node, list[Form]]] = []
        """Each node that was visited, with the forms of its operands."""
        self._forms: dict[str, Form] = {}
        defaults = {name: _of_value(each.default) for name, each in compilation.settings.params.items()}
        constants = {name: _of_constant(place.value) for name, place in compilation.outline["constants"].items()}
        self._built_in = {"params": defaults, "constants": constants, "host": {"now": Form(scalar="double")}}

    def form_of(self, key: str) -> Form:
        """The form of a definition's value."""
        if key not in self._forms:
            definition = self.definitions[key]
            form = self.applied(key, UNKNOWN)
            if definition.kind == "sources":
                document = _document_form(self.sources[key].kind)
                form = Form(items=document) if self.sources[key].many else document
            elif definition.kind == "scopes":
                form = field_of(form.items, "item")
            elif definition.kind in ("streams", "state"):
                form = UNKNOWN
            self._forms[key] = form
        return self._forms[key]

    def applied(self, key: str, first_argument: Form) -> Form:
        definition = self.definitions[key]
        arguments = {name: UNKNOWN if index else first_argument for index, name in enumerate(definition.arguments)}
        return self._form(definition.body, arguments)

    def _form(self, node: Node, variables: Variables) -> Form:
        match node:
            case nodes.Name(name):
                return variables.get(name) or (self.form_of(name) if name in self.definitions else UNKNOWN)
            case nodes.Select(nodes.Name(name), key) if name in self._built_in and name not in variables:
                return self._built_in[name].get(key, UNKNOWN)
            case nodes.Let(name, value, body):
                return self._form(body, {**variables, name: self._form(value, variables)})
            case nodes.Comprehension():
                return self._comprehension(node, variables)
        parts = [self._form(child, variables) for child in children(node)]
        self.seen.append((node, parts))
        return self._of_call(node, parts) if isinstance(node, nodes.Call) else _of_node(node, parts)

    def _of_call(self, call: nodes.Call, parts: list[Form]) -> Form:
        name = call.function
        if not call.method and name in self.definitions and self.definitions[name].kind == "functions":
            return self._result_of(name, parts[0] if parts else UNKNOWN)
        return _of_library_call(name, parts)

    def _result_of(self, function: str, first_argument: Form) -> Form:
        if not (first_argument.fields or first_argument.items):
            return self.form_of(function)
        key = f"{function} of {first_argument}"
        if key not in self._forms:
            # A function may serve several kinds of argument, so what it reads of this one is no mistake.
            seen, self.seen = self.seen, []
            self._forms[key] = self.applied(function, first_argument)
            self.seen = seen
        return self._forms[key]

    def _comprehension(self, node: nodes.Comprehension, variables: Variables) -> Form:
        item = self._form(node.target, variables).items or UNKNOWN
        inner = {**variables, **dict.fromkeys(node.variables, UNKNOWN), node.variables[-1]: item}
        if node.initial:
            self._form(node.initial, variables)
        if node.condition:
            self._form(node.condition, inner)
        body = self._form(node.body, inner)
        results = {
            **dict.fromkeys(("map", "transformList"), Form(items=body)),
            **dict.fromkeys(("filter", "sortBy"), Form(items=item)),
            **dict.fromkeys(("find", "findLast"), item),
            "flatMap": Form(items=body.items or UNKNOWN),
            "groupBy": Form(values=Form(items=item)),
            "indexBy": Form(values=item),
            "transformMap": Form(values=body),
        }
        return results.get(node.macro, Form(scalar=_MACRO_TYPES.get(node.macro)))


def field_of(form: Form | None, key: str) -> Form:
    return ((form and form.fields) or {}).get(key, UNKNOWN)


def _of_node(node: Node, parts: list[Form]) -> Form:
    match node:
        case nodes.Constant(value):
            return _of_value(value)
        case nodes.Select(key=key):
            return field_of(parts[0], key)
        case nodes.MapOf(entries) if entries and all(isinstance(key, nodes.Constant) for key, _ in entries):
            return Form({vars(key)["value"]: part for (key, _), part in zip(entries, parts[1::2], strict=True)})
        case nodes.MapOf(()):
            return Form(values=NULL)
        case nodes.ListOf():
            return Form(items=_either(parts))
        case nodes.Conditional():
            return _either(parts[1:])
        case nodes.Index():
            return parts[0].items or parts[0].values or UNKNOWN
        case nodes.Template(pieces):
            ending = pieces[-1] if pieces and isinstance(pieces[-1], str) else None
            return Form(
                scalar="string", constant=ending, path_of=parts[0].path_of if len(pieces) == len(parts) == 1 else None
            )
        case nodes.Binary(operator):
            return _of_operator(operator, parts)
    return Form(scalar="bool") if isinstance(node, nodes.Logical | nodes.Has) else UNKNOWN


def _of_library_call(name: str, parts: list[Form]) -> Form:
    """An optional has the form of its value."""
    match name, parts:
        case _, [Form(items=Form() as items), *_] if name in SAME_ITEMS:
            return Form(items=items)
        case "first" | "last", [Form(items=Form() as items)]:
            return items
        case ("flatten", [Form(items=Form(items=Form() as items))]) | ("values", [Form(values=Form() as items)]):
            return Form(items=items)
        case "orValue" | "or" | "value", _:
            return _either(parts)
        case "merge", [one, other] if one.fields and other.fields:
            return Form({**one.fields, **other.fields})
    result = "int" if name == "size" else FUNCTIONS[name].result() if name in FUNCTIONS else "any"
    return {"any": UNKNOWN, "list": Form(items=UNKNOWN), "map": Form(values=UNKNOWN)}.get(result, Form(scalar=result))


def _of_operator(operator: str, parts: list[Form]) -> Form:
    if operator in (*COMPARISONS, "in"):
        return Form(scalar="bool")
    if any(part.items for part in parts):
        return Form(items=_either(part.items or UNKNOWN for part in parts))
    scalars = {part.scalar for part in parts}
    if "double" in scalars or "string" in scalars:
        return Form(scalar="double" if "double" in scalars else "string")
    return Form(scalar="int" if scalars == {"int"} else None, may_be_truncated=operator == "/")


def _of_constant(value: Any) -> Form:
    """Unlike a parameter's default, a constant is all that its value can be."""
    if isinstance(value, list):
        return Form(items=_either(map(_of_constant, value)))
    if isinstance(value, dict) and value:
        return Form({key: _of_constant(inner) for key, inner in value.items()})
    return Form(values=NULL) if value == {} else _of_value(value)


def _of_value(value: Any) -> Form:
    if isinstance(value, list | dict):
        return Form(items=UNKNOWN) if isinstance(value, list) else Form(values=UNKNOWN)
    return Form(scalar=type_name(value), constant=value)


def _either(forms: Iterable[Form]) -> Form:
    return reduce(_merged, forms, NULL)


def _merged(one: Form, other: Form) -> Form:
    if NULL in (one, other) or one == other:
        return other if one == NULL else one
    if one.items and other.items:
        return Form(items=_merged(one.items, other.items))
    if one.values and other.values:
        return Form(values=_merged(one.values, other.values))
    if one.fields is None or other.fields is None:
        return Form(scalar=one.scalar if one.scalar == other.scalar else None)
    keys = {**one.fields, **other.fields}
    fields = {key: _merged(one.fields.get(key, NULL), other.fields.get(key, NULL)) for key in keys}
    return Form(fields, document=one.document or other.document)


@cache
def _document_form(kind: str) -> Form:
    if kind in ("git", "env"):
        return Form({"value": UNKNOWN, "error": UNKNOWN}) if kind == "git" else Form(scalar="string")
    fields = dict.fromkeys(kind_class(kind).FIELDS, UNKNOWN)
    if kind in ("text", "markdown"):
        tree = Overlay(EmptyTree(HOST, {}, {}))
        tree.write("/sample", SAMPLE)
        fields = {key: _parts_form(kind, value) for key, value in Snapshot(tree, "/").document(kind, "sample").items()}
    times = dict.fromkeys(("modified", "newest"), Form(scalar="double"))
    return Form({**fields, **times, "path": Form(scalar="string", path_of=kind)}, document=kind)


def _parts_form(kind: str, value: Any) -> Form:
    if not (isinstance(value, list) and value and isinstance(value[0], Mapping)):
        return UNKNOWN
    path = Form(scalar="string", path_of=kind)
    return Form(
        items=Form({key: path if key == "path" else _parts_form(kind, inner) for key, inner in value[0].items()})
    )
