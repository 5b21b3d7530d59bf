"""`use` and `update`: copying a policy from a git repository into a project, and pinning it there."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from policy_check.audit.policy_changes import difference_of, stamp_of
from policy_check.base.errors import PolicyCheckError, UsageError
from policy_check.evaluate.execution import Executor
from policy_check.policy.layers import LayerReader, copy_digest
from policy_check.policy.loading import load_policy
from policy_check.policy.model import Layer, Policy
from policy_check.policy.override_editing import with_key_renamed, with_value
from policy_check.policy.places import Place, parsed
from policy_check.policy.texts import OVERRIDE_FILE, TreeReader, display, is_bundled, resolve_from
from policy_check.policy.validation import validate
from policy_check.report.comparison import compare
from policy_check.report.model import Report
from policy_check.run.api import run
from policy_check.run.discovery import Project
from policy_check.run.scaffold import COPIES_FOLDER
from policy_check.snapshot.decoding import decode
from policy_check.tree import paths
from policy_check.tree.links import refuse_diversion
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import Tree, kind_at
from policy_check.tree.remote import fetch_revision, is_local, without_credentials
from policy_check.tree.revision import RevisionTree

# The URL's user and host come first and whole, since they may hold an `@` of their own.
_SOURCE = re.compile(r"git\+(?P<url>(?:[\w+.-]+://(?:[^/]*+/)|(?![\w+.-]+://))[^#]+)@(?P<ref>[^#@]+)#(?P<file>.+)")
# What is left of `https://user:pass/word@host/path` if its REF is missing.
_HALF_A_PASSWORD = re.compile(r"[\w+.-]+://[^/@\[]*:(?!\d+/)")
_REVISION = re.compile(r"\w[^\s:*?^~\\\[@#]*")
_NEW_OVERRIDE_FILE = b"format: 1\n"


class PolicySource(NamedTuple):
    url: str
    ref: str
    file: str

    @classmethod
    def parse(cls, text: str, folder: str) -> PolicySource:
        """A URL that is a relative path is seen from the folder. The error never quotes the text: it may be secret."""
        match = _SOURCE.fullmatch(text)
        if match is None or _HALF_A_PASSWORD.match(without_credentials(match["url"])):
            example = "git+https://example.com/acme/policies.git@v1.0.0#acme.yaml"
            raise UsageError("a policy's source is written git+URL@REF#FILE", f"for example, {example}")
        url = match["url"]
        is_path = is_local(url) and "://" not in url
        url = paths.locate(folder, os.path.expanduser(url)) if is_path else url
        return cls(url, "", match["file"]).at(match["ref"])

    def at(self, ref: str) -> PolicySource:
        if not _REVISION.fullmatch(ref):
            raise UsageError("REF must be the name of a tag or a branch, or the id of a commit")
        return self._replace(ref=ref)

    def written(self, folder: str) -> str:
        """Without credentials. A path on this machine is given from the folder, so that it holds in other checkouts."""
        url = without_credentials(self.url)
        if is_local(url) and "://" not in url:
            with suppress(ValueError):  # On Windows no relative path leads to another drive.
                url = Path(os.path.relpath(url, folder)).as_posix()
        return f"git+{url}@{self.ref}#{self.file}"


class _Fetched(NamedTuple):
    layers: list[Layer]
    files: dict[str, bytes]
    """By their paths in the repository."""
    main_file: str
    commit: str
    digest: str


class Adoption:
    """Fetches a policy, and plans its copy and its pin. Nothing is written until `apply`."""

    def __init__(self, project: Project, source: PolicySource) -> None:
        self._project, self._source = project, source
        self._folder = _override_folder(project)
        self._override_file = paths.join(self._folder, OVERRIDE_FILE)
        self._fetched = fetched = _fetch(source, project.tree)
        self._home = paths.join(self._folder, f"{COPIES_FOLDER}/{fetched.layers[-1].name}")
        self._path = paths.join(self._home, fetched.main_file)
        self._key = f"./{paths.relative_to(self._folder, self._path)}"
        self._pin = {
            "source": source.written(self._folder),
            "commit": fetched.commit,
            "version": str(fetched.layers[-1].version),
            "digest": fetched.digest,
        }
        self._old_key, self._old = self._predecessor()
        files = {paths.join(self._home, name): content for name, content in fetched.files.items()}
        self._changes = self._changes_for(files | {self._override_file: self._edited_overrides()})
        self._after = Overlay(project.tree)
        for path, content in self._changes.items():
            self._after.remove(path) if content is None else self._after.write(path, content)
        self._read = TreeReader(self._after, project.root if project.override_file else self._folder)
        self._new = self._load_as_planned()

    def preview(self) -> dict[str, Any]:
        """What changes in the policy, in the project's files, and in the project's findings."""
        return {
            "policy": stamp_of(self._new),
            "path": self._path,
            "pin": self._pin,
            "difference": self._old and difference_of(self._old, load_policy(self._path, None, self._read)),
            "written": [path for path, content in self._changes.items() if content is not None],
            "removed": [path for path, content in self._changes.items() if content is None],
            **self._effect(),
        }

    def apply(self) -> None:
        """The pin moves last, so that a copy which was left half written is refused, and `update` completes it."""
        for path, content in sorted(self._changes.items(), key=lambda change: change[0] == self._override_file):
            if content is None:
                os.remove(path)
                continue
            file = Path(os.path.realpath(path))
            file.parent.mkdir(parents=True, exist_ok=True)
            unfinished = file.with_name(f"{file.name}.{os.getpid()}")
            with unfinished.open("xb") as stream:
                stream.write(content)
            unfinished.replace(file)

    def _predecessor(self) -> tuple[str | None, Policy | None]:
        """The key of the section that the copy takes over, and its policy: an earlier copy, or else a parent."""
        sections: dict[str, tuple[str, Policy | None]] = {}
        overrides = _overrides_of(self._project)
        for key, _ in overrides.entries("policies") if overrides else ():
            try:
                policy = load_policy(
                    resolve_from(key, self._override_file, self._project.read), None, self._project.read
                )
                sections[policy.name] = key, policy
            except PolicyCheckError:
                if paths.contains(self._home, paths.locate(self._folder, key)) or key == self._fetched.layers[-1].name:
                    sections[self._fetched.layers[-1].name] = key, None
        names = (layer.name for layer in reversed(self._fetched.layers))
        return next((sections[name] for name in names if name in sections), (None, None))

    def _edited_overrides(self) -> bytes:
        file = self._project.override_file
        decoded = decode(self._project.read(file, file) if file else _NEW_OVERRIDE_FILE)
        text = decoded.text
        if self._old_key is None:
            text = with_value(text, ("policies", self._key), None)
        elif self._old_key != self._key:
            for section in ("policies", "pins"):
                text = with_key_renamed(text, (section, self._old_key), self._key)
        for name, value in self._pin.items():
            text = with_value(text, ("pins", self._key, name), value)
        return decoded.format.encode(text)

    def _changes_for(self, files: Mapping[str, bytes]) -> dict[str, bytes | None]:
        """The files to write, and with None, the parts of the earlier copy that the new one lacks."""
        tree = self._project.tree
        is_ours = self._old_key and paths.contains(self._home, paths.locate(self._folder, self._old_key))
        changes: dict[str, bytes | None] = {}
        for path, content in files.items():
            if not kind_at(tree, path):
                changes[path] = content
            elif tree.read(path).replace(b"\r\n", b"\n") != content.replace(b"\r\n", b"\n"):
                if not is_ours and path != self._override_file:
                    raise UsageError(f"{display(path)} exists already", "nothing was written")
                changes[path] = content
        old_files = (text.path for text in self._old.texts) if self._old and is_ours else ()
        changes |= {path: None for path in old_files if paths.contains(self._home, path) and path not in files}
        for path in changes:
            refuse_diversion(path, self._folder)
        return changes

    def _load_as_planned(self) -> Policy:
        """Loads it just as a check will, so that it is compiled once."""
        try:
            return load_policy(self._path, self._override_file, self._read, self._override_file)
        except PolicyCheckError as error:
            lead = f"nothing was written, as {self._fetched.layers[-1].name} {self._pin['version']} would not load here"
            raise PolicyCheckError(f"{lead}: {error.message}", error.hint) from error

    def _effect(self) -> dict[str, Any]:
        before, after = self._check(self._project.tree), self._check(self._after)
        comparison = compare(before, after) if before and after else None
        return {
            "status": {"before": before and before.status, "after": after and after.status},
            "gained": [finding.to_json() for finding in comparison.gained] if comparison else [],
            "lost": [finding.to_json() for finding in comparison.lost] if comparison else [],
            "changed": [
                now.to_json() | {"old_severity": was.severity}
                for was, now in (comparison.changed if comparison else ())
            ],
            "notices": self._notices(before, after),
        }

    def _notices(self, before: Report | None, after: Report | None) -> list[str]:
        notices = []
        if self._old_key not in (None, self._key):
            notices.append(f"the section `{self._old_key}` of {OVERRIDE_FILE} is now `{self._key}`, with its overrides")
        if before and after:
            kept = {policy.name for policy in after.policies} | {layer.name for layer in self._new.layers}
            stopped = (policy.name for policy in before.policies if policy.name not in kept)
            notices += [f"{name} no longer runs; to keep it, list it in {OVERRIDE_FILE}" for name in stopped]
        if without_credentials(self._source.url) != self._source.url:
            notices.append("the URL's credentials were not stored; `update` will ask git's credential helper")
        return notices

    def _check(self, tree: Tree) -> Report | None:
        """None if there is nothing to compare: no policy applied before, or the old copy was edited."""
        try:
            return run(Project(self._folder, (), tree).jobs(), tree, Executor(), audit=False)
        except PolicyCheckError:
            return None


def pinned_sources(project: Project) -> dict[str, PolicySource]:
    """The source of each pinned policy, by its name."""
    overrides = _overrides_of(project)
    pins = overrides.entries("pins") if overrides else ()
    return {_name_of(key): PolicySource.parse(pin.get("source"), _override_folder(project)) for key, pin in pins}


def _name_of(key: str) -> str:
    return key.partition(f"{COPIES_FOLDER}/")[2].partition("/")[0] or key


def _overrides_of(project: Project) -> Place | None:
    if project.override_file is None:
        return None
    overrides = parsed(project.override_file, project.read(project.override_file, project.override_file)).at()
    validate(overrides, "overrides")
    return overrides


def _override_folder(project: Project) -> str:
    if project.override_file:
        return paths.split(project.override_file)[0]
    with suppress(PolicyCheckError):
        target = project.jobs()[0].target
        if target in project.folders:
            return target
    return project.start


def _fetch(source: PolicySource, below: Tree) -> _Fetched:
    """Reads the policy with its parts and parents, none of which may lie outside its repository."""
    with fetch_revision(source.url, source.ref) as (root, commit):
        path = paths.locate(root, source.file)
        reader = LayerReader(TreeReader(RevisionTree(root, commit, below), root))
        try:
            layers = reader.layers(path, None, paths.join(root, OVERRIDE_FILE))
        except PolicyCheckError as error:
            problem = error.message.replace(f"{display(root)}/", "").replace("the project", "its repository")
            raise PolicyCheckError(f"in {without_credentials(source.url)} at {source.ref}: {problem}") from None
    texts = [text for text in reader.texts.values() if not is_bundled(text.path)]
    files = {paths.relative_to(root, text.path): text.content for text in texts}
    digest = copy_digest(layers, reader.texts)
    return _Fetched([written.layer for written in layers], files, paths.relative_to(root, path), commit, digest)
