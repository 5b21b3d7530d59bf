"""Works out which faults of each source a policy deals with, by following documents through its expressions.

A policy that reads `settings.error` anywhere deals with a syntax error in `settings`. Any other fault stops the run.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from policy_check.expr import nodes
from policy_check.expr.analysis import children, walk
from policy_check.policy.definitions import Definitions
from policy_check.policy.model import Rule, Source
from policy_check.policy.stream_model import HEADER, INVALID, Stream
from policy_check.snapshot.snapshot import kind_class

_RECORD = "first record"
_FAULTS_BY_FIELD: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "entry": {"error": ("open",)},
    "text": {"readable": ("open",), "error": ("open", "text")},
    "markdown": {"readable": ("open",), "error": ("open", "text"), "front_matter_error": ("front matter",)},
    "json": {"readable": ("open",), "error": ("open", "text", "json"), "error_line": ("text", "json")},
    "yaml": {"readable": ("open",), "error": ("open", "text", "yaml"), "error_line": ("text", "yaml")},
    "records": {"readable": ("open",), "error": ("open",), "fault": ("frame",)}
    | dict.fromkeys(("torn", "torn_text", "ends_in_newline"), ("torn",)),
    _RECORD: {"error": ("first line",)},
    "git": {"error": ("git",)},
}
_MACROS_THAT_KEEP_ITEMS = ("filter", "find", "findLast", "sortBy", "groupBy", "indexBy")


class _Origin(NamedTuple):
    """A value may hold a document of this source, or its first record, under these keys. Lists are ignored."""

    source: str
    kind: str
    keys: tuple[str, ...] = ()


_Origins = frozenset[_Origin]
_NONE: _Origins = frozenset()


def with_handled_faults(
    sources: Mapping[str, Source], definitions: Definitions, streams: Iterable[Stream], rules: Collection[Rule]
) -> dict[str, Source]:
    flow = _Flow(definitions, {name: source.kind for name, source in sources.items() if source.kind != "env"})
    for key in definitions.by_key:
        flow.of_definition(key)
    read_by_rules = definitions.reads(*(key for rule in rules for key in rule.keys))
    for stream in streams:
        keys = set(_keys_named(stream, definitions))
        faults = {fault for key, fault in ((INVALID, "line"), (HEADER, "first line")) if key in keys}
        if stream.name not in read_by_rules:
            # No verdict rests on this log, and one that is being written is usually torn.
            faults |= {"torn", "first line"} if INVALID in keys else {"torn"}
        for origin in flow.of_definition(stream.name):
            flow.handled[origin.source] |= faults
    if any("front matter" in faults for faults in flow.handled.values()):
        # Such a policy has chosen the files whose front matter it judges, and may want only the prose of others.
        for name in (name for name, source in sources.items() if source.kind == "markdown"):
            flow.handled[name].add("hidden prose")
    # What stops one question to git usually stops them all, and is reported once.
    questions = {name: definitions.by_key[name].place.file for name, each in sources.items() if each.kind == "git"}
    wary_files = {file for name, file in questions.items() if flow.handled[name]}
    flow.handled |= {name: {"git"} for name, file in questions.items() if file in wary_files}
    return {name: _with_faults(source, frozenset(flow.handled[name])) for name, source in sources.items()}


def _keys_named(stream: Stream, definitions: Definitions) -> Iterator[str]:
    """The keys in any `on` of the stream's checks and updates, as far as they are written out."""
    for trigger in (*stream.checks.values(), *(update.trigger for update in stream.updates)):
        if isinstance(trigger.on, str):
            constants = (node for node in walk(definitions.by_key[trigger.on].body) if isinstance(node, nodes.Constant))
            yield from (str(node.value) for node in constants)
        else:
            yield from trigger.on


def _with_faults(source: Source, handled: frozenset[str]) -> Source:
    """A policy that judges both the frames and the lines of a log gets them as they are, unless it says otherwise."""
    strict = {"frame", "line"} <= handled if source.strict is None else source.strict
    return source._replace(handled=handled, strict=strict)


