"""Finding and reading the files that a policy is made of."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Callable, Sequence

from policy_check.base.errors import PolicyCheckError, UsageError, did_you_mean
from policy_check.base.folders import data_folder
from policy_check.base.limits import MAX_POLICY_BYTES, MEBIBYTE
from policy_check.tree import paths
from policy_check.tree.protocol import Tree

# Bundled files go by a name that is the same in every installation, so that a record of them is portable.
BUNDLED = "bundled:"
BUNDLED_FOLDER = data_folder("policies")
# To a bundled policy, as to a copy of it, the schemas are in a folder beside its main file.
BUNDLED_SCHEMAS = BUNDLED + "schemas/"
OVERRIDE_FILE = ".policy-check.yaml"

Read = Callable[[str, str | None], bytes]
"""Gives the content of a policy's file, from its path and that of the file which names it."""


def bundled_names() -> list[str]:
    return sorted(name.removesuffix(".yaml") for name in os.listdir(BUNDLED_FOLDER) if name.endswith(".yaml"))


def is_bundled(path: str) -> bool:
    return path.startswith(BUNDLED)


def resolve(reference: str, folder: str, exists: Callable[[str], bool] = os.path.isfile) -> str:
    """The path that a reference means: `x` is always bundled, and `x.yaml` is a file in the folder if there is one."""
    is_word = "/" not in reference and os.sep not in reference
    if not is_bundled(folder) and (not is_word or "." in reference):
        path = os.path.normpath(os.path.join(folder, reference)).replace(os.sep, "/")
        if not is_word or exists(path):
            return path
    path = f"{BUNDLED}{reference.removesuffix('.yaml')}.yaml"
    if is_word and os.path.isfile(_on_disk(path)):
        return path
    hint = did_you_mean(reference.removesuffix(".yaml"), bundled_names())
    raise UsageError(
        f"`{reference}` is neither a policy file nor a bundled policy",
        hint or f"the bundled policies are {', '.join(bundled_names())}",
    )


def resolve_from(reference: str, referrer: str, read: Read) -> str:
    """As `resolve`, for a reference that is written in a policy or an override file."""

    def exists(path: str) -> bool:
        try:
            read(path, referrer)
        except PolicyCheckError:
            return False
        return True

    return resolve(reference, folder_of(referrer), exists)


def folder_of(path: str) -> str:
    return BUNDLED + posixpath.dirname(path.removeprefix(BUNDLED)) if is_bundled(path) else posixpath.dirname(path)


def beside(path: str, name: str) -> str:
    folder = folder_of(path)
    return folder + name if folder == BUNDLED else posixpath.join(folder, name)


def current_folder() -> str:
    """Returns `.` if the current folder has been deleted, so that absolute paths and bundled names still work."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.curdir


def display(path: str) -> str:
    """A path as a user would write it: from the current folder if it is below that."""
    return paths.relative_to(current_folder().replace(os.sep, "/"), path)


class DiskReader:
    """Reads policy files. One inside the checked project may be a stranger's, so it can name none outside."""

    def __init__(self, project: str, allowed: Sequence[str] = ()) -> None:
        self.project = project.replace(os.sep, "/")
        self.allowed = allowed

    def __call__(self, path: str, referrer: str | None) -> bytes:
        if referrer is not None and not is_bundled(path) and self._escapes(path, referrer):
            raise PolicyCheckError(f"{display(path)} is outside the project", "allow it with --allow-path")
        try:
            return self._load(path)
        except OSError as error:
            raise PolicyCheckError(f"cannot read {display(path)}: {error.strerror}") from error

    def permits(self, path: str) -> bool:
        return any(paths.contains(folder, self._real(path)) for folder in (self.project, *self.allowed))

    def _load(self, path: str) -> bytes:
        status = os.stat(_on_disk(path))
        _require_small_file(path, stat.S_ISREG(status.st_mode), status.st_size)
        with open(_on_disk(path), "rb", buffering=0) as file:
            return file.read()

    def _real(self, path: str) -> str:
        return paths.real(path)

    def _escapes(self, path: str, referrer: str) -> bool:
        return paths.contains(self.project, self._real(os.path.dirname(referrer))) and not self.permits(path)


class TreeReader(DiskReader):
    """Reads the files that are not bundled from a tree, such as a commit."""

    def __init__(self, tree: Tree, project: str, allowed: Sequence[str] = ()) -> None:
        super().__init__(project, allowed)
        self._tree = tree

    def _load(self, path: str) -> bytes:
        if is_bundled(path):
            return super()._load(path)
        facts = self._tree.facts(self._real(path))
        _require_small_file(path, facts.kind == "file", facts.size)
        return self._tree.read(path)

    def _real(self, path: str) -> str:
        return self._tree.real_path(paths.from_native(path))


def _require_small_file(path: str, is_regular: bool, size: int) -> None:
    if not is_regular:
        raise PolicyCheckError(f"{display(path)} is not a regular file")
    if size > MAX_POLICY_BYTES:
        raise PolicyCheckError(f"{display(path)} is larger than {MAX_POLICY_BYTES // MEBIBYTE} MiB")


def _on_disk(path: str) -> str:
    if path.startswith(BUNDLED_SCHEMAS):
        return os.path.join(data_folder("schemas"), path.removeprefix(BUNDLED_SCHEMAS))
    return os.path.join(BUNDLED_FOLDER, path.removeprefix(BUNDLED)) if is_bundled(path) else path
