"""The one interface through which a run learns anything about the world."""

from collections.abc import Mapping
from typing import Any, BinaryIO, Literal, NamedTuple, Protocol

Kind = Literal["file", "folder", "link", "other"]


class Facts(NamedTuple):
    """What the file system says of one path, without following a link at its end."""

    kind: Kind
    size: int
    modified: float
    identity: str
    """Equal for two paths of the same file."""
    mount: bool = False


class Host(NamedTuple):
    home: str
    platform: str
    now: float


class GitAnswer(NamedTuple):
    """`value` is None without git, without a repository, or with an `error`."""

    value: Any = None
    error: str | None = None


class Tree(Protocol):
    """A disk, an overlay on another tree, or a recording.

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

    def git(self, folder: str, question: str, argument: str | None) -> GitAnswer: ...

    def variable(self, name: str) -> str | None: ...
