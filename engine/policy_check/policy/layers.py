"""Reading a policy's layers: its parents, itself with its includes, and a repository's overrides."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from policy_check.base.errors import PolicyCheckError
from policy_check.policy.model import Layer, PolicyText
from policy_check.policy.override_file import sections_of
from policy_check.policy.parameters import digest_of
from policy_check.policy.places import Place, blaming, parsed
from policy_check.policy.texts import (
    BUNDLED,
    BUNDLED_SCHEMAS,
    OVERRIDE_FILE,
    Read,
    beside,
    display,
    is_bundled,
    resolve_from,
)
from policy_check.policy.validation import validate

REQUIRED_KEYS = ("format", "name", "version")
FILE_KEY = "$file"
KEYS_OF_THE_MAIN_FILE = (*REQUIRED_KEYS, "extends", "target", "overrides")


@dataclass(frozen=True)
class WrittenLayer:
    layer: Layer
    parts: list[Place]
    """Included files before the one that includes them."""
    changes: Place | None


def chain_digest(layers: list[WrittenLayer]) -> str:
    return layers[0].layer.digest if len(layers) == 1 else digest_of([written.layer.digest for written in layers])


def copy_digest(layers: list[WrittenLayer], texts: Mapping[str, PolicyText]) -> str:
    """What a pin holds: a digest of the files that are not bundled. Only their line ends may differ."""
    files = (part.file.path for written in layers for part in written.parts if not part.bundled)
    return digest_of([texts[path].content.replace(b"\r\n", b"\n").hex() for path in files])


@dataclass
class LayerReader:
    read: Read
    texts: dict[str, PolicyText] = field(default_factory=dict)

    def layers(self, path: str, override_file: str | None, referrer: str | None = None) -> list[WrittenLayer]:
        layers = self._policy_layers(path, referrer)
        overrides = self._override_layer(override_file, layers) if override_file else None
        return [*layers, overrides] if overrides else layers

    def _policy_layers(self, path: str, referrer: str | None) -> list[WrittenLayer]:
        """The policy at a path, after its parents."""
        main = self._open(path, referrer, "policy")
        for key in REQUIRED_KEYS:
            if not main.has(key):
                raise main.key_error(f"`{key}` is missing", "a policy starts with `format: 1`, `name` and `version`")
        parents = self._parents(main.child("extends")) if main.has("extends") else []
        parts = self._parts(main)
        layer = Layer(main.get("name"), main.get("version"), digest_of([part.value for part in parts]), path)
        return [*parents, WrittenLayer(layer, parts, main.find("overrides"))]

    def _override_layer(self, path: str, layers: list[WrittenLayer]) -> WrittenLayer | None:
        """The override file's section for the last of these layers, or else for its nearest parent."""
        by_name = {written.layer.name: written.layer.path for written in layers}
        file = self._open(path, path, "overrides")
        self._require_pinned_copies(file, layers)
        sections = sections_of(file, self.read, by_name)
        candidates = (self._section_for(written.layer, sections, path) for written in reversed(layers))
        section = next(filter(None, candidates), None)
        if section is None or not section.value:
            return None
        parts = self._parts(_as_part(section.child("define"))) if section.has("define") else []
        digest = digest_of([section.value, *(part.value for part in parts)])
        return WrittenLayer(Layer(OVERRIDE_FILE, None, digest, path), parts, section)

    def _section_for(self, layer: Layer, sections: Mapping[str, Place], override_file: str) -> Place | None:
        """The section of this file; or else that of another file with the same policy, as when CI has its own copy."""
        if layer.path in sections or is_bundled(layer.path):
            return sections.get(layer.path)
        others = (path for path in sections if not is_bundled(path))
        return next((sections[path] for path in others if self._is_copy(path, layer, override_file)), None)

    def _is_copy(self, path: str, layer: Layer, referrer: str) -> bool:
        """Goes by the policy's name; or by the file's, if the file cannot be read."""
        try:
            # Among the texts, it is watched by the cache and recorded for a replay.
            text = self.texts.get(path) or self.texts.setdefault(
                path, PolicyText(path, self.read(path, referrer), referrer)
            )
            return bool(parsed(path, text.content).at().get("name") == layer.name)
        except PolicyCheckError:
            return posixpath.basename(path) in (posixpath.basename(layer.path), f"{layer.name}.yaml")

    def _require_pinned_copies(self, file: Place, layers: list[WrittenLayer]) -> None:
        paths = [written.layer.path for written in layers]
        for reference, pin in file.entries("pins"):
            with blaming(pin):
                path = resolve_from(reference, file.file.path, self.read)
            if path not in paths:
                continue
            pinned = layers[: paths.index(path) + 1]
            if (pin.get("version"), pin.get("digest")) != (pinned[-1].layer.version, copy_digest(pinned, self.texts)):
                problem = f"{display(path)}, or a part of it, was edited: it no longer matches its pin"
                raise pin.key_error(
                    problem, "restore it with git or `policy-check update`, and make changes as overrides"
                )

    def _open(self, path: str, referrer: str | None, schema: str) -> Place:
        if path in self.texts:
            raise PolicyCheckError("this file is a part of the policy already")
        self.texts[path] = PolicyText(path, self.read(path, referrer), referrer)
        root = parsed(path, self.texts[path].content).at()
        # The tests validate the bundled files, which spares every user's first run the time.
        if not is_bundled(path) or path.startswith(BUNDLED_SCHEMAS):
            validate(root, schema)
        return root

    def _parents(self, extends: Place) -> list[WrittenLayer]:
        reference, referrer = extends.find("policy") or extends, extends.file.path
        with blaming(reference):
            parents = self._policy_layers(resolve_from(reference.value, referrer, self.read), referrer)
        _check_pins(extends, parents)
        return parents

    def _parts(self, main: Place) -> list[Place]:
        parts = []
        for include in main.each("include"):
            name = _relative_name(include)
            if is_bundled(include.value) and BUNDLED + name in self.texts:
                continue  # A parent has it already.
            with blaming(include):
                part = self._open(
                    BUNDLED + name if is_bundled(include.value) else beside(main.file.path, name),
                    main.file.path,
                    "policy",
                )
            parts += self._parts(_as_part(part))
        return [*parts, self._with_constant_files(main)]

    def _with_constant_files(self, part: Place) -> Place:
        """The part, with the content of its file in place of each constant that is written `{$file: NAME}`."""
        loaded = {}
        for name, constant in part.entries("constants"):
            if reference := constant.find(FILE_KEY):
                path = beside(part.file.path, _relative_name(reference))
                with blaming(reference):
                    self.texts.setdefault(path, PolicyText(path, self.read(path, part.file.path), part.file.path))
                loaded[name] = parsed(path, self.texts[path].content).at().value
        return part._replace(value=part.value | {"constants": part.get("constants") | loaded}) if loaded else part


def _relative_name(reference: Place) -> str:
    name = posixpath.normpath(str(reference.value).removeprefix(BUNDLED).replace("\\", "/"))
    if name.split("/")[0] in ("", "..") or ":" in name:
        raise reference.error("an included file must be beside or below this one")
    return name


def _as_part(part: Place) -> Place:
    for key in KEYS_OF_THE_MAIN_FILE:
        if part.has(key):
            raise part.child(key).key_error(f"only a policy's main file has `{key}`")
    return part


def _check_pins(extends: Place, parents: list[WrittenLayer]) -> None:
    parent = parents[-1].layer
    if versions := extends.find("version"):
        try:
            accepted = SpecifierSet(f"=={versions.value}" if versions.value[:1].isdigit() else versions.value)
        except InvalidSpecifier as error:
            raise versions.error("this is not a range of versions", "write one like `>=1.2, <2`") from error
        if str(parent.version) not in accepted:
            raise versions.error(f"{parent.name} is at version {parent.version}", "review its changes with `diff`")
    if (digest := extends.find("digest")) and digest.value != chain_digest(parents):
        raise digest.error(f"{parent.name} has the digest {chain_digest(parents)}", "review its changes with `diff`")
