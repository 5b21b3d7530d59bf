"""Lets a newer parent policy add names without disturbing a child that has taken them already.

A parent lists under `reserved` the names that its children can know. If a child defines any other of the parent's
names, both definitions stay: the parent's files then know theirs by an alias, such as `parent_name`.
"""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from policy_check.expr import nodes
from policy_check.expr.analysis import with_children
from policy_check.policy.layers import WrittenLayer
from policy_check.policy.places import NAMESPACE_OF, Aliases, Place, PolicyFile

_SECTIONS = (
    *("sources", "views", "functions", "scopes", "streams", "state"),
    *("params", "patterns", "options", "modes", "constants", "repairs", "routes", "fixtures"),
)


def with_aliases(layers: list[WrittenLayer]) -> list[WrittenLayer]:
    """The layers, whose files now know an alias for each name that gives way to a later layer's."""
    result: list[WrittenLayer] = []
    for later in layers:
        aliases = {key: alias for parent in result for key, alias in _clashes(parent, later)}
        result = [*(_aliased(layer, aliases) if aliases else layer for layer in result), later]
    return result


def aliased(node: nodes.Node, file: PolicyFile) -> nodes.Node:
    """A syntax tree from this file, with its aliases applied. Local variables change too, so none is captured."""
    if not file.aliases:
        return node
    node = with_children(node, lambda child: aliased(child, file))
    match node:
        case nodes.Name(name) | nodes.Let(name):
            return replace(node, name=file.alias("views", name))
        case nodes.Comprehension(variables=variables):
            return replace(node, variables=tuple(file.alias("views", name) for name in variables))
        case nodes.Call(function, method=False):
            return replace(node, function=file.aliases.get(("calls", function), function))
        case nodes.Select(nodes.Name(section), key) | nodes.Has(nodes.Name(section), key):
            is_built_in = section in ("params", "patterns", "constants", "options")
            return replace(node, key=file.alias(section, key)) if is_built_in else node
    return node


def _clashes(parent: WrittenLayer, child: WrittenLayer) -> Iterator[tuple[tuple[str, str], str]]:
    if not any(part.has("reserved") for part in parent.parts):
        return
    shared = {*_listed(parent, "reserved"), *_listed(child, "replaces")}
    taken = {_comparable(section, name) for section, name in _defined(child)}
    for section, name in _defined(parent):
        if name in shared or _comparable(section, name) not in taken:
            continue
        alias = name
        while _comparable(section, alias) in taken:
            alias = f"{parent.layer.name}-{alias}"
            alias = alias if section == "rules" else alias.replace("-", "_").replace(".", "_")
        yield (NAMESPACE_OF[section], name), alias
        if section == "functions":
            yield ("calls", name), alias


def _defined(layer: WrittenLayer) -> Iterator[tuple[str, str]]:
    for part in layer.parts:
        yield from ((section, name) for section in _SECTIONS for name, _ in part.entries(section))
        yield from (("rules", rule.get(key)) for rule in part.each("rules") for key in ("code", "name"))


def _listed(layer: WrittenLayer, key: str) -> list[str]:
    return [name for part in layer.parts for name in part.words(key)]


def _comparable(section: str, name: str) -> tuple[str, str]:
    return NAMESPACE_OF[section], name.lower() if section == "rules" else name


def _aliased(layer: WrittenLayer, aliases: Aliases) -> WrittenLayer:
    # Parsed files are shared between compilations.
    files = {place.file: copy(place.file) for place in (*layer.parts, layer.changes) if place}
    for file in files.values():
        file.aliases = {**aliases, **{key: aliases.get((key[0], old), old) for key, old in file.aliases.items()}}

    def moved(place: Place) -> Place:
        return place._replace(file=files[place.file])

    return replace(layer, parts=list(map(moved, layer.parts)), changes=layer.changes and moved(layer.changes))
