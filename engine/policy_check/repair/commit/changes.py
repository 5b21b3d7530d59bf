"""A change is the state of one path before and after a repair. Undo swaps the two."""

from __future__ import annotations

import hashlib
import os
import stat
from pathlib import Path
from typing import NamedTuple

from policy_check.tree.protocol import Kind

KINDS: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


class Attributes(NamedTuple):
    """A field that is None gets the system's default, as for any new file."""

    mode: int | None = None
    owner: tuple[int, int] | None = None
    modified_ns: int | None = None

    @classmethod
    def of(cls, status: os.stat_result) -> Attributes:
        return cls(stat.S_IMODE(status.st_mode), (status.st_uid, status.st_gid), status.st_mtime_ns)


class PathState(NamedTuple):
    kind: Kind
    content: str = ""
    """A file's SHA-256, or where a link points."""
    attributes: Attributes = Attributes()
    stamp: str | None = None
    """Identity, size and time in one: a cheap test that a file is still the one that was read."""


class Change(NamedTuple):
    """`path` is absolute, with no link before its last part. None means that nothing is there."""

    path: str
    before: PathState | None
    after: PathState | None

    @property
    def swaps_folder(self) -> bool:
        """A folder cannot replace a file in one step, nor a file a folder: the path is empty in between."""
        return None not in (self.before, self.after) and is_folder(self.before) != is_folder(self.after)


def is_folder(entry: PathState | None) -> bool:
    return entry is not None and entry.kind == "folder"


def same_content(one: PathState | None, other: PathState | None) -> bool:
    if one is None or other is None:
        return one is other
    return (one.kind, one.content) == (other.kind, other.content)


def state_on_disk(path: str) -> PathState | None:
    status = status_of(path)
    if status is None:
        return None
    kind = KINDS.get(stat.S_IFMT(status.st_mode), "other")
    content = digest_of(path) if kind == "file" else os.readlink(path) if kind == "link" else ""
    return PathState(kind, content, Attributes.of(status), stamp_of(status))


def status_of(path: str) -> os.stat_result | None:
    """None if nothing is there, or if a folder on the way is a link."""
    try:
        return None if is_behind_link(path) else os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_behind_link(path: str) -> bool:
    parent = Path(path).parent
    return Path(os.path.realpath(parent)) != parent


def stamp_of(status: os.stat_result) -> str:
    identity = f"{status.st_dev}:{status.st_ino}"
    # A folder's size and time follow its entries, which have changes of their own.
    return identity if stat.S_ISDIR(status.st_mode) else f"{identity}:{status.st_size}:{status.st_mtime_ns}"


def digest_of(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
