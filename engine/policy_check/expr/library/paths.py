"""Paths as text, with `/` between the segments. Nothing here touches a disk."""

from __future__ import annotations

import posixpath

from policy_check.base import globs
from policy_check.expr.budget import OBJECT_STEPS, charge
from policy_check.expr.library.registry import function


def _trimmed(path: str) -> str:
    charge(OBJECT_STEPS + len(path))
    return path.rstrip("/") or path[:1]


@function("basename")
def basename(path: str) -> str:
    return posixpath.basename(_trimmed(path))


@function("dirname")
def dirname(path: str) -> str:
    return posixpath.dirname(_trimmed(path))


@function("joinPath")
def join_path(folder: str, path: str) -> str:
    charge(OBJECT_STEPS + len(folder) + len(path))
    return posixpath.join(folder, path)


@function("normalizePath")
def normalize_path(path: str) -> str:
    charge(OBJECT_STEPS + len(path))
    # POSIX keeps two leading slashes.
    return posixpath.normpath(path).replace("//", "/")


@function("isUnder")
def is_under(path: str, folder: str) -> bool:
    path, folder = normalize_path(path), normalize_path(folder)
    if folder == ".":
        return path.partition("/")[0] not in ("", "..")
    prefix = folder.rstrip("/") + "/"
    return path == folder or (path.startswith(prefix) and path[len(prefix) :].partition("/")[0] != "..")


@function("ancestors")
def ancestors(path: str) -> list[str]:
    found = []
    while (parent := dirname(path)) not in ("", path):
        found.append(path := parent)
    return found


@function("matchesGlob")
def matches_glob(path: str, glob: str) -> bool:
    names, parts = normalize_path(path).split("/"), normalize_path(glob).split("/")
    charge(OBJECT_STEPS * len(path) * len(parts))
    return globs.matches(parts, names)
