"""Paths as trees spell them on every platform: absolute, with `/` between their parts."""

from __future__ import annotations

import ntpath
import os
import posixpath
from collections.abc import Mapping


def from_native(path: str | os.PathLike[str]) -> str:
    """A path of this machine, perhaps relative to the current folder, as a tree spells it."""
    return os.path.abspath(path).replace(os.sep, "/")


def real(path: str | os.PathLike[str]) -> str:
    """As `from_native`, with its links resolved."""
    return os.path.realpath(path).replace(os.sep, "/")


def locate(folder: str, path: str) -> str:
    """Where `path` is, seen from `folder`, without `.`, `..` or doubled slashes. No link is looked at.

    The folder's spelling decides whether `C:` and backslashes are special, so a recording reads alike anywhere.
    """
    if split_root(folder)[0] != "/":
        return ntpath.normpath(ntpath.join(folder, path)).replace("\\", "/")
    return "/" + posixpath.normpath(posixpath.join(folder, path)).lstrip("/")


def split_root(path: str) -> tuple[str, str]:
    """The root (`/`, `C:/` or `//server/share/`) and the rest."""
    if path[:1] == "/" and path[1:2] != "/":
        return "/", path[1:]
    drive, rest = ntpath.splitdrive(path)
    return drive + "/", rest.lstrip("/")


def split(path: str) -> tuple[str, str]:
    """The parent and the name. A root is its own parent, and has no name."""
    root, rest = split_root(path)
    parent, _, name = rest.rpartition("/")
    return root + parent, name


def join(folder: str, name: str) -> str:
    return folder + name if folder[-1] == "/" else f"{folder}/{name}"


def contains(folder: str, path: str) -> bool:
    """Whether the path is the folder, or is spelt as being inside it."""
    return path == folder or path.startswith(join(folder, ""))


def relative_to(folder: str, path: str) -> str:
    """The path from the folder (`.` for the folder itself), or the whole path if it is outside."""
    return "." if path == folder else path.removeprefix(join(folder, ""))


def moved(path: str, renames: Mapping[str, str]) -> str:
    """Where a path is after some files and folders were renamed. `renames` gives each new path by the old one."""
    folder = path
    while folder and folder not in renames:
        folder = folder.rpartition("/")[0]
    return renames[folder] + path[len(folder) :] if folder else path
