"""A world with no files, on which an overlay builds a rule's example."""

from __future__ import annotations

import errno
from collections.abc import Mapping
from typing import BinaryIO

from policy_check.tree import paths
from policy_check.tree.failures import os_error
from policy_check.tree.protocol import Facts, GitAnswer, Host, Kind, Stamp


class EmptyTree:
    def __init__(self, host: Host, variables: Mapping[str, str], git_answers: Mapping[str, GitAnswer]) -> None:
        self.host = host
        self._variables = variables
        self._git_answers = git_answers

    def facts(self, path: str) -> Facts:
        _require_root(path)
        return Facts("folder", 0, self.host.now, path, mount=True)

    def listing(self, folder: str) -> Mapping[str, Kind]:
        _require_root(folder)
        return {}

    def real_path(self, path: str) -> str:
        return path

    def read(self, path: str) -> bytes:
        raise os_error(errno.ENOENT, path)

    def open(self, path: str) -> BinaryIO:
        raise os_error(errno.ENOENT, path)

    def stamp(self, path: str) -> Stamp:
        raise os_error(errno.ENOENT, path)

    def git(self, folder: str, question: str, argument: str | None) -> GitAnswer:
        return self._git_answers.get(question, GitAnswer())

    def variable(self, name: str) -> str | None:
        return self._variables.get(name)


def _require_root(path: str) -> None:
    if paths.split_root(path)[1]:
        raise os_error(errno.ENOENT, path)
