"""Finding and reading the files that a policy is made of."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Sequence
from pathlib import Path

from policy_check import policies
from policy_check.engine.errors import PolicyCheckError, UsageError, did_you_mean
from policy_check.engine.limits import MAX_POLICY_BYTES, MEBIBYTE

# Bundled files go by a name that is the same in every installation, so that a record of them is portable.
BUNDLED = "bundled:"
BUNDLED_FOLDER = Path(policies.__file__).parent
OVERRIDE_FILE = ".policy-check.yaml"

Read = Callable[[str, str | None], bytes]
"""Gives the content of a policy's file, from its path and that of the file which names it."""


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED_FOLDER.glob("*.yaml"))


def is_bundled(path: str) -> bool:
    return path.startswith(BUNDLED)


def resolve(reference: str, folder: str, exists: Callable[[str], bool] = os.path.isfile) -> str:
    """The path that a reference means: `x` is always bundled, and `x.yaml` is a file in the folder if there is one."""
    is_word = "/" not in reference and os.sep not in reference
    if not is_bundled(folder) and (not is_word or "." in reference):
        path = Path(os.path.normpath(os.path.join(folder, reference))).as_posix()
        if not is_word or exists(path):
            return path
    path = f"{BUNDLED}{reference.removesuffix('.yaml')}.yaml"
    if is_word and (BUNDLED_FOLDER / path.removeprefix(BUNDLED)).is_file():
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
    """Once it is deleted, a relative name in which nothing is found: absolute paths and bundled names still work."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.curdir


def display(path: str) -> str:
    """A path as a user would write it: from the current folder if it is below that."""
    here = current_folder()
    return Path(path).relative_to(here).as_posix() if Path(path).is_relative_to(here) else path


class DiskReader:
    """Reads policy files. One inside the checked project may be a stranger's, so it can name none outside."""

    def __init__(self, project: str, allowed: Sequence[str] = ()) -> None:
        self.project = project
        self.allowed = allowed

    def __call__(self, path: str, referrer: str | None) -> bytes:
        if is_bundled(path):
            file = BUNDLED_FOLDER / path.removeprefix(BUNDLED)
        else:
            file = Path(path)
            if referrer is not None and self._escapes(file, Path(referrer)):
                raise PolicyCheckError(f"{display(path)} is outside the project", "allow it with --allow-path")
        try:
            if file.exists() and not file.is_file():
                raise PolicyCheckError(f"{display(path)} is not a regular file")
            if file.stat().st_size > MAX_POLICY_BYTES:
                raise PolicyCheckError(f"{display(path)} is larger than {MAX_POLICY_BYTES // MEBIBYTE} MiB")
            return file.read_bytes()
        except OSError as error:
            raise PolicyCheckError(f"cannot read {display(path)}: {error.strerror}") from error

    def permits(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(folder) for folder in (self.project, *self.allowed))

    def _escapes(self, file: Path, referrer: Path) -> bool:
        return Path(os.path.realpath(referrer.parent)).is_relative_to(self.project) and not self.permits(file)
