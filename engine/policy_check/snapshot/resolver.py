"""Finds out what is at a path and where it really is, asking the tree as little as possible."""

import errno
from collections.abc import Mapping
from typing import Literal, NamedTuple

from policy_check.base import limits
from policy_check.base.errors import EvaluationError, LimitError
from policy_check.snapshot.access import Access, describe_escape
from policy_check.tree import paths
from policy_check.tree.failures import NOT_A_FOLDER, describe, os_error
from policy_check.tree.protocol import Kind, Tree

State = Literal["file", "folder", "other", "absent", "unknown", "refused"]


class ResolvedPath(NamedTuple):
    """What a path leads to. It is `unknown` after an error, and `refused` beyond a link that may not be followed."""

    state: State
    real_path: str
    is_link: bool = False
    error: str | None = None

    @property
    def may_be_folder(self) -> bool:
        """Also true if the kind is unknown, so that listing it gives an error and not an empty list."""
        return self.state in ("folder", "unknown", "refused")


class PathResolver:
    """Resolves paths and remembers the answers. Given an `access`, it follows only the links that this permits.

    Inside the target, a path exists if its folder lists it: names are then case-sensitive on every file system.
    """

    def __init__(self, tree: Tree, target: str, access: Access | None) -> None:
        self._tree = tree
        self._target = target
        self._inside_target = paths.join(target, "")
        self._access = access
        self._starts = access.folders if access else {target}
        self._places: dict[str, ResolvedPath] = {}
        self._listings: dict[str, Mapping[str, Kind] | OSError] = {}

    def at(self, path: str) -> ResolvedPath:
        place = self._places.get(path)
        if place is None:
            place = self._places[path] = self._look(path)
        return place

    def listing(self, folder: str) -> Mapping[str, Kind]:
        """The names in a folder, or none if it is not one. Raises EvaluationError if it cannot be listed."""
        place = self.at(folder)
        if place.may_be_folder and (error := self.listing_error(place)):
            raise EvaluationError(f"{paths.relative_to(self._target, folder)} cannot be listed: {error}")
        return self.listing_or_nothing(folder)

    def listing_or_nothing(self, folder: str) -> Mapping[str, Kind]:
        place = self.at(folder)
        listing = self._list(place.real_path) if place.state == "folder" else {}
        return {} if isinstance(listing, OSError) else listing

    def listing_error(self, place: ResolvedPath) -> str | None:
        if place.state != "folder":
            return place.error
        listing = self._list(place.real_path)
        return describe(listing) if isinstance(listing, OSError) else None

    def _list(self, real_folder: str) -> Mapping[str, Kind] | OSError:
        if real_folder not in self._listings:
            try:
                self._listings[real_folder] = self._tree.listing(real_folder)
            except OSError as error:
                self._listings[real_folder] = error
        return self._listings[real_folder]

    def _look(self, path: str) -> ResolvedPath:
        if path.count("/") > limits.MAX_FOLDER_DEPTH:
            raise LimitError(f"{path[:200]}... is deeper than the limit of {limits.MAX_FOLDER_DEPTH} folders")
        folder, name = paths.split(path)
        if not name or path in self._starts:
            return self._examine(path, self._tree.real_path(path), None)
        parent = self.at(folder)
        real = paths.join(parent.real_path, name)
        if parent.state in ("file", "other"):
            return ResolvedPath("absent", real, error=NOT_A_FOLDER)
        if parent.state != "folder":
            return ResolvedPath(parent.state, real, error=parent.error)
        listing = self._list(parent.real_path) if path.startswith(self._inside_target) else None
        if listing is None or isinstance(listing, OSError):
            return self._examine(path, real, None)
        return self._examine(path, real, listing[name]) if name in listing else ResolvedPath("absent", real)

    def _examine(self, path: str, real: str, listed_as: Kind | None) -> ResolvedPath:
        try:
            kind = listed_as or self._tree.facts(real).kind
        except FileNotFoundError:
            return ResolvedPath("absent", real)
        except OSError as error:
            return ResolvedPath("unknown", real, error=describe(error))
        return self._follow(path, real) if kind == "link" else ResolvedPath(kind, real)

    def _follow(self, path: str, link: str) -> ResolvedPath:
        shown = paths.relative_to(self._target, path)
        real = self._tree.real_path(link)
        if self._access and not self._access.permits(real):
            return ResolvedPath("refused", link, True, describe_escape(shown))
        try:
            kind = self._tree.facts(real).kind
            if kind == "link":
                raise os_error(errno.ELOOP, link)
        except (FileNotFoundError, NotADirectoryError):
            return ResolvedPath("absent", real, True, f"the link {shown} leads nowhere")
        except OSError as error:
            if error.errno == errno.ELOOP:
                return ResolvedPath("absent", link, True, f"the link {shown} leads round in a loop")
            return ResolvedPath("unknown", real, True, describe(error))
        return ResolvedPath(kind, real, True)
