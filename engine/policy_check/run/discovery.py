"""From what the user typed to jobs: which policies run, with which overrides, on which folder."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.base.errors import PolicyCheckError, UsageError, did_you_mean
from policy_check.base.folders import home_folder
from policy_check.evaluate.evaluation import Evaluation, rules_in_force
from policy_check.evaluate.job import Job
from policy_check.evaluate.options import active_modes
from policy_check.policy.loading import load_policy
from policy_check.policy.model import DEFAULT_MODE, Policy, Rule, Target, flag_of, rule_named
from policy_check.policy.parameters import with_params
from policy_check.policy.texts import (
    BUNDLED,
    OVERRIDE_FILE,
    DiskReader,
    TreeReader,
    bundled_names,
    current_folder,
    resolve,
)
from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree import paths
from policy_check.tree.disk import DiskTree
from policy_check.tree.protocol import Tree, kind_at

StrPath = str | os.PathLike[str]

STANDARD_INPUT = ("-", "/dev/stdin")
DRAFT_NAME = "<stdin>"
"""The name of the file that standard input stands for, if it is given no other."""

_LIKE_AN_OVERRIDE_FILE = r"(?i)[._]policy[-_. ]?checks?(rc)?(\.(ya?ml|json|toml))?(\.txt)?|policy[-_]?check\.ya?ml"


class UnrecognisedError(UsageError):
    """No policy was named, and none recognises the folder."""


class Project:
    """The place where a run starts: the named folder or file, or else the current folder.

    With `is_draft`, the file's content comes from elsewhere, so it need not exist.
    """

    def __init__(
        self,
        path: StrPath | None,
        allowed_paths: Sequence[StrPath] = (),
        tree: Tree | None = None,
        *,
        is_draft: bool = False,
    ) -> None:
        self.tree = tree or DiskTree()
        self.named = path is not None
        is_piped = is_draft and path in STANDARD_INPUT
        start = paths.join(_real("."), DRAFT_NAME) if is_piped else _real(path if path is not None else ".")
        kind = kind_at(self.tree, start)
        if kind in (None, "link") and not is_draft:
            if path is not None and tree is None and os.path.exists(path):
                raise UsageError(
                    f"{os.fspath(path)} is a pipe, not a file", "give a draft on standard input, with --stdin"
                )
            raise UsageError(f"{os.fspath(path or start)}: no such file or folder")
        self.file = None if kind == "folder" else paths.split(start)[1]
        self.start = _parent(start) if self.file else start
        given = paths.from_native(os.path.abspath(os.path.expanduser(path if path is not None else ".")))
        self.given_path = _parent(given) if self.file else given
        self.allowed_paths = tuple(map(_real, allowed_paths))
        self.folders = _with_parents(self.start)
        candidates = (paths.join(folder, OVERRIDE_FILE) for folder in self.folders)
        self.override_file = next((file for file in candidates if kind_at(self.tree, file)), None)
        without_git = _parent(self.override_file) if self.override_file else self.start
        self.root = self.folders[-1] if _is_repository(self.folders[-1]) else without_git
        self.read = (
            TreeReader(tree, self.root, self.allowed_paths) if tree else DiskReader(self.root, self.allowed_paths)
        )

    def jobs(self, references: Sequence[StrPath] = (), allowed_variables: Sequence[str] = ()) -> list[Job]:
        policies = self.policies(references)
        unread = self._unread_override_files(policies)
        if not policies:
            sought = "".join(f"\n    {name}: {' or '.join(t.markers)}" for name, t in self._bundled_targets().items())
            problem = f"no bundled policy recognises {self.start}. They looked for:{sought}"
            raise UnrecognisedError(
                problem, " ".join([*(f"{each}." for each in unread), "Name a policy with --policy."])
            )
        policies = [policy._replace(warnings=(*policy.warnings, *unread)) for policy in policies]
        return [self._job(policy, tuple(allowed_variables)) for policy in policies]

    def policies(self, references: Sequence[StrPath]) -> list[Policy]:
        """The named policies; else those of the override file; else the bundled ones that recognise the folder."""
        if references:
            return [self.load(reference) for reference in dict.fromkeys(references)]
        return self._policies_of_override_file() or [
            self.load(name) for name, target in self._bundled_targets().items() if self._marked_folder(target)
        ]

    def load(self, reference: StrPath) -> Policy:
        """A policy, by a bundled name or a path from the current folder, with this project's overrides."""
        return load_policy(resolve(os.fspath(reference), current_folder()), self.override_file, self.read)

    def marked_folder(self) -> str | None:
        """Returns the nearest folder that a bundled policy recognises. No policy is loaded."""
        return max(filter(None, map(self._marked_folder, self._bundled_targets().values())), key=len, default=None)

    def is_marked_for(self, policy: Policy) -> bool:
        """Whether one of the policy's markers is here, or in a folder above that it may search."""
        return self._marked_folder(policy.target) is not None

    def _unread_override_files(self, policies: Sequence[Policy]) -> list[str]:
        """A notice for each file that seems to be meant as the override file, but has the wrong name or place."""
        causes = {}
        for folder in self.folders:
            with suppress(OSError):
                names = (name for name, kind in self.tree.listing(folder).items() if kind != "folder")
                for name in filter(_is_misspelt, names):
                    causes[paths.join(folder, name)] = f"an override file must be named {OVERRIDE_FILE}"
            for marker in (marker for policy in policies for marker in policy.target.markers if marker.endswith("/")):
                if kind_at(self.tree, inside := paths.locate(folder, marker + OVERRIDE_FILE)):
                    causes[inside] = f"it belongs in {folder}"
        used = {self.override_file, *(text.path for policy in policies for text in policy.texts)}
        return [f"{path} was not read: {cause}" for path, cause in causes.items() if path not in used]

    def _job(self, policy: Policy, allowed_variables: tuple[str, ...]) -> Job:
        marked = self._marked_folder(policy.target)
        target = marked or self.start
        file = self.file and paths.relative_to(target, paths.join(self.start, self.file))
        job = Job(policy, target, file, {}, self.allowed_paths, allowed_variables)
        if target == self.start:
            job = job._replace(given_path=self.given_path)
        if self.named or marked or policy.target.default is None:
            return job
        default = Evaluation(job, self.tree).root.evaluate(policy.target.default)
        if not isinstance(default, str):
            raise UsageError(f"policy {policy.name} gives no default folder", "name the folder to check")
        elsewhere = Project(default, self.allowed_paths, self.tree)
        came_with_project = any(map(self.read.permits, policy.target.foreign_files))
        if (came_with_project or not policy.target.granted) and not self.read.permits(elsewhere.start):
            raise UsageError(f"policy {policy.name} would check {default}", "name the folder to check")
        policy = load_policy(policy.path, elsewhere.override_file or self.override_file, elsewhere.read)
        return job._replace(policy=policy, target=elsewhere.start, file=elsewhere.file, given_path=elsewhere.given_path)

    def _marked_folder(self, target: Target) -> str | None:
        for folder in self.folders if target.search_parents else [self.start]:
            if _is_marked(self.tree, folder, target):
                return folder
            # A policy that came with a tree may not climb out of it.
            homes = (_real(os.path.dirname(file)) for file in target.foreign_files)
            if paths.contains(folder, self.root) and any(paths.contains(folder, home) for home in homes):
                break
        return None

    def _policies_of_override_file(self) -> list[Policy]:
        if self.override_file is None:
            return []
        from policy_check.policy.override_file import policies_named_in

        named = policies_named_in(self.override_file, self.read)
        return [load_policy(path, self.override_file, self.read, self.override_file) for path in named]

    def _bundled_targets(self) -> dict[str, Target]:
        """Reads only the main files, so that a policy which does not apply is never compiled."""
        texts = {name: self.read(resolve(name, BUNDLED), None) for name in bundled_names()}
        # Importing the YAML parser would add a fifth to a check from memory.
        entry = cache_entry("targets", texts)
        targets: dict[str, Target] | None = read_entry(entry)
        if targets is None:
            from policy_check.policy.places import parsed

            found = {name: parsed(resolve(name, BUNDLED), text).at().find("target") for name, text in texts.items()}
            targets = {
                name: Target(written.words("markers"), written.get("search_parents", False))
                for name, written in found.items()
                if written and written.has("markers")
            }
            write_entry(entry, targets)
        return targets


