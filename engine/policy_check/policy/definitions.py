"""Every piece of a policy that is evaluated, and which other pieces it reads."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from policy_check.base.errors import did_you_mean
from policy_check.expr.analysis import called_functions, free_names, selected_keys, walk, warnings
from policy_check.expr.compiler import Compiled, Program
from policy_check.expr.nodes import Name, Node
from policy_check.policy.lowering import Lowering
from policy_check.policy.model import Parameter
from policy_check.policy.outline import BUILT_IN_NAMES
from policy_check.policy.patterns import with_inner_patterns
from policy_check.policy.places import Place, PolicyError


@dataclass(frozen=True)
class Definition:
    """`kind` is a section of the policy, such as `views`, if expressions can name it; else None."""

    place: Place
    body: Node
    arguments: tuple[str, ...] = ()
    kind: str | None = None

    @cached_property
    def names(self) -> set[str]:
        return free_names(self.body) - set(self.arguments)


class Definitions:
    """Add every definition, call `link`, and then ask.

    A key is the name that expressions use. The key of a piece without a name holds a space, so no expression reads it.
    """

    def __init__(self) -> None:
        self.lower = Lowering()
        self.by_key: dict[str, Definition] = {}
        self.feeders: dict[str, list[str]] = {}
        """The definitions that change a value without being read by it, such as a state's updates."""
        self.rewritten: dict[str, Definition] = {}
        """Further definitions, or replacements for those in `by_key`. They are compiled, but not analysed."""
        self._reads: dict[str, set[str]] = {}
        self._scopes: dict[str, set[str]] = {}

    def add(self, key: str, place: Place, body: Node, arguments: Iterable[str] = (), kind: str | None = None) -> str:
        self.by_key[key] = Definition(place, body, tuple(arguments), kind)
        return key

    def link(self, built_in_keys: Mapping[str, Collection[str]]) -> None:
        """Work out what each definition reads: other definitions, and built-in values such as `params.limit`."""
        for key, definition in self.by_key.items():
            direct = (definition.names | called_functions(definition.body)) & self.by_key.keys()
            self._reads[key] = direct | self._built_in_reads(definition, built_in_keys)
        for key in self._in_order():
            direct = self._reads[key] & self.by_key.keys()
            self._reads[key] = self._reads[key].union(*(self._reads[other] for other in direct))
            self._scopes[key] = self._scopes_of(key, direct)

    def reads(self, *keys: str) -> set[str]:
        """These definitions, and all that they read, directly or not."""
        found, more = set[str](), set(keys)
        while more:
            found.update(more, *(self._reads[key] for key in more))
            more = {feeder for key in found & self.feeders.keys() for feeder in self.feeders[key]} - found
        return found

    def uses(self, key: str, other: str) -> bool:
        """Whether evaluating one definition may evaluate the other."""
        return other in self._reads[key]

    def parameters_read(self, keys: Iterable[str], params: Mapping[str, Parameter]) -> set[str]:
        """The parameters and patterns that these definitions depend on."""
        reads = self.reads(*keys)
        found = {name for name in params if f"params.{name}" in reads or f"patterns.{name}" in reads}
        return with_inner_patterns(found, params)

    def scope(self, key: str) -> str | None:
        return next(iter(self._scopes[key]), None)

    def warnings(self) -> list[PolicyError]:
        found = (warning for definition in self.by_key.values() for warning in warnings(definition.body))
        return [self.lower.error_at(w.span, w.message, w.hint) for w in found if w.span]

    def compiled(self, usual: Iterable[str]) -> Compiled:
        """`usual` are the definitions that a plain check evaluates. They and what they read are loaded first."""
        named = {key: definition for key, definition in self.by_key.items() if definition.kind}
        functions = {
            key: len(definition.arguments) for key, definition in named.items() if definition.kind == "functions"
        }
        program = Program([*BUILT_IN_NAMES, *(key for key in named if key not in functions)], functions)
        for key, definition in (self.by_key | self.rewritten).items():
            with self.lower.pointing(definition.place):
                program.define(key, definition.arguments, definition.body)
        return program.build(rare=(self.by_key | self.rewritten).keys() - self.reads(*usual))

    def _built_in_reads(self, definition: Definition, built_in_keys: Mapping[str, Collection[str]]) -> set[str]:
        reads = set()
        for name in definition.names & built_in_keys.keys():
            known = built_in_keys[name]
            selections = selected_keys(definition.body, name)
            for selection in selections:
                if selection.key not in known and selection.span:
                    problem = f"`{name}` has no `{selection.key}`"
                    raise self.lower.error_at(selection.span, problem, did_you_mean(selection.key, known))
            # Where no key is written out, as in `params[name]`, it may read any of them.
            is_read_whole = sum(node == Name(name) for node in walk(definition.body)) > len(selections)
            reads |= {f"{name}.{key}" for key in (known if is_read_whole else [each.key for each in selections])}
        return reads

    def _in_order(self) -> list[str]:
        graph = {key: sorted(reads & self.by_key.keys()) for key, reads in self._reads.items()}
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            circle = error.args[1][::-1]
            problem = f"these use each other in a circle: {' -> '.join(circle)}"
            raise self.by_key[circle[0]].place.key_error(problem) from error

    def _scopes_of(self, key: str, direct: set[str]) -> set[str]:
        definition = self.by_key[key]
        scopes = set[str]().union(*(self._scopes[other] for other in direct))
        if definition.kind == "scopes":
            scopes.add(key)
        if len(scopes) > 1:
            raise definition.place.key_error(f"this reads two scopes, {' and '.join(sorted(scopes))}")
        return scopes
