"""Building the small world of a rule's example, in memory."""

from __future__ import annotations

import base64
import json
import posixpath
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from policy_check.base.errors import did_you_mean
from policy_check.evaluate.job import Job
from policy_check.policy.model import DEFAULT_MODE, Policy, Rule
from policy_check.policy.parameters import with_params
from policy_check.policy.places import Place
from policy_check.tree.empty import EmptyTree
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import GitAnswer, Host

HOST = Host(home="/home/user", platform="linux", now=datetime(2026, 1, 15, 12, tzinfo=UTC).timestamp())
TARGET = "/project"
SETTINGS = ("files", "links", "ages", "env", "git", "params", "options")
SECONDS_PER_HOUR = 3600


class Example:
    def __init__(self, place: Place, fixtures: Mapping[str, Place]) -> None:
        self.place = place
        parts = _with_fixtures(place, fixtures, ())
        self.settings = {key: {k: v.value for part in parts for k, v in part.entries(key)} for key in SETTINGS}
        target = next((part.get("target") for part in reversed(parts) if part.has("target")), ".")
        files = {posixpath.join(TARGET, path) for path in self.settings["files"]}
        named = posixpath.normpath(posixpath.join(TARGET, target))
        self.file = posixpath.basename(named) if named in files else None
        self.target = posixpath.dirname(named) if self.file else named
        self._base = TARGET if self.file else self.target

    def path(self, written: str) -> str:
        return posixpath.normpath(posixpath.join(self._base, written))

    def tree(self) -> Overlay:
        answers = {question: GitAnswer(**answer) for question, answer in self.settings["git"].items()}
        tree = Overlay(EmptyTree(HOST, self.settings["env"], answers))
        tree.mkdir(HOST.home)
        tree.mkdir(self.target)
        for path, content in self.settings["files"].items():
            if path.endswith("/"):
                tree.mkdir(self.path(path))
            elif content is not None:
                tree.write(self.path(path), content_bytes(path, content))
        for path, destination in self.settings["links"].items():
            tree.link(self.path(path), destination)
        for path, hours in self.settings["ages"].items():
            tree.touch(self.path(path), HOST.now - hours * SECONDS_PER_HOUR)
        return tree

    def job(self, policy: Policy, rule: Rule) -> Job:
        """An example cannot reach a real file, so its job may read everywhere."""
        switch = {} if rule.modes[0] == DEFAULT_MODE else {rule.modes[0]: True}
        policy = with_params(policy, self.settings["params"])
        return Job(policy, self.target, self.file, switch | self.settings["options"], ("/",), (*self.settings["env"],))


def content_bytes(path: str, content: Any) -> bytes:
    if isinstance(content, dict) and list(content) == ["base64"]:
        return base64.b64decode(content["base64"])
    if isinstance(content, list) and ".jsonl" in path:
        content = "".join(f"{line if isinstance(line, str) else _compact(line)}\n" for line in _flat(content))
    elif isinstance(content, dict | list):
        content = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    data = str(content).encode()
    if path.endswith(".zstd"):
        import zstandard

        return b"".join(map(zstandard.ZstdCompressor(write_checksum=True).compress, data.splitlines(keepends=True)))
    return data


def _flat(lines: list[Any]) -> list[Any]:
    """A list among the lines is spliced in, so that a YAML alias can stand for several."""
    return [line for item in lines for line in (_flat(item) if isinstance(item, list) else [item])]


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _with_fixtures(place: Place, fixtures: Mapping[str, Place], within: tuple[str, ...]) -> list[Place]:
    parts = []
    for given in place.each("given"):
        if given.value not in fixtures:
            raise given.error(f"there is no fixture `{given.value}`", did_you_mean(given.value, fixtures))
        if given.value in within:
            raise given.error(f"fixtures use each other in a circle: {' -> '.join((*within, given.value))}")
        parts += _with_fixtures(fixtures[given.value], fixtures, (*within, given.value))
    return [*parts, place]
