"""What a syntax tree reads of a stream, through any views and functions. That decides how long its value holds."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from policy_check.expr import nodes
from policy_check.expr.analysis import children, walk
from policy_check.expr.nodes import Node
from policy_check.policy.definitions import Definitions
from policy_check.policy.outline import BUILT_IN_NAMES

Names = frozenset[str]


def defined_name(name: str) -> str:
    """A name from `Reads`, without its `()` or `.key`."""
    return name.removesuffix("()").removesuffix(".key")


class Reads:
    """Names are spelt as in a policy, except that a function is `name()`, and the record's key `stream.key`."""

    def __init__(self, definitions: Definitions, stream: str, state: Collection[str]) -> None:
        self.stream = stream
        self.key = f"{stream}.key"
        self.state = frozenset(state)
        self._definitions = dict(definitions.by_key)
        self._exposed: dict[str, Names] = {}
        self._of_nodes: dict[int, tuple[Node, Names]] = {}
        self._behind: dict[str, Names] = {name: frozenset([name]) for name in (stream, self.key, *state)}

    def direct(self, node: Node) -> Names:
        """The names that it does not bind itself. A step of `let` counts only if it is read."""
        if id(node) not in self._of_nodes:
            self._of_nodes[id(node)] = node, self._direct(node)
        return self._of_nodes[id(node)][1]

    def direct_of(self, key: str) -> Names:
        definition = self._definitions[key]
        return self._without(self.direct(definition.body), definition.arguments)

    def of_stream(self, names: Iterable[str]) -> Names:
        """The parts of the stream behind some names: the record, only its key, and state."""
        return Names().union(*map(self._behind_name, names))

    def is_fixed(self, names: Collection[str]) -> bool:
        """Whether they have the same values for all the records of one file and key."""
        return all(map(self.is_known, names)) and self.of_stream(names) <= {self.key}

    def is_known(self, name: str) -> bool:
        """An unknown name must stay where it was written, for the compiler to report."""
        return name in BUILT_IN_NAMES or defined_name(name) in self._definitions

    def exposed_state(self, node: Node) -> Names:
        """The state that the node's value may hold whole, as `[calls]` does, and `calls[0]` or `size(calls)` do not."""
        whole = {part.name for parent in walk(node) for part in _passed_on(parent) if isinstance(part, nodes.Name)}
        whole |= {node.name} if isinstance(node, nodes.Name) else set()
        behind = {defined_name(name) for name in self.direct(node) if self.of_stream([name]) & self.state} - self.state
        for name in behind - self._exposed.keys():
            self._exposed[name] = self.exposed_state(self._definitions[name].body)
        return (self.state & whole).union(*(self._exposed[name] for name in behind))

    def _behind_name(self, name: str) -> Names:
        if name not in self._behind:
            key = defined_name(name)
            self._behind[name] = self.of_stream(self.direct_of(key)) if key in self._definitions else Names()
        return self._behind[name]

    def _direct(self, node: Node) -> Names:
        match node:
            case nodes.Select(nodes.Name(self.stream), "key"):
                return Names([self.key])
            case nodes.Name(name):
                return Names([name])
            case nodes.Let(name, value, body):
                rest = self._without(self.direct(body), [name])
                return rest if rest == self.direct(body) else rest | self.direct(value)
            case nodes.Comprehension(_, target, variables, body, condition, initial):
                return self._all([target, initial]) | self._without(self._all([body, condition]), variables)
            case nodes.Call(name, arguments, method=False) if self.is_function(name):
                return self._all(arguments) | {f"{name}()"}
        return self._all(children(node))

    def is_function(self, name: str) -> bool:
        return name in self._definitions and self._definitions[name].kind == "functions"

    def _all(self, parts: Iterable[Node | None]) -> Names:
        return Names().union(*(self.direct(part) for part in parts if part))

    def _without(self, names: Names, bound: Collection[str]) -> Names:
        return names.difference(bound, [self.key] if self.stream in bound else [])


def _passed_on(node: Node) -> list[Node]:
    """The children whose values may end up whole in the node's value."""
    match node:
        case nodes.Select() | nodes.Index() | nodes.Has() | nodes.Binary() | nodes.Call("size"):
            return []
        case nodes.Comprehension(_, target) | nodes.Call("indexOf" | "slice" | "keys" | "values", (target, *_)):
            return [part for part in children(node) if part is not target]
    return children(node)
