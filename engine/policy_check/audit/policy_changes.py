"""What differs between two policies: in what they say, not in how their files are laid out."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from policy_check.policy.compiler import Compilation, compilation_of
from policy_check.policy.model import DEFAULT_MODE, Location, Policy, Rule, flag_of
from policy_check.policy.places import Place, place_of

Change = dict[str, Any]

_DEFINITIONS = ("sources", "views", "functions", "scopes", "streams", "state", "constants")
_EXAMPLES = "examples"


class _Part(NamedTuple):
    """One named thing in a policy."""

    setting: Any
    """What a user can override: a value, a severity, on or off. None if there is no such thing."""
    written: Mapping[str, Any]
    where: str | None
    reads: Collection[str] = ()


def difference_of(old: Policy, new: Policy) -> dict[str, Any]:
    """The changes, with a notice of each layer that changed and kept its version."""
    versions = {(layer.name, layer.version): layer.digest for layer in old.layers}
    stale = [layer for layer in new.layers if versions.get((layer.name, layer.version), layer.digest) != layer.digest]
    return {
        "old": stamp_of(old),
        "new": stamp_of(new),
        **changes_between(old, new),
        "notices": [
            f"the content of {layer.name} has changed, but its version is still {layer.version}" for layer in stale
        ],
    }


def stamp_of(policy: Policy) -> dict[str, str]:
    return {"name": policy.name, "version": policy.version, "digest": policy.digest}


def changes_between(old: Policy, new: Policy) -> dict[str, list[Change]]:
    """For each kind of part, those that were `added`, `removed` or `changed`.

    A changed one has the `old` and `new` setting, the `keys` that are written otherwise, and the changed
    parameters and definitions that it `reads`, directly or not.
    """
    before, after = _Parts(old).by_kind(), _Parts(new).by_kind()
    shared = [change for kind in ("params", "definitions") for change in _changes(before[kind], after[kind], ())]
    altered = {change["name"] for change in shared if _alters_results(change)}
    return {kind: list(_changes(before[kind], after[kind], altered)) for kind in after}


def _changes(before: Mapping[str, _Part], after: Mapping[str, _Part], altered: Collection[str]) -> Iterator[Change]:
    for name in dict.fromkeys([*after, *before]):
        old, new = before.get(name), after.get(name)
        keys, reads = [], []
        if old and new:
            keys = _differing_keys(old.written, new.written)
            reads = sorted(read for read in new.reads if read in altered)
            if old.setting == new.setting and not keys and not reads:
                continue
        yield {
            "name": name,
            "change": "changed" if old and new else "added" if new else "removed",
            "old": old and old.setting,
            "new": new and new.setting,
            "keys": keys,
            "reads": reads,
            "source": (after if new else before)[name].where,
        }


def _differing_keys(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    return [key for key in {**new, **old} if key != _EXAMPLES and old.get(key) != new.get(key)]


def _alters_results(change: Change) -> bool:
    return bool(change["old"] != change["new"] or change["keys"] != ["description"])


class _Parts:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._compilation: Compilation = compilation_of(policy)
        self._outline = self._compilation.outline

    def by_kind(self) -> dict[str, dict[str, _Part]]:
        return {
            "params": self._params(),
            "rules": {rule.code: self._rule(rule) for rule in self._policy.rules},
            "repairs": self._repairs(),
            "flags": self._flags(),
            "definitions": self._definitions(),
            "settings": self._settings(),
        }

    def _params(self) -> dict[str, _Part]:
        return {
            name: _Part(
                parameter.value,
                {**parameter.type._asdict(), "description": parameter.description, "lock": bool(parameter.locked_at)},
                self._at(parameter.set_at).where if parameter.set_at else "--set",
            )
            for name, parameter in self._policy.params.items()
        }

    def _rule(self, rule: Rule) -> _Part:
        written = {**self._at(rule.location).value, "severity": None, "lock": bool(rule.locked_at)}
        for amendment in self._outline.amendments_of(self._at(rule.location)):
            added = {key: value for key, value in amendment.value.items() if key not in ("severity", _EXAMPLES)}
            written |= {key: [written.get(key), value] for key, value in added.items()}
        reads = self._reads(f"rule {rule.code} ").union(rule.params)
        return _Part(rule.severity, written, self._at(rule.set_at or rule.location).where, reads)

    def _repairs(self) -> dict[str, _Part]:
        return {
            name: _Part(
                "off" if repair.off_at else "on",
                self._at(repair.location).value,
                self._at(repair.off_at or repair.location).where,
                self._reads(f"repair {name} "),
            )
            for name, repair in self._policy.repairs.items()
        }

    def _flags(self) -> dict[str, _Part]:
        return {
            "(no flag)" if name == DEFAULT_MODE else flag_of(name): _Part(
                None, place.value, place.where, self._reads(f"output {name} ") | self._reads(f"text {name} ")
            )
            for name, place in (self._outline["modes"] | self._outline["options"]).items()
        }

    def _definitions(self) -> dict[str, _Part]:
        places = {
            f"constants.{name}" if section == "constants" else name: place
            for section in _DEFINITIONS
            for name, place in self._outline[section].items()
        }
        return {name: _written(place) for name, place in places.items()}

    def _settings(self) -> dict[str, _Part]:
        policy, outline = self._policy, self._outline
        places = {"target": outline.target, "repairing": outline.repairing}
        for override in policy.path_overrides:
            places[f"override of {', '.join(override.globs)}"] = self._at(override.location)
        for waiver in policy.waivers:
            covered = " ".join(filter(None, (waiver.code, waiver.subject, waiver.path, waiver.scope)))
            places[f"waiver of {covered}"] = self._at(waiver.location)
        return {name: _written(place) for name, place in places.items() if place}

    def _reads(self, prefix: str) -> set[str]:
        """What the definitions whose keys start so depend on."""
        definitions = self._compilation.definitions
        found = definitions.reads(*(key for key in definitions.by_key if f"{key} ".startswith(prefix)))
        return {name.removeprefix("params.").removeprefix("patterns.") for name in found}

    def _at(self, location: Location) -> Place:
        return place_of(self._policy, location)


def _written(place: Place) -> _Part:
    return _Part(None, place.value if isinstance(place.value, dict) else {"value": place.value}, place.where)
