"""From a policy's files to a `Policy`: every mistake that can be found without a target is found here."""

from __future__ import annotations

from collections.abc import Iterable

from policy_check.base.errors import PolicyCheckError
from policy_check.base.lazy import Packed
from policy_check.expr import nodes
from policy_check.policy.across import define_across, scope_across
from policy_check.policy.aliases import with_aliases
from policy_check.policy.definitions import Definitions
from policy_check.policy.flags import define_mode, define_options, with_readers
from policy_check.policy.handled_faults import with_handled_faults
from policy_check.policy.layers import LayerReader, WrittenLayer, chain_digest
from policy_check.policy.lowering import Clause, map_of
from policy_check.policy.model import DEFAULT_MODE, Declaration, Mode, Output, Policy, PolicyText, Rule, Target
from policy_check.policy.outline import Amend, Outline
from policy_check.policy.overrides import Settings, declared_parameters
from policy_check.policy.patterns import expanded_patterns
from policy_check.policy.places import Place
from policy_check.policy.repairs import check_scopes, define_repair, define_repairing, with_scopes
from policy_check.policy.routes import define_routes, linked_route
from policy_check.policy.rules import define_rules
from policy_check.policy.sources import define_source
from policy_check.policy.streams.stream_set import StreamSet
from policy_check.policy.texts import Read, display
from policy_check.policy.trust import Trust, is_internal, refuse_internal_names, refuse_to_unlock


def compile_policy(path: str, override_file: str | None, read: Read, referrer: str | None = None) -> Policy:
    return Compilation(path, override_file, read, referrer).policy()


