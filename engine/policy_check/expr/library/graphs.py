"""Graphs, each given as a map from a node to the list of its successors.

A successor that is not a key of the map is ignored. Nothing recurses, and sets of nodes are the bits of an int.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Any

from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge
from policy_check.expr.library.registry import function
from policy_check.expr.operations import wrong_type
from policy_check.expr.values import KEY_TYPES, Map

# Each node's successors, with nodes numbered in the map's order.
Edges = list[list[int]]


@function("graph.cycles")
def cycles(graph: Map) -> list[list[Any]]:
    names, edges = _numbered(graph)
    groups = sorted(group for group in _groups(edges) if len(group) > 1 or group[0] in edges[group[0]])
    return [[names[node] for node in group] for group in groups]


@function("graph.reachable")
def reachable(graph: Map) -> Map:
    names, edges = _numbered(graph)
    return _named(names, _reach(edges, _groups(edges)))


@function("graph.unordered")
def unordered(graph: Map) -> Map:
    names, edges = _numbered(graph)
    turned: Edges = [[] for _ in edges]
    for node, successors in enumerate(edges):
        for successor in successors:
            turned[successor].append(node)
    groups, everything = _groups(edges), (1 << len(edges)) - 1
    relatives = zip(_reach(edges, groups), _reach(turned, groups[::-1]), strict=True)
    apart = [everything & ~(later | earlier | 1 << node) for node, (later, earlier) in enumerate(relatives)]
    return _named(names, apart)


@function("graph.order")
def order(graph: Map) -> list[Any]:
    names, edges = _numbered(graph)
    groups = {group[0]: group for group in _groups(edges)}
    leader = {node: first for first, group in groups.items() for node in group}
    needs = {first: {leader[to] for node in group for to in edges[node]} - {first} for first, group in groups.items()}
    needed_by: dict[int, list[int]] = {first: [] for first in groups}
    for first, needed in needs.items():
        for other in needed:
            needed_by[other].append(first)

    ordered, ready = [], sorted(first for first in groups if not needs[first])
    while ready:
        done = heappop(ready)
        ordered += [names[node] for node in groups[done]]
        for waiting in needed_by[done]:
            needs[waiting].remove(done)
            if not needs[waiting]:
                heappush(ready, waiting)
    return ordered


@function("graph.width")
def width(graph: Map) -> int:
    """By Dilworth's theorem: the number of groups, less a largest matching of each group to one that it reaches."""
    _, edges = _numbered(graph)
    groups = _groups(edges)
    reach = _reach(edges, groups)
    unmatched = leaders = sum(1 << group[0] for group in groups)
    later = {first: reach[first] & leaders & ~(1 << first) for first, *_ in groups}
    matched_to: dict[int, int] = {}
    for first in later:
        unmatched &= ~_augment(first, later, matched_to, unmatched)
    return len(groups) - len(matched_to)


@function("graph.reverse")
def reverse(graph: Map) -> Map:
    names, edges = _numbered(graph)
    predecessors: dict[Any, list[Any]] = {name: [] for name in names}
    for name, successors in zip(names, edges, strict=True):
        for successor in successors:
            predecessors[names[successor]].append(name)
    return predecessors


def _numbered(graph: Map) -> tuple[list[Any], Edges]:
    numbers = {name: number for number, name in enumerate(graph)}
    edges = []
    for successors in graph.values():
        if type(successors) is not list:
            wrong_type("each value of a graph", "list", successors)
        charge(OBJECT_STEPS * (1 + len(successors)))
        edges.append(list({numbers[to]: None for to in successors if type(to) in KEY_TYPES and to in numbers}))
    return list(numbers), edges


def _groups(edges: Edges) -> list[list[int]]:
    """The strongly connected groups, each after all that it reaches (Tarjan's algorithm)."""
    finished = len(edges)
    lowest: dict[int, int] = {}
    open_nodes: list[int] = []
    groups = []

    def enter(node: int) -> tuple[int, int, Iterator[int]]:
        lowest[node] = len(open_nodes)
        open_nodes.append(node)
        return node, lowest[node], iter(edges[node])

    for root in range(len(edges)):
        path = [] if root in lowest else [enter(root)]
        while path:
            node, depth, successors = path[-1]
            unseen = next((to for to in successors if to not in lowest), None)
            if unseen is not None:
                path.append(enter(unseen))
                continue
            path.pop()
            lowest[node] = min([depth, *(lowest[to] for to in edges[node])])
            if lowest[node] == depth:
                groups.append(sorted(open_nodes[depth:]))
                del open_nodes[depth:]
                lowest.update(dict.fromkeys(groups[-1], finished))
    return groups


def _reach(edges: Edges, groups: list[list[int]]) -> list[int]:
    charge((len(edges) + sum(map(len, edges))) * len(edges) // 8)
    reach = [0] * len(edges)
    for group in groups:
        nodes = 0
        for node in group:
            for successor in edges[node]:
                nodes |= reach[successor] | 1 << successor
        for node in group:
            reach[node] = nodes
    return reach


def _named(names: list[Any], sets: list[int]) -> Map:
    charge(ITEM_STEPS * sum(nodes.bit_count() for nodes in sets))
    return {name: [names[node] for node in _members(nodes)] for name, nodes in zip(names, sets, strict=True)}


def _members(nodes: int) -> list[int]:
    return [node for node, bit in enumerate(reversed(f"{nodes:b}")) if bit == "1"]


def _augment(start: int, later: dict[int, int], matched_to: dict[int, int], unmatched: int) -> int:
    """Matches `start`, moving earlier matches aside if it must. Returns the bit of the node that this uses up, or 0."""
    sources, seen = [start], 0
    targets: list[int] = []
    while sources:
        charge(OBJECT_STEPS)
        choices = later[sources[-1]] & ~seen
        if not choices:
            sources.pop()
            del targets[-1:]
            continue
        target = (choices & unmatched or choices).bit_length() - 1
        targets.append(target)
        if target not in matched_to:
            matched_to.update(zip(targets, sources, strict=True))
            return 1 << target
        seen |= 1 << target
        sources.append(matched_to[target])
    return 0