def configured(jobs: Sequence[Job], params: Mapping[str, Any], options: Mapping[str, Any]) -> list[Job]:
    """Gives each job its parameters and options. If there are options, drops the jobs that know none of them."""
    known_params = [name for job in jobs for name in job.policy.params]
    for name in params:
        if name not in known_params:
            raise UsageError(f"there is no parameter `{name}`", did_you_mean(name, known_params))
    known_flags = [option.flag for job in jobs for option in job.policy.options.values()]
    for flag in map(flag_of, options):
        if flag not in known_flags:
            raise UsageError(f"there is no option {flag}", did_you_mean(flag, known_flags))
    return [
        job._replace(
            policy=with_params(job.policy, {name: params[name] for name in params if name in job.policy.params}),
            options={name: options[name] for name in options if name in job.policy.options},
        )
        for job in jobs
        if not options or options.keys() & job.policy.options.keys()
    ]


def narrowed(jobs: Sequence[Job], words: Sequence[str]) -> list[Job]:
    """The jobs that have one of these rules, each limited to those. A rule goes by its code or its name."""
    if not words:
        return list(jobs)
    codes: list[dict[str, None]] = [{} for _ in jobs]
    for word in words:
        _, first = rule_named([job.policy for job in jobs], word)
        owners = [(own, rule) for job, own in zip(jobs, codes, strict=True) if (rule := _running(job, first.code))]
        if not owners:
            flags = " or ".join(flag_of(mode) for mode in first.modes if mode != DEFAULT_MODE)
            cause = "it is switched off" if first.severity == "off" else f"it needs {flags or 'a run without a mode'}"
            raise UsageError(f"rule {first.code} would not run: {cause}")
        for own, rule in owners:
            own[rule.code] = None
    return [job._replace(only=tuple(own)) for job, own in zip(jobs, codes, strict=True) if own]


