"""Turning the YAML form of a definition (`for`, `let`, `when`, `value`, `cases`) into one syntax tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from policy_check.expr import nodes
from policy_check.expr.analysis import free_names
from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Node
from policy_check.expr.parser import parse, parse_template
from policy_check.policy.aliases import aliased
from policy_check.policy.places import EXPRESSION_HINT, Place, PolicyError

NULL = nodes.Constant(None)
NOTHING = nodes.ListOf(())
Steps = list[tuple[str, Node]]


@dataclass(frozen=True)
class Clause:
    """The keys of a definition. With several places, as for a rule and its check, each inherits from those before."""

    places: Sequence[Place]

    def find(self, key: str) -> Place | None:
        return self.one_of(key)

    def each(self, key: str) -> list[Place]:
        return [item for place in self.places for item in place.each(key)]

    def entries(self, key: str) -> list[tuple[str, Place]]:
        return [entry for place in self.places for entry in place.entries(key)]

    def one_of(self, *keys: str) -> Place | None:
        """The value of whichever of these rival keys is written."""
        for place in reversed(self.places):
            found: list[Place] = [place.child(key) for key in keys if place.has(key)]
            if len(found) > 1:
                raise found[1].key_error(f"`{found[0].keys[-1]}` and `{found[1].keys[-1]}` cannot be used together")
            if found:
                return found[0]
        return None

    @property
    def items(self) -> Place | None:
        return self.one_of("for", "select")

    @property
    def item_name(self) -> str:
        place = self.find("as")
        return place.value if place else "item"


class Lowering:
    def __init__(self) -> None:
        self.origins: list[Place] = []

    def expression(self, place: Place) -> Node:
        if not isinstance(place.value, str):
            return nodes.Constant(place.value, span=self.span_of(place))
        with self.pointing():
            return aliased(parse(place.value, self.span_of(place).origin), place.file)

    def template(self, place: Place) -> Node:
        with self.pointing():
            return aliased(parse_template(str(place.value), self.span_of(place).origin), place.file)

    def value(self, place: Place) -> Node:
        """An expression, or a mapping or list of them."""
        if isinstance(place.value, list):
            return nodes.ListOf(tuple(self.value(place.child(i)) for i in range(len(place.value))))
        if isinstance(place.value, dict):
            return map_of({key: self.value(place.child(key)) for key in place.value})
        return self.expression(place)

    def view(self, place: Place) -> Node:
        """A definition in the short form or the long one."""
        if not isinstance(place.value, dict):
            return self.expression(place)
        clause = Clause([place])
        result = self.result(clause)
        if result is None and clause.items is None:
            raise place.key_error("this has no `value`, `text` or `cases`")
        result = result or nodes.Name(clause.item_name)
        return self.listed(clause, result) if clause.items else self.guarded(clause, result)

    def result(self, clause: Clause) -> Node | None:
        place = clause.one_of("value", "text", "cases")
        if place is None:
            return None
        if place.keys[-1] != "cases":
            return self.value(place) if place.keys[-1] == "value" else self.template(place)
        node: Node = NULL
        for case in reversed(clause.each("cases")):
            result = self.result(Clause([case]))
            if result is None:
                raise case.key_error("this case has no `value` or `text`")
            node = only_if(self.conditions(Clause([case])), result, node)
        return node

    def guarded(self, clause: Clause, result: Node, otherwise: Node = NULL) -> Node:
        """The result if the clause's conditions hold. Its `for` is left to the caller."""
        return bind(self.steps(clause), only_if(self.conditions(clause), result, otherwise))

    def listed(self, clause: Clause, result: Node) -> Node:
        """A list with the result for each item that is kept; without `for`, of one result or none."""
        items = self.items(clause.items) if clause.items else None
        return listing(self.steps(clause), self.conditions(clause), items, clause.item_name, result)

    def items(self, place: Place) -> Node:
        return self._selection(place) if place.keys[-1] == "select" else self.value(place)

    def steps(self, clause: Clause) -> Steps:
        return [(name, self.view(place)) for name, place in clause.entries("let")]

    def conditions(self, clause: Clause) -> list[Node]:
        """What must all hold: each `when`, then the opposite of each `unless`. A rule's come before its check's."""
        conditions: list[Node] = []
        for place in clause.places:
            conditions += map(self.expression, place.each("when"))
            exemptions = map(self.expression, place.each("unless"))
            conditions += (nodes.Unary("!", node, span=node.span) for node in exemptions)
        return conditions

    def span_of(self, place: Place) -> nodes.Span:
        self.origins.append(place)
        return nodes.Span(len(self.origins) - 1, 0, len(str(place.value)))

    def error_at(self, span: nodes.Span, problem: str, hint: str = "") -> PolicyError:
        return self.origins[span.origin].error(problem, hint, span=(span.start, span.end))

    @contextmanager
    def pointing(self, fallback: Place | None = None) -> Iterator[None]:
        """Point an error in an expression at the line and column of its file."""
        try:
            yield
        except ExpressionError as error:
            if error.span is None:
                raise (fallback or self.origins[-1]).error(error.message, error.hint) from error
            text = str(self.origins[error.span.origin].value)
            hint = error.hint or (EXPRESSION_HINT if error.span.start >= len(text) else "")
            raise self.error_at(error.span, error.message, hint) from error

    def _selection(self, place: Place) -> Node:
        import jmespath

        try:
            query = jmespath.compile(place.value)
        except jmespath.exceptions.JMESPathError as error:
            position = getattr(error, "lex_position", None) or getattr(error, "lexer_position", 0)
            raise place.error("this is not a JMESPath query", span=(position, position + 1)) from error
        span = self.span_of(place)
        roots = map_of({name: aliased(nodes.Name(name, span=span), place.file) for name in _root_fields(query.parsed)})
        selected = nodes.Call("jmespath", (roots, nodes.Constant(place.value)), span=span)
        # JMESPath gives null where CEL would give an empty list.
        is_null = nodes.Binary("==", nodes.Name("selected"), NULL)
        return nodes.Let("selected", selected, nodes.Conditional(is_null, NOTHING, nodes.Name("selected")), span=span)


