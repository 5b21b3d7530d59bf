"""All that a policy's layers declare, merged by name."""

from __future__ import annotations

from collections.abc import Callable

from policy_check.base.errors import did_you_mean
from policy_check.policy.layers import WrittenLayer
from policy_check.policy.places import Place, PolicyFile

BUILT_IN_NAMES = ("params", "patterns", "constants", "options", "target", "host")

NAMED_IN_EXPRESSIONS = ("sources", "views", "functions", "scopes", "streams", "state")
# The sections in a row share one set of names.
NAMESPACES = (
    NAMED_IN_EXPRESSIONS,
    ("params", "patterns"),
    ("options", "modes"),
    ("constants",),
    ("repairs",),
    ("routes",),
    ("fixtures",),
)
# A later layer changes parameters under `overrides`, where they are checked, and cannot replace the others here.
REDEFINABLE = ("sources", "views", "functions", "constants", "repairs", "fixtures")


class Outline:
    def __init__(self, layers: list[WrittenLayer]) -> None:
        self.sections: dict[str, dict[str, Place]] = {name: {} for names in NAMESPACES for name in names}
        self.rules: list[Place] = []
        self.amendments: list[tuple[str, Place]] = []
        """The changes that later layers make to rules, each with the code or name that it goes by."""
        self.replaced_silently: list[tuple[str, Place, Place]] = []
        """Each name that a layer redefines without listing it under `replaces`, with its new and its old place."""
        self.target: Place | None = None
        self.repairing: Place | None = None
        for written in layers:
            self._add_layer(written)

    def __getitem__(self, section: str) -> dict[str, Place]:
        return self.sections[section]

    def require(self, section: str, reference: Place, what: str) -> str:
        """The name at a place, which must be defined in a section."""
        name: str = reference.value
        if name not in self[section]:
            raise reference.error(f"there is no {what} `{name}`", did_you_mean(name, self[section]))
        return name

    def foreign_files(self) -> tuple[str, ...]:
        """The files that declare something and are not bundled."""
        named = [place for section in self.sections.values() for place in section.values()]
        places = [*named, *self.rules, self.target, self.repairing]
        return tuple(sorted({place.file.path for place in places if place and not place.bundled}))

    def amendments_of(self, rule: Place) -> list[Place]:
        return [place for word, place in self.amendments if word in (rule.get("code"), rule.get("name"))]

    def _add_layer(self, written: WrittenLayer) -> None:
        own_files = {part.file for part in written.parts}
        first_new = len(self.replaced_silently)
        for part in written.parts:
            self._add(part, own_files)
        replaced = self.replaced_silently[first_new:]
        announced = {word.value: word for part in written.parts for word in part.each("replaces")}
        for name in announced.keys() - {name for name, _, _ in replaced}:
            raise announced[name].error(f"`{name}` is not defined both here and in a parent")
        self.replaced_silently[first_new:] = [each for each in replaced if each[0] not in announced]
        changes = written.changes.entries("rules") if written.changes else ()
        self.amendments += [(word, place) for word, place in changes if isinstance(place.value, dict)]

    def _add(self, part: Place, own_files: set[PolicyFile]) -> None:
        for namespace in NAMESPACES:
            for section in namespace:
                for name, place in part.entries(section):
                    self._make_room(name, place, namespace, section, own_files)
                    self[section][name] = place
        self.rules += part.each("rules")
        self.target = part.find("target") or self.target
        self.repairing = part.find("repairing") or self.repairing

    def _make_room(
        self, name: str, place: Place, namespace: tuple[str, ...], section: str, own: set[PolicyFile]
    ) -> None:
        if section in NAMED_IN_EXPRESSIONS and name in (*BUILT_IN_NAMES, "findings"):
            raise place.key_error(f"`{name}` is a built-in name")
        earlier_section = next((other for other in namespace if name in self[other]), None)
        if earlier_section is None:
            return
        earlier = self[earlier_section][name]
        if earlier.bundled and earlier.file.at().get("internal"):
            # A function in its place would be handed what the internal names hold.
            raise place.key_error(f"`{name}` is internal to {earlier.file.path}", "choose another name")
        is_inherited = earlier.file not in own
        if not (is_inherited and section in REDEFINABLE and earlier_section in REDEFINABLE):
            hint = "set its value under `overrides: params:`" if is_inherited and "params" in namespace else ""
            raise place.key_error(f"`{name}` is defined already, at {earlier.where}", hint)
        self.replaced_silently.append((name, place, earlier))
        if section != earlier_section:
            del self[earlier_section][name]


Amend = Callable[[Outline], None]