def _running(job: Job, code: str) -> Rule | None:
    rules = rules_in_force(job.policy, active_modes(job.policy, job.options))
    return next((rule for rule in rules if rule.code == code), None)


def _is_misspelt(name: str) -> bool:
    return "check" in name.lower() and name != OVERRIDE_FILE and bool(re.fullmatch(_LIKE_AN_OVERRIDE_FILE, name))


def _real(path: StrPath) -> str:
    return paths.real(os.path.expanduser(path))


def _parent(path: str) -> str:
    return paths.split(path)[0]


def _is_repository(folder: str) -> bool:
    return os.path.lexists(paths.join(folder, ".git"))


def _with_parents(start: str) -> list[str]:
    """The folder and those above it, as far as a repository's root, and stopping below the home folder."""
    home = _real(home_folder())
    folders = [start]
    while (parent := _parent(folders[-1])) != folders[-1]:
        if _is_repository(folders[-1]) or home in (parent, folders[-1]):
            break
        folders.append(parent)
    return folders


def _is_marked(tree: Tree, folder: str, target: Target) -> bool:
    """A bundled policy's markers may follow any link. Other policies' markers are confined as their sources are."""
    snapshot = Snapshot(tree, folder)
    for marker in target.markers:
        with suppress(PolicyCheckError):
            if snapshot.has_match(marker, outside=not target.foreign_files):
                return True
    return False
