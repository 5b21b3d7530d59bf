"""A tree that can be changed without changing the tree below it: examples, dry runs and repairs."""

from __future__ import annotations

import errno
from collections.abc import Mapping
from typing import BinaryIO, Literal, NamedTuple, cast

from policy_check.base import limits
from policy_check.tree import paths
from policy_check.tree.content import Content, ContentWriter
from policy_check.tree.disk import read_whole
from policy_check.tree.failures import os_error
from policy_check.tree.protocol import Facts, GitAnswer, Host, Kind, Stamp, Tree


class Mutation(NamedTuple):
    """One step that makes the base like the overlay. The links in `path` and `source` are resolved."""

    action: Literal["write", "mkdir", "remove", "move"]
    path: str
    content: Content | None = None
    """What was written."""
    source: str | None = None
    """What was moved to `path`."""


class _Node:
    """A file, folder or link. `origin` is its path in the base, even after a move; a new one has none."""

    def __init__(self, kind: Kind, origin: str | None = None, *, content: Content | None = None, link: str = ""):
        self.kind = kind
        self.origin = origin
        self.content = content
        self.link = link
        self.modified: float | None = None
        self.changed: dict[str, _Node | None] = {}  # None hides the base's entry
        self.visited: dict[str, _Node] = {}  # the base's subfolders, which may have changes in them


