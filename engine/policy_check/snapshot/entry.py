"""A path and what the file system says of it: the base of every kind of document."""

from collections.abc import Callable
from functools import cached_property
from typing import BinaryIO, NamedTuple, Protocol, TypeVar

from policy_check.base.errors import EvaluationError, UnreadError
from policy_check.base.globs import select
from policy_check.base.lazy import LazyMap, field
from policy_check.snapshot.resolver import PathResolver, ResolvedPath
from policy_check.tree import paths
from policy_check.tree.failures import IS_A_FOLDER, NOT_A_FILE, NOT_A_FOLDER, describe
from policy_check.tree.protocol import Facts, Stamp, Tree

T = TypeVar("T")


class Root(NamedTuple):
    """A folder outside the target that paths are spelt from, so that they are the same on every machine."""

    prefix: str
    folder: str


class Surroundings(Protocol):
    """What an entry needs of its snapshot."""

    tree: Tree
    target: str
    logs_read: dict[str, Stamp | None]

    def places(self, *, outside: bool) -> PathResolver: ...

    @property
    def is_handled(self) -> Callable[[str, str], bool]: ...


class Entry(LazyMap):
    """`path` is absolute and tidy, and the snapshot has checked that the policy may name it."""

    root: Root | None = None

    def __init__(
        self, snapshot: Surroundings, path: str, outside: bool = False, private: bool = False, strict: bool = False
    ) -> None:
        self.snapshot = snapshot
        self.strict = strict
        self.private = private
        self._location = path
        self._places = snapshot.places(outside=outside)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.path!r})"

    @property
    def place(self) -> ResolvedPath:
        return self._places.at(self._location)

    @field
    def path(self) -> str:
        return self._spelling(self._location)

    @field
    def absolute_path(self) -> str:
        return self._location

    @field
    def name(self) -> str:
        return paths.split(self._location)[1]

    @field
    def parent(self) -> str:
        return self._spelling(paths.split(self._location)[0])

    @field
    def exists(self) -> bool:
        return self._known_place().state not in ("absent", "unknown")

    @field
    def is_file(self) -> bool:
        return self._permitted_place().state == "file"

    @field
    def is_folder(self) -> bool:
        return self._permitted_place().state == "folder"

    @field
    def is_link(self) -> bool:
        return self.place.is_link

    @field
    def is_mount(self) -> bool:
        return self.is_folder and self._facts.mount

    @field
    def size(self) -> int | None:
        return self._facts.size if self.exists else None

    @field
    def modified(self) -> float | None:
        return self._facts.modified if self.exists else None

    @field
    def newest(self) -> float | None:
        if self.is_link:
            return self._modified_in(*paths.split(self._location))
        if not self.is_folder:
            return self.modified
        below = select(["**"], self._location, self._places.listing, paths.join)
        try:
            times = [self._modified_in(*paths.split(path)) for path in below]
        except EvaluationError:
            return None
        return max(time for time in [self.modified, *times] if time is not None)

    @field
    def real_path(self) -> str:
        return self._permitted_place().real_path

    @field
    def identity(self) -> str | None:
        return None if self.place.state in ("absent", "unknown") else self._facts.identity

    @field
    def files(self) -> list[str]:
        listing = self._places.listing(self._location)
        return [name for name, kind in listing.items() if kind == "file" or self._child(name).state != "folder"]

    @field
    def folders(self) -> list[str]:
        listing = self._places.listing(self._location)
        return [name for name, kind in listing.items() if kind != "file" and self._child(name).may_be_folder]

    @field
    def error(self) -> str | None:
        return self._places.listing_error(self.place)

    def obstacle(self) -> str | None:
        """Why there is no file to open here; None if there is one, or if it is merely absent."""
        place = self.place
        return place.error or {"folder": IS_A_FOLDER, "other": NOT_A_FILE}.get(place.state)

    def open(self) -> BinaryIO:
        """The file as a stream, of which only a digest is recorded. Raises EvaluationError if there is none."""
        return self._ask_of_file(self.snapshot.tree.open)

    def stamp(self) -> Stamp:
        return self._ask_of_file(self.snapshot.tree.stamp)

    def unreadable(self, cause: str | None) -> EvaluationError:
        return EvaluationError(f"{self.path} cannot be read: {cause}")

    def refuse_unless_handled(self, fault: str, cause: str | None) -> None:
        """Raises UnreadError if there is a cause, unless the policy deals with this kind of fault itself."""
        if cause and not self.snapshot.is_handled(self._location, fault):
            raise UnreadError(f"{self.path} cannot be read: {cause}")

    def refuse_unless_absent(self, cause: str | None) -> None:
        """Refuses a file that cannot be opened, as above. A dangling link is refused, but a missing file is not."""
        if self.place.state != "absent" or cause != NOT_A_FOLDER:
            self.refuse_unless_handled("open", cause)

    def _spelling(self, location: str) -> str:
        root, target = self.root, self.snapshot.target
        if root and paths.contains(root.folder, location) and not paths.contains(target, location):
            return root.prefix + location.removeprefix(root.folder.rstrip("/"))
        return paths.relative_to(target, location)

    def _ask_of_file(self, question: Callable[[str], T]) -> T:
        if self.place.state != "file":
            raise self.unreadable(self.obstacle() or "it does not exist")
        try:
            return question(self.place.real_path)
        except OSError as error:
            raise self.unreadable(describe(error)) from None

    def _known_place(self) -> ResolvedPath:
        """A path in a folder that may not be searched is not taken for absent."""
        place = self.place
        if place.state == "unknown":
            self.refuse_unless_handled("open", place.error)
        return place

    def _permitted_place(self) -> ResolvedPath:
        place = self._known_place()
        if place.state == "refused":
            raise self.unreadable(place.error)
        return place

    def _child(self, name: str) -> ResolvedPath:
        return self._places.at(paths.join(self._location, name))

    @cached_property
    def _facts(self) -> Facts:
        try:
            return self.snapshot.tree.facts(self.real_path)
        except OSError as error:
            raise self.unreadable(describe(error)) from None

    def _modified_in(self, folder: str, name: str) -> float | None:
        """The time of a link is its own, not its destination's. An entry that has just been removed has none."""
        try:
            return self.snapshot.tree.facts(paths.join(self._places.at(folder).real_path, name)).modified
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self.unreadable(f"{name}: {describe(error)}") from None
