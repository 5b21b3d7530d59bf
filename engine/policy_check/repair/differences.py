"""The net effect of an overlay's changes, path by path."""

from __future__ import annotations

import hashlib
import io
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple, cast

from policy_check.tree import paths
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import Kind, Tree

Touched = dict[str, list[int]]
"""For each path, the indexes of an overlay's changes that name it."""


class Difference(NamedTuple):
    path: str
    before: Kind | None
    after: Kind | None
    origin: str | None = None
    """Where the entry that is now at `path` used to be; None if it is new."""
    digest: str | None = None
    """The SHA-256 of a file that has new content."""
    model: str | None = None
    """The entry whose mode and owner a copy gets, or a folder that was made for one."""


def differences(overlay: Overlay) -> list[Difference]:
    """What differs from the overlay's base, parents first. A file that was written back unchanged is left out."""
    touched: Touched = defaultdict(list)
    for index, change in enumerate(overlay.changes):
        for path in filter(None, (change.path, change.source)):
            touched[path].append(index)
    outermost = [path for path in sorted(touched) if touched.keys().isdisjoint(ancestors(path))]
    return [
        difference
        for path in outermost
        for difference in _compare(overlay, touched, path, kind_at(overlay.base, path), kind_at(overlay, path))
    ]


def merge(layer: Overlay, into: Overlay) -> None:
    """Repeat an overlay's changes on the overlay below it."""
    for action, path, content, source in layer.changes:
        if content is not None:
            with content.open() as written, into.writer(path) as file:
                shutil.copyfileobj(written, file)
        elif source is not None:
            into.move(source, path)
        elif action == "mkdir":
            into.mkdir(path)
        else:
            into.remove(path)
    into.models |= layer.models


def kind_at(tree: Tree, path: str) -> Kind | None:
    try:
        return tree.facts(path).kind
    except (FileNotFoundError, NotADirectoryError):
        return None


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first."""
    while (parent := paths.split(path)[0]) != path:
        yield parent
        path = parent


def _compare(
    overlay: Overlay, touched: Touched, path: str, before: Kind | None, after: Kind | None
) -> Iterator[Difference]:
    origin, written = _lineage(overlay, touched, path, len(overlay.changes)) if after else (None, False)
    digest = _digest(overlay, path) if written else None
    if origin is not None and kind_at(overlay.base, origin) != after:
        origin = None
    if digest is not None and origin is not None and _digest(overlay.base, origin) == digest:
        digest = None
    unchanged = before == after and (after in (None, "folder") or (origin == path and digest is None))
    if not unchanged:
        yield Difference(path, before, after, origin, digest, overlay.models.get(path))
    old, new = _listing(overlay.base, path, before), _listing(overlay, path, after)
    for name in sorted({*old, *new}):
        yield from _compare(overlay, touched, paths.join(path, name), old.get(name), new.get(name))


def _lineage(overlay: Overlay, touched: Touched, path: str, end: int) -> tuple[str | None, bool]:
    """Follow an entry back from the change at `end`: where it started, and whether it was written on the way."""
    written = False
    indexes = {index for each in (path, *ancestors(path)) for index in touched.get(each, ()) if index < end}
    for index in sorted(indexes, reverse=True):
        change = overlay.changes[index]
        if change.action == "write":
            written |= change.path == path
        elif change.source is not None and paths.contains(change.path, path):
            origin, was_written = _lineage(overlay, touched, change.source + path.removeprefix(change.path), index)
            return origin, written or was_written
        elif change.action != "mkdir":
            return None, written
    return path, written


def _listing(tree: Tree, path: str, kind: Kind | None) -> Mapping[str, Kind]:
    return tree.listing(path) if kind == "folder" else {}


def _digest(tree: Tree, path: str) -> str:
    with tree.open(path) as file:
        return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()