class Compilation:
    """Reads, lowers and links a policy when it is created. `policy()` returns the result.

    With `amend`, a tool can add to what the files declare.
    """

    def __init__(
        self, path: str, override_file: str | None, read: Read, referrer: str | None = None, amend: Amend | None = None
    ) -> None:
        self.reader = LayerReader(read)
        self.layers = with_aliases(self.reader.layers(path, override_file, referrer))
        self.main = next(written for written in reversed(self.layers) if written.layer.version)
        self.outline = outline = Outline(self.layers)
        if amend:
            amend(outline)
        self.definitions = definitions = Definitions()

        self._define_names()
        self.sources = {name: define_source(definitions, name, place) for name, place in outline["sources"].items()}
        self.options = define_options(definitions, outline)
        self.modes = {name: define_mode(definitions, outline, name, place) for name, place in outline["modes"].items()}
        self.routes = define_routes(definitions, outline)
        self.target = self._define_target()
        streams = StreamSet(definitions, outline)
        self.repairing = define_repairing(definitions, outline)
        self.settings = Settings(
            params=declared_parameters(outline),
            rules={rule.code: rule for rule in define_rules(definitions, outline, streams)},
            repairs={name: define_repair(definitions, name, place) for name, place in outline["repairs"].items()},
        )
        self._link()
        self.trust = Trust(definitions, outline, self.settings)
        refuse_internal_names(definitions)
        self.streams = streams.compile(self.settings.rules.values())
        for written in self.layers:
            self._apply(written)

    def policy(self) -> Policy:
        program = self.definitions.compiled(self._usual_keys())
        return Policy(
            name=self.main.layer.name,
            version=str(self.main.layer.version),
            description=self.main.parts[-1].get("description", "").strip(),
            digest=chain_digest(self.layers),
            layers=tuple(written.layer for written in self.layers),
            texts=tuple(self.reader.texts.values()),
            target=self._linked_target(),
            params=self.settings.params,
            patterns=expanded_patterns(self.settings.params),
            steering_params=frozenset(self.trust.parameters_that_steer_outside()),
            constants={name: place.value for name, place in self.outline["constants"].items()},
            names=self._names(),
            rules=tuple(map(self._linked_rule, self.settings.rules.values())),
            repairs={name: self.trust.granted(repair) for name, repair in self.settings.repairs.items()},
            repairing=with_scopes(self.definitions, self.repairing),
            options=with_readers(self.definitions, self.options, self.modes.values(), self.settings.rules.values()),
            modes={name: self._linked_mode(mode) for name, mode in self.modes.items()},
            routes={name: linked_route(self.definitions, route) for name, route in self.routes.items()},
            path_overrides=tuple(self.settings.path_overrides),
            waivers=tuple(self.settings.waivers),
            packed_streams=Packed(self.streams),
            stream_scopes=frozenset(stream.scope for stream in self.streams.values()),
            program=program,
            origins=Packed([place.location for place in self.definitions.lower.origins]),
            warnings=tuple(map(str, self.definitions.warnings())),
            clock_readers=self._clock_readers(),
        )

    def _usual_keys(self) -> list[str]:
        rules = [rule for rule in self.settings.rules.values() if DEFAULT_MODE in rule.modes]
        repairs = (f"repair {name} applies" for rule in rules for check in rule.checks for name in check.repairs)
        outputs = self.modes[DEFAULT_MODE].keys if DEFAULT_MODE in self.modes else []
        choices = (option.choices for option in self.options.values())
        keys = [*(key for rule in rules for key in rule.keys), *repairs, *outputs, *choices, self.target.default]
        return [key for key in keys if key in self.definitions.by_key]

    def _link(self) -> None:
        self.definitions.link(
            {
                **{section: self.outline[section] for section in ("params", "patterns", "constants")},
                "options": self.options,
                "target": ("path", "file"),
                "host": ("home", "platform", "state", "now", "today"),
            }
        )

    def _define_names(self) -> None:
        add, lower = self.definitions.add, self.definitions.lower
        for section in ("views", "functions"):
            for name, place in self.outline[section].items():
                if place.has("across"):
                    define_across(self.definitions, self.outline, name, place)
                else:
                    add(name, place, lower.view(place), place.words("args"), kind=section)
        for name, place in self.outline["scopes"].items():
            clause = Clause([place, Place(place.file, place.keys, {"as": name})])
            if clause.items is None:
                raise place.key_error("`for` is missing")
            instance = map_of({"id": lower.template(place.child("id")), "item": nodes.Name(name)})
            add(name, place, lower.listed(clause, instance), kind="scopes")

    def _define_target(self) -> Target:
        place = self.outline.target
        if place is None:
            return Target()
        default = place.find("default")
        key = self.definitions.add("default target", default, self.definitions.lower.view(default)) if default else None
        return Target(place.words("markers"), place.get("search_parents", False), key)

    def _apply(self, written: WrittenLayer) -> None:
        refuse_to_unlock(self.definitions, self.outline, list(self.settings.rules.values()), written)
        if written.changes:
            is_override_file = written.layer.version is None
            off_limits = self.trust.parameters_that_steer_outside() if is_override_file else set()
            self.settings.apply(written.changes, off_limits)

    def _names(self) -> dict[str, Declaration]:
        names, streams = {}, list(self.streams.values())
        sources = with_handled_faults(self.sources, self.definitions, streams, self.settings.rules.values())
        for key, definition in self.definitions.by_key.items():
            source = sources.get(key)
            if source and (source.kind == "env" or definition.place.get("outside")):
                source = source._replace(granted=self.trust.holds([key]))
            if definition.kind not in (None, "functions"):
                names[key] = Declaration(
                    definition.kind,
                    self.definitions.scope(key),
                    definition.place.location,
                    source,
                    scope_across(self.definitions, key),
                    is_internal(definition.place),
                )
        return names

    def _clock_readers(self) -> frozenset[str]:
        unnamed = (key for key, definition in self.definitions.by_key.items() if definition.kind is None)
        checking = (key for key in unnamed if not key.startswith(("repair", "route ")) or key.endswith(" applies"))
        return frozenset(key for key in checking if "host.now" in self.definitions.reads(key))

    def _linked_target(self) -> Target:
        granted = self.trust.holds([self.target.default] if self.target.default else [])
        return self.target._replace(granted=granted, foreign_files=self.outline.foreign_files())

    def _linked_rule(self, rule: Rule) -> Rule:
        check_scopes(self.definitions, rule)
        for check in rule.checks:
            scope = check.exemption and self.definitions.scope(check.exemption)
            if check.exemption and scope not in (None, self.definitions.scope(check.key)):
                raise self.definitions.by_key[check.exemption].place.error(
                    f"this reads `{scope}`, but rule {rule.code} does not"
                )
        params = self.definitions.parameters_read(rule.keys, self.settings.params)
        return rule._replace(
            checks=tuple(check._replace(scope=self.definitions.scope(check.key)) for check in rule.checks),
            params=tuple(name for name in self.settings.params if name in params),
        )

    def _linked_mode(self, mode: Mode) -> Mode:
        def scoped(output: Output) -> Output:
            return output._replace(scope=self.definitions.scope(output.key))

        outputs = {key: scoped(output) for key, output in mode.outputs.items()}
        return mode._replace(outputs=outputs, text=mode.text and scoped(mode.text))


def reader_of(texts: Iterable[PolicyText]) -> Read:
    contents = {text.path: text.content for text in texts}

    def read(path: str, _referrer: str | None) -> bytes:
        if path not in contents:
            raise PolicyCheckError(f"{display(path)} is not a part of the policy")
        return contents[path]

    return read


def compilation_of(policy: Policy, amend: Amend | None = None) -> Compilation:
    """Compiles a policy again from the texts that it carries, for tools that need its places and syntax trees."""
    return Compilation(policy.path, policy.override_file, reader_of(policy.texts), amend=amend)
