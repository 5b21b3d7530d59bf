"""The one interface through which a run learns anything about the world."""

import os
from collections.abc import Mapping
from typing import Any, BinaryIO, Literal, NamedTuple, Protocol, Self

Kind = Literal["file", "folder", "link", "other"]

_SECOND = 1_000_000_000
# How long a file system's clock may stand still: on one that keeps whole seconds or hundredths, and on any other.
_COARSE_TICK, _FINE_TICK = 2 * _SECOND, _SECOND // 20


class Facts(NamedTuple):
    """What the file system says of one path, without following a link at its end."""

    kind: Kind
    size: int
    modified: float
    identity: str
    """Equal for two paths of the same file."""
    mount: bool = False


class Stamp(NamedTuple):
    """Changes whenever a file's content does. A tree without a clock gives 0 for the times, and a hash as `inode`."""

    size: int
    modified: int
    changed: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)

    def is_settled(self, now_ns: int) -> bool:
        """Whether any write from now on changes the stamp. A second write within one tick of the clock may not."""
        latest = max(self.modified, self.changed)
        return now_ns - latest > (_FINE_TICK if latest % (_SECOND // 100) else _COARSE_TICK)


class Host(NamedTuple):
    home: str
    platform: str
    now: float
    state: str = "/state"
    """The folder of policy-check's own records."""


class GitAnswer(NamedTuple):
    """`value` is None without git, without a repository, or with an `error`."""

    value: Any = None
    error: str | None = None


class Tree(Protocol):
    """A disk, a git revision, an overlay on another tree, or a recording.

    Paths are absolute, with `/` between their parts. A path that cannot be read raises OSError.
    """

    @property
    def host(self) -> Host: ...

    def facts(self, path: str) -> Facts: ...

    def listing(self, folder: str) -> Mapping[str, Kind]:
        """The folder's entries, in order of name."""

    def real_path(self, path: str) -> str:
        """The path with every link resolved. It need not exist."""

    def read(self, path: str) -> bytes:
        """A whole file. Its content may be recorded."""

    def open(self, path: str) -> BinaryIO:
        """A file that may be large or private. Only its digest is ever recorded."""

    def stamp(self, path: str) -> Stamp:
        """Tells whether a file has changed, without reading it."""

    def git(self, folder: str, question: str, argument: str | None) -> GitAnswer: ...

    def variable(self, name: str) -> str | None: ...


def kind_at(tree: Tree, path: str) -> Kind | None:
    """None if nothing can be seen there. A link at the end of the path is not followed."""
    try:
        return tree.facts(path).kind
    except OSError:
        return None