class Overlay:
    """Each change raises OSError where a disk would, except that missing parent folders are made.

    `changes` lists what was done, in order. It leaves out `link` and `touch`, which only set up examples.
    """

    def __init__(self, base: Tree) -> None:
        self.base = base
        self.changes: list[Mutation] = []
        self.models: dict[str, str] = {}
        """For each copy, and each folder made for one: the entry whose mode and owner it should get."""
        self._roots: dict[str, _Node] = {}
        self._replaceable: dict[str, Mutation] = {}  # writes that no later change depends on

    @property
    def host(self) -> Host:
        return self.base.host

    def facts(self, path: str) -> Facts:
        real, node = self._find(path, follow=False)
        if node.origin is None:
            facts = Facts(node.kind, node.content.size if node.content else 0, self.host.now, f"new:{real}")
        else:
            facts = self.base.facts(node.origin)
        return facts if node.modified is None else facts._replace(modified=node.modified)

    def listing(self, folder: str) -> Mapping[str, Kind]:
        _, node = self._find(folder)
        if node.kind != "folder":
            raise os_error(errno.ENOTDIR, folder)
        below = {} if node.origin is None else self.base.listing(node.origin)
        kept = {name: kind for name, kind in below.items() if name not in node.changed}
        return dict(sorted((kept | {name: child.kind for name, child in node.changed.items() if child}).items()))

    def real_path(self, path: str) -> str:
        return self._resolve(path, follow=True)[0]

    def read(self, path: str) -> bytes:
        _, node = self._find(path)
        if node.origin is not None:
            return self.base.read(node.origin)
        with self.open(path) as file:
            return read_whole(file, path)

    def open(self, path: str) -> BinaryIO:
        _, node = self._find(path)
        if node.origin is not None:
            return self.base.open(node.origin)
        if node.content is None:
            raise os_error(errno.EISDIR, path)
        return node.content.open()

    def stamp(self, path: str) -> Stamp:
        _, node = self._find(path)
        if node.origin is not None:
            return self.base.stamp(node.origin)
        if node.content is None:
            raise os_error(errno.EISDIR, path)
        return Stamp(node.content.size, 0, 0, node.content.serial)

    def git(self, folder: str, question: str, argument: str | None) -> GitAnswer:
        return self.base.git(folder, question, argument)

    def variable(self, name: str) -> str | None:
        return self.base.variable(name)

    def write(self, path: str, content: bytes) -> None:
        with self.writer(path) as file:
            file.write(content)

    def writer(self, path: str) -> BinaryIO:
        """The file is replaced when the writer is closed; until then its old content can be read."""
        return cast(BinaryIO, ContentWriter(lambda content: self._store(path, content)))

    def copy(self, source: str, destination: str) -> None:
        """Copies a file, and never replaces anything."""
        original, new = self._find(source)[0], self._require_vacant(destination)
        self.models[new] = original
        if isinstance(self._resolve(paths.split(new)[0], follow=True)[1], OSError):
            self.models[paths.split(new)[0]] = paths.split(original)[0]
        with self.open(original) as content, self.writer(new) as file:
            while piece := content.read(limits.MEBIBYTE):
                file.write(piece)

    def mkdir(self, path: str) -> None:
        """Does nothing if the folder is there."""
        real, found = self._resolve(path, follow=True)
        if isinstance(found, _Node) and found.kind == "folder":
            return
        self._attach(self._require_vacant(path), _Node("folder"))
        self.changes.append(Mutation("mkdir", real))

    def remove(self, path: str) -> None:
        """Removes a file, a link, or a folder with all that is in it."""
        real, _ = self._find(path, follow=False)
        self._attach(real, None)
        self.changes.append(Mutation("remove", real))
        self._replaceable.clear()

    def move(self, source: str, destination: str) -> None:
        """Raises OSError if the destination exists."""
        old, node = self._find(source, follow=False)
        new = self._require_vacant(destination)
        if paths.contains(old, new):
            raise os_error(errno.EINVAL, destination)
        self._attach(new, node)
        self._attach(old, None)
        self.changes.append(Mutation("move", new, source=old))
        self._replaceable.clear()

    def link(self, path: str, destination: str) -> None:
        """A relative destination is seen from the link's folder."""
        self._attach(self._require_vacant(path), _Node("link", link=destination))

    def touch(self, path: str, modified: float) -> None:
        real, node = self._find(path, follow=False)
        node.modified = modified
        self._attach(real, node)

    def _store(self, path: str, content: Content) -> None:
        real, found = self._resolve(path, follow=True)
        if isinstance(found, OSError) and found.errno != errno.ENOENT:
            raise found
        if isinstance(found, _Node) and found.kind != "file":
            raise os_error(errno.EISDIR if found.kind == "folder" else errno.EEXIST, path)
        self._attach(real, _Node("file", content=content))
        if real in self._replaceable:
            self.changes.remove(self._replaceable[real])
        self._replaceable[real] = Mutation("write", real, content)
        self.changes.append(self._replaceable[real])

    def _require_vacant(self, path: str) -> str:
        real, found = self._resolve(path, follow=False)
        if isinstance(found, _Node):
            raise os_error(errno.EEXIST, path)
        if found.errno != errno.ENOENT:
            raise found
        return real

    def _attach(self, real: str, node: _Node | None) -> None:
        parent, name = paths.split(real)
        self.mkdir(parent)
        self._find(parent)[1].changed[name] = node

    def _find(self, path: str, *, follow: bool = True) -> tuple[str, _Node]:
        real, found = self._resolve(path, follow=follow)
        if isinstance(found, OSError):
            raise found
        return real, found

    def _resolve(self, path: str, *, follow: bool) -> tuple[str, _Node | OSError]:
        """The real path, and what is there or why nothing is. `follow` applies to a link at the very end."""
        for _ in range(limits.MAX_LINK_HOPS):
            reached, found, rest = self._descend(path)
            if isinstance(found, OSError) or found.kind != "link" or not (rest or follow):
                return paths.join(reached, rest) if rest else reached, found
            destination = found.link if found.origin is None else self.base.real_path(found.origin)
            path = paths.locate(paths.locate(paths.split(reached)[0], destination), rest)
        return path, os_error(errno.ELOOP, path)

    def _descend(self, path: str) -> tuple[str, _Node | OSError, str]:
        """Walks as far as the first link or error. Returns the path so far, what is there, and the rest."""
        reached, rest = paths.split_root(path)
        node = self._roots.get(reached) or self._roots.setdefault(reached, _Node("folder", reached))
        while rest and node.kind != "link":
            name, _, rest = rest.partition("/")
            reached = paths.join(reached, name)
            try:
                node = self._child(node, name, path)
            except OSError as error:
                return reached, error, rest
        return reached, node, rest

    def _child(self, folder: _Node, name: str, path: str) -> _Node:
        if folder.kind != "folder":
            raise os_error(errno.ENOTDIR, path)
        if known := folder.changed.get(name, folder.visited.get(name)):
            return known
        if name in folder.changed or folder.origin is None:
            raise os_error(errno.ENOENT, path)
        origin = paths.join(folder.origin, name)
        child = _Node(self.base.facts(origin).kind, origin)
        if child.kind == "folder":
            folder.visited[name] = child
        return child
