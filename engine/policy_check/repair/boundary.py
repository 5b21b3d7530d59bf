"""Where a repair may write."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

from policy_check.base.errors import AccessError
from policy_check.base.folders import cache_folder, state_folder
from policy_check.repair.differences import ancestors, kind_at
from policy_check.snapshot.access import Access, describe_escape
from policy_check.tree import paths
from policy_check.tree.protocol import Tree

# Windows also finds the folder by its short name, and ignores trailing dots, spaces and a stream's name.
GIT_FOLDER = re.compile(r"(\.git|git~1)[. ]*(:.*)?", re.IGNORECASE | re.DOTALL)
GIT_POINTER = b"gitdir: "


class Boundary:
    """Turns a step's path into a real one, or refuses it. Git's files and our own are always refused."""

    def __init__(self, tree: Tree, target: str, allowed: Sequence[str] = ()) -> None:
        self._tree = tree
        self._target = target
        self._access = Access(tree, target, allowed)

    def content(self, path: str, outside: bool) -> str:
        """The real path of a file whose content is to change. A link at the end of the path is followed."""
        location = self.locate(path, outside)
        return self._admit(location, self._tree.real_path(location), outside)

    def name(self, path: str, outside: bool) -> str:
        """The real path of an entry that is to be made. A link at the end of the path is not followed."""
        location = self.locate(path, outside)
        folder, name = paths.split(location)
        return self._admit(location, paths.join(self._tree.real_path(folder), name), outside)

    def whole(self, path: str, outside: bool) -> str:
        """The real path of an entry that is to be moved or removed, with everything in it."""
        real = self.name(path, outside)
        for protected in (self._tree.real_path(self._target), *self._own_folders(), *self._git_folders(real)):
            if paths.contains(real, protected):
                raise AccessError(f"{self._shown(real)} is or holds {protected}, which no repair may take away")
        for inner in self._walk(real):
            if _is_git_name(paths.split(inner)[1]):
                raise AccessError(f"{self._shown(real)} holds {self._shown(inner)}, and no repair writes under .git")
        return real

    def locate(self, path: str, outside: bool) -> str:
        """The absolute path, with its links unresolved."""
        if not path or "\0" in path:
            raise AccessError(f"{path!r} is not a path")
        location = paths.locate(self._target, path)
        if not outside:
            self._access.require(location)
        return location

    def _admit(self, location: str, real: str, outside: bool) -> str:
        shown = self._shown(location)
        if not outside and not self._access.permits(real):
            raise AccessError(describe_escape(shown if real == location else f"on the way to {shown}"))
        named_git = any(map(_is_git_name, f"{location}/{real}".split("/")))
        if named_git or any(_holds(folder, real) for folder in self._git_folders(real)):
            raise AccessError(f"{shown} belongs to git, and no repair writes under .git")
        if any(_holds(folder, real) for folder in self._own_folders()):
            raise AccessError(f"{shown} is one of policy-check's own files, which no repair may change")
        return real

    def _git_folders(self, real: str) -> Iterator[str]:
        """A `.git` may be a link to a folder of another name, or a file that points to one."""
        for folder in {self._target, *ancestors(real)}:
            marker = self._tree.real_path(paths.join(folder, ".git"))
            yield marker
            if kind_at(self._tree, marker) == "file":
                with self._tree.open(marker) as file:
                    line = file.readline(4096).rstrip()
                if line.startswith(GIT_POINTER):
                    pointed = line.removeprefix(GIT_POINTER).decode(errors="surrogateescape")
                    yield self._tree.real_path(paths.locate(folder, pointed))

    def _own_folders(self) -> list[str]:
        return [self._tree.real_path(paths.from_native(folder)) for folder in (state_folder(), cache_folder())]

    def _walk(self, path: str) -> Iterator[str]:
        waiting = [path]
        while waiting:
            yield (path := waiting.pop())
            if kind_at(self._tree, path) == "folder":
                waiting += (paths.join(path, name) for name in self._tree.listing(path))

    def _shown(self, path: str) -> str:
        return paths.relative_to(self._target, path)


def _is_git_name(name: str) -> bool:
    """macOS ignores invisible characters in a name."""
    visible = "".join(character for character in name if unicodedata.category(character) != "Cf")
    return GIT_FOLDER.fullmatch(visible) is not None


def _holds(folder: str, path: str) -> bool:
    """Compares without regard to case, as some file systems do."""
    return paths.contains(folder.casefold(), path.casefold())