def map_of(entries: dict[str, Node]) -> Node:
    return nodes.MapOf(tuple((nodes.Constant(key), value) for key, value in entries.items()))


def bind(steps: Steps, body: Node) -> Node:
    for name, value in reversed(steps):
        body = nodes.Let(name, value, body)
    return body


def listing(steps: Steps, conditions: list[Node], items: Node | None, item_name: str, result: Node) -> Node:
    """`Lowering.listed`, from parts that are lowered already."""
    kept = only_if(conditions, nodes.ListOf((result,)), NOTHING)
    if items is None:
        return bind(steps, kept)
    shared, per_item = _hoisted(steps, item_name)
    return bind(shared, nodes.Comprehension("flatMap", items, (item_name,), bind(per_item, kept), span=items.span))


def only_if(conditions: list[Node], result: Node, otherwise: Node) -> Node:
    if not conditions:
        return result
    # Not `&&`, which would go on past a condition that cannot be evaluated.
    all_hold = conditions[-1]
    for condition in reversed(conditions[:-1]):
        all_hold = nodes.Conditional(condition, all_hold, nodes.Constant(False), span=condition.span)
    return nodes.Conditional(all_hold, result, otherwise, span=all_hold.span)


def _hoisted(steps: Steps, item_name: str) -> tuple[Steps, Steps]:
    """The steps that can be computed once for all items, and the others."""
    shared: Steps = []
    per_item: Steps = []
    varying, read_per_item = {item_name}, set[str]()
    for name, value in steps:
        reads = free_names(value)
        if reads & varying or name in varying | read_per_item:
            per_item.append((name, value))
            varying.add(name)
            read_per_item |= reads
        else:
            shared.append((name, value))
    return shared, per_item


def _root_fields(query: Any) -> list[str]:
    """The fields that a parsed JMESPath query reads from its root, as opposed to from what it has selected."""
    if query["type"] == "field":
        return [query["value"]]
    if query["type"] == "expref":
        return []
    children = [child for child in query["children"] if isinstance(child, dict)]
    is_chain = query["type"].endswith("projection") or query["type"] in ("subexpression", "index_expression", "pipe")
    return [name for child in (children[:1] if is_chain else children) for name in _root_fields(child)]
