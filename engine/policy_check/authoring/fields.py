"""Finding reads of a field that cannot be there, by following what is known of each value through a policy."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from policy_check.authoring.examples import HOST
from policy_check.expr import nodes
from policy_check.expr.analysis import children
from policy_check.expr.nodes import Node
from policy_check.policy.definitions import Definition
from policy_check.policy.model import Source
from policy_check.snapshot.snapshot import Snapshot, kind_class
from policy_check.tree.empty import EmptyTree
from policy_check.tree.overlay import Overlay

# A file with one of every part, so that the fields of a document's parts are learnt from its reader.
SAMPLE = b"# a\n- [ ] [b](c)\n\nd: e\n\n|f|\n|-|\n|g|\n\n<details>\n<summary>h</summary>\n</details>\n"
SAME_ITEMS = ("take", "takeLast", "drop", "slice", "reverse", "distinct", "sort", "except", "intersect")


@dataclass(frozen=True)
class Form:
    """What is known of a value: all the fields of a map, or the form of a list's items. Null fits any form."""

    fields: Mapping[str, Form] | None = None
    items: Form | None = None
    is_null: bool = False


UNKNOWN = Form()
NULL = Form(is_null=True)
Variables = Mapping[str, Form]


class FieldChecker:
    def __init__(self, definitions: Mapping[str, Definition], sources: Mapping[str, Source]) -> None:
        self.definitions = definitions
        self.sources = sources
        self.unknown_fields: list[tuple[nodes.Select, list[str]]] = []
        self._forms: dict[str, Form] = {}

    def form_of(self, key: str) -> Form:
        """The form of a definition's value. Unknown fields in it are noted on the way."""
        if key not in self._forms:
            definition = self.definitions[key]
            form = self._form(definition.body, dict.fromkeys(definition.arguments, UNKNOWN))
            if definition.kind == "sources":
                document = _document_form(self.sources[key].kind)
                form = Form(items=document) if self.sources[key].many else document
            elif definition.kind == "scopes":
                form = _field(form.items or UNKNOWN, "item")
            elif definition.kind in ("streams", "state"):
                form = UNKNOWN
            self._forms[key] = form
        return self._forms[key]

    def _form(self, node: Node, variables: Variables) -> Form:
        match node:
            case nodes.Name(name):
                return variables.get(name) or (self.form_of(name) if name in self.definitions else UNKNOWN)
            case nodes.Select(target, key, optional=False):
                form = self._form(target, variables)
                if form.fields is not None and key not in form.fields:
                    self.unknown_fields.append((node, list(form.fields)))
                return _field(form, key)
            case nodes.Let(name, value, body):
                return self._form(body, {**variables, name: self._form(value, variables)})
            case nodes.Comprehension():
                return self._comprehension(node, variables)
        return self._from_parts(node, [self._form(child, variables) for child in children(node)])

    def _from_parts(self, node: Node, parts: list[Form]) -> Form:
        match node:
            case nodes.Constant(None):
                return NULL
            case nodes.MapOf(entries) if entries and all(isinstance(key, nodes.Constant) for key, _ in entries):
                return Form({vars(key)["value"]: part for (key, _), part in zip(entries, parts[1::2], strict=True)})
            case nodes.ListOf():
                return Form(items=_either(parts))
            case nodes.Conditional():
                return _either(parts[1:])
            case nodes.Index(optional=False):
                return parts[0].items or UNKNOWN
            case nodes.Binary("+") if all(part.items for part in parts):
                return _either(parts)
            case nodes.Call(name, method=False) if (
                name in self.definitions and self.definitions[name].kind == "functions"
            ):
                return self.form_of(name)
            case nodes.Call(name) if name in SAME_ITEMS:
                return Form(items=parts[0].items)
        return UNKNOWN

    def _comprehension(self, node: nodes.Comprehension, variables: Variables) -> Form:
        item = self._form(node.target, variables).items or UNKNOWN
        inner = {**variables, **dict.fromkeys(node.variables, UNKNOWN), node.variables[-1]: item}
        if node.initial:
            self._form(node.initial, variables)
        if node.condition:
            self._form(node.condition, inner)
        body = self._form(node.body, inner)
        match node.macro:
            case "map" | "transformList":
                return Form(items=body)
            case "flatMap":
                return Form(items=body.items)
            case "filter" | "sortBy":
                return Form(items=item)
            case "find" | "findLast":
                return item
        return UNKNOWN


def _field(form: Form, key: str) -> Form:
    return (form.fields or {}).get(key, UNKNOWN)


def _either(forms: Iterable[Form]) -> Form:
    return reduce(_merged, forms, NULL)


def _merged(one: Form, other: Form) -> Form:
    if one.is_null or other.is_null:
        return other if one.is_null else one
    if one.items and other.items:
        return Form(items=_merged(one.items, other.items))
    if one.fields is None or other.fields is None:
        return UNKNOWN
    keys = {**one.fields, **other.fields}
    return Form({key: _merged(one.fields.get(key, NULL), other.fields.get(key, NULL)) for key in keys})


@cache
def _document_form(kind: str) -> Form:
    if kind in ("git", "env"):
        return Form({"value": UNKNOWN, "error": UNKNOWN}) if kind == "git" else UNKNOWN
    if kind not in ("text", "markdown"):
        return Form(dict.fromkeys(kind_class(kind).FIELDS, UNKNOWN))
    tree = Overlay(EmptyTree(HOST, {}, {}))
    tree.write("/sample", SAMPLE)
    return Form({key: _parts_form(value) for key, value in Snapshot(tree, "/").document(kind, "sample").items()})


def _parts_form(value: Any) -> Form:
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        return Form(items=Form({key: _parts_form(inner) for key, inner in value[0].items()}))
    return UNKNOWN
