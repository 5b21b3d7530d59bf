"""Globs: `*` and `?` within a name, `**` for any depth of folders, and `[*]`, `[?]` or `[[]` for that character."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from policy_check.base.wildcards import name_matcher
from policy_check.snapshot.resolver import PathResolver
from policy_check.tree import paths

_SPECIAL = re.compile(r"[*?[]")
_ESCAPED = re.compile(r"\[([*?[])\]")


def escape_glob(text: str) -> str:
    """A glob that matches just this text."""
    return _SPECIAL.sub(r"[\g<0>]", text)


def split_glob(glob: str) -> tuple[str, list[str]]:
    """The plain path that a glob starts with, and its parts from the first wildcard on."""
    parts = glob.split("/")
    first = next((index for index, part in enumerate(parts) if _has_wildcard(part)), None)
    if first is None:
        return _unescape(glob), []
    start = "".join(f"{part}/" for part in parts[:first])
    return _unescape(start), [part for part in parts[first:] if part not in ("", ".")]


def expand(places: PathResolver, start: str, parts: list[str]) -> list[str]:
    """The paths below `start` that the parts match, sorted name by name. Dangling links are among them."""
    found: Iterable[str] = [start]
    for part in [*parts, "*"] if parts[-1:] == ["**"] else parts:
        found = dict.fromkeys(_step(places, found, part))
    present = (path for path in found if (place := places.at(path)).state != "absent" or place.is_link)
    return sorted(present, key=lambda path: path.split("/"))


def _step(places: PathResolver, folders: Iterable[str], part: str) -> Iterator[str]:
    if part == "**":
        return (below for folder in folders for below in walk_folders(places, folder))
    if not _has_wildcard(part):
        return (paths.join(folder, _unescape(part)) for folder in folders)
    matches = name_matcher(part)
    return (paths.join(folder, name) for folder in folders for name in places.listing(folder) if matches(name))


def walk_folders(places: PathResolver, top: str) -> Iterator[str]:
    """The folder and all folders below it, without following links."""
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        yield folder
        waiting += [paths.join(folder, name) for name, kind in places.listing(folder).items() if kind == "folder"]


def _has_wildcard(part: str) -> bool:
    unescaped = _ESCAPED.sub("", part)
    return "*" in unescaped or "?" in unescaped


def _unescape(glob: str) -> str:
    return _ESCAPED.sub(r"\1", glob)