class _Flow:
    def __init__(self, definitions: Definitions, kinds: Mapping[str, str]) -> None:
        self.handled: dict[str, set[str]] = defaultdict(set)
        self._definitions = definitions.by_key
        self._kinds = kinds
        self._results: dict[tuple[str, tuple[_Origins, ...]], _Origins] = {}

    def of_definition(self, key: str, arguments: tuple[_Origins, ...] = ()) -> _Origins:
        arguments = arguments if any(arguments) else ()
        if (key, arguments) not in self._results:
            definition = self._definitions[key]
            variables = dict.fromkeys(definition.arguments, _NONE)
            found = self._of(definition.body, variables | dict(zip(definition.arguments, arguments, strict=False)))
            if key in self._kinds:
                found = frozenset([_Origin(key, self._kinds[key])])
            elif definition.kind == "scopes":
                found = self._selected(found, "item")
            self._results[key, arguments] = found
        return self._results[key, arguments]

    def _of(self, node: nodes.Node, variables: Mapping[str, _Origins]) -> _Origins:
        match node:
            case nodes.Name(name):
                if name in variables or name not in self._definitions:
                    return variables.get(name, _NONE)
                return _NONE if self._definitions[name].kind == "streams" else self.of_definition(name)
            case nodes.Select(target, key) | nodes.Index(target, nodes.Constant(str(key))):
                return self._selected(self._of(target, variables), key)
            case nodes.Let(name, value, body):
                return self._of(body, {**variables, name: self._of(value, variables)})
            case nodes.Comprehension():
                return self._of_comprehension(node, variables)
            case nodes.MapOf(entries):
                return _NONE.union(*(self._of_entry(key, value, variables) for key, value in entries))
        return self._combined(node, tuple(self._of(child, variables) for child in children(node)))

    def _combined(self, node: nodes.Node, parts: tuple[_Origins, ...]) -> _Origins:
        match node:
            case nodes.Call(name, method=False) if name in self._definitions and self._definitions[name].arguments:
                return self.of_definition(name, parts)
            case nodes.Call(name, method=False) if name in self._definitions and not parts:
                return self.of_definition(name)
            case nodes.Call("size") | nodes.Has() | nodes.Logical() | nodes.Unary() | nodes.Template():
                return _NONE
            case nodes.Binary(operator) if operator != "+":
                return _NONE
        return _NONE.union(*parts)

    def _of_entry(self, key: nodes.Node, value: nodes.Node, variables: Mapping[str, _Origins]) -> _Origins:
        self._of(key, variables)
        found = self._of(value, variables)
        if isinstance(key, nodes.Constant):
            return frozenset(origin._replace(keys=(str(key.value), *origin.keys)) for origin in found)
        return found

    def _of_comprehension(self, node: nodes.Comprehension, variables: Mapping[str, _Origins]) -> _Origins:
        items = self._of(node.target, variables)
        initial = self._of(node.initial, variables) if node.initial else _NONE
        inner = {**variables, **dict.fromkeys(node.variables, items | initial)}
        if node.condition:
            self._of(node.condition, inner)
        results = self._of(node.body, inner)
        return items if node.macro in _MACROS_THAT_KEEP_ITEMS else results | initial

    def _selected(self, origins: _Origins, key: str) -> _Origins:
        """What `.key` may give. Reading a field of a document is noted, and ends the trail."""
        found = set()
        for origin in origins:
            if origin.keys:
                if origin.keys[0] == key:
                    found.add(origin._replace(keys=origin.keys[1:]))
            elif origin.kind == "records" and key == "first":
                found.add(origin._replace(kind=_RECORD))
            elif origin.kind in (_RECORD, "git") or key in kind_class(origin.kind).FIELDS:
                self.handled[origin.source].update(_FAULTS_BY_FIELD.get(origin.kind, {}).get(key, ()))
            else:
                found.add(origin)  # The key is one of a map that was built from data, as by `indexBy`.
        return frozenset(found)
