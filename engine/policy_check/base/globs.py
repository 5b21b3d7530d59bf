"""The one glob dialect, for sources, markers, overrides and `matchesGlob`.

`*` and `?` match within a name, and `**` any depth of folders. `[*]`, `[?]` and `[[]` stand for that character.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fnmatch import translate
from functools import lru_cache
from typing import TypeVar

Place = TypeVar("Place", bound=Hashable)

_SPECIAL = re.compile(r"[*?[]")
_ESCAPED = re.compile(r"\[([*?[])\]")
_ESCAPED_OR_BRACKET = re.compile(r"(\[[*?[]\])|\[")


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


def select(
    parts: Sequence[str],
    start: Place,
    listing: Callable[[Place], Mapping[str, str]],
    child: Callable[[Place, str], Place],
) -> Iterator[Place]:
    """The places that a glob's parts lead to from `start`, each once. `listing` gives a folder's names and kinds.

    A part without a wildcard is followed without a listing, so a place that is given may not exist.
    """
    parts = [*parts, "*"] if parts and parts[-1] == "**" else parts
    patterns = {part: _name_pattern(part) for part in parts if part != "**" and _has_wildcard(part)}
    waiting, seen = [(start, 0)], set()
    while waiting:
        if (step := waiting.pop()) in seen:
            continue
        seen.add(step)
        place, index = step
        if index == len(parts):
            yield place
        elif (part := parts[index]) == "**":
            waiting += [(child(place, name), index) for name, kind in listing(place).items() if kind == "folder"]
            waiting.append((place, index + 1))
        else:
            names = filter(patterns[part].match, listing(place)) if part in patterns else [_unescape(part)]
            waiting += reversed([(child(place, name), index + 1) for name in names])


def matches(parts: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a glob's parts would select the path that has these names, in a tree that holds nothing else."""
    below = {depth: {name: "folder"} for depth, name in enumerate(names)}
    depths = select(
        parts, 0, lambda at: below.get(at, {}), lambda at, name: at + 1 if name in below.get(at, ()) else -1
    )
    return len(names) in depths


@lru_cache
def _name_pattern(part: str) -> re.Pattern[str]:
    # fnmatch writes a regex that cannot backtrack badly, but it would read `[id]` as a set of characters.
    return re.compile(translate(_ESCAPED_OR_BRACKET.sub(lambda match: match[1] or "[[]", part)))


def _has_wildcard(part: str) -> bool:
    unescaped = _ESCAPED.sub("", part)
    return "*" in unescaped or "?" in unescaped


def _unescape(glob: str) -> str:
    return _ESCAPED.sub(r"\1", glob)
