"""A commit of a git repository as a Tree, read without a checkout."""

from __future__ import annotations

import errno
import io
import os
import posixpath
from collections.abc import Iterator, Mapping
from tempfile import SpooledTemporaryFile, TemporaryDirectory
from typing import BinaryIO, NamedTuple, cast

from policy_check.base import limits
from policy_check.tree import paths
from policy_check.tree.content import SPILL_BYTES
from policy_check.tree.disk import require_small
from policy_check.tree.failures import os_error
from policy_check.tree.git import GitError, ask, find_root, run_git
from policy_check.tree.git_objects import ObjectStore
from policy_check.tree.protocol import Facts, GitAnswer, Kind, Stamp, Tree

_SUBMODULE = b"160000"
_KINDS: dict[bytes, Kind] = {b"40000": "folder", _SUBMODULE: "folder", b"120000": "link"}


class GitObject(NamedTuple):
    store: ObjectStore
    mode: bytes
    id: str

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.mode, "file")


class RevisionTree:
    """Shows the repository at `root` as it is in a commit. Its `.git`, and all outside it, come from the tree below.

    Git keeps no file times, so a path has the time that it has below, or else the time of the run.
    A submodule that is not checked out is an empty folder. An object that the clone lacks raises GitError.
    """

    def __init__(self, root: str, commit: str, below: Tree) -> None:
        self.root = root
        self.commit = commit
        self.below = below
        self.host = below.host
        self._top = GitObject(ObjectStore(root), b"40000", f"{commit}^{{tree}}")
        self._folders: dict[str, dict[str, GitObject]] = {}

    def facts(self, path: str) -> Facts:
        real, found = self.find(path, follow=False)
        if found is None:
            return self.below.facts(real)
        size = 0 if found.kind == "folder" else found.store.size(found.id)
        return Facts(found.kind, size, self.modified(real), f"{self.commit}:{real}")

    def listing(self, folder: str) -> Mapping[str, Kind]:
        real, found = self.find(folder)
        if found is None:
            return self.below.listing(real)
        committed = {name: entry.kind for name, entry in self._entries(real, found).items()}
        return dict(sorted((self.uncommitted_entries(real) | committed).items()))

    def real_path(self, path: str) -> str:
        return self._resolve(path, follow=True)[0]

    def read(self, path: str) -> bytes:
        real, found = self._find_file(path)
        if found is None:
            return self.below.read(real)
        require_small(path, found.store.size(found.id))
        return found.store.read(found.id)

    def open(self, path: str) -> BinaryIO:
        real, found = self._find_file(path)
        if found is None:
            return self.below.open(real)
        file = cast(BinaryIO, SpooledTemporaryFile(SPILL_BYTES))  # noqa: SIM115 - the caller closes it
        found.store.copy(found.id, file)
        file.seek(0)
        return file

    def stamp(self, path: str) -> Stamp:
        real, found = self._find_file(path)
        return self.below.stamp(real) if found is None else Stamp(found.store.size(found.id), 0, 0, int(found.id, 16))

    def git(self, folder: str, question: str, argument: str | None) -> GitAnswer:
        if find_root(folder) != self.root or question == "worktrees":
            return self.below.git(folder, question, argument)
        if question != "ignored":
            return ask(folder, question, argument, self.commit)
        try:
            return GitAnswer(self._is_ignored(paths.locate(folder, argument or "")))
        except GitError as error:
            return GitAnswer(error=error.message)

    def variable(self, name: str) -> str | None:
        return self.below.variable(name)

    def modified(self, path: str) -> float:
        try:
            return self.below.facts(path).modified
        except OSError:
            return self.host.now

    def uncommitted_entries(self, folder: str) -> dict[str, Kind]:
        """The entries of a committed folder that are taken from the tree below."""
        return {".git": self.below.facts(paths.join(folder, ".git")).kind} if folder == self.root else {}

    def _is_ignored(self, path: str) -> bool:
        """Git reads .gitignore only from a work tree, so it is given one that holds only the commit's copies."""
        relative = paths.relative_to(self.root, path)
        with TemporaryDirectory(prefix="policy-check-") as work_tree:
            for folder in self._folders_along(relative):
                os.makedirs(os.path.join(work_tree, folder), exist_ok=True)
                if self.listing(paths.locate(self.root, folder)).get(".gitignore") == "file":
                    with io.FileIO(os.path.join(work_tree, folder, ".gitignore"), "w") as copy:
                        copy.write(self.read(paths.locate(self.root, f"{folder}/.gitignore")))
            places = f"--git-dir={paths.join(self.root, '.git')}", f"--work-tree={work_tree}"
            return run_git(work_tree, *places, "check-ignore", "--quiet", "--no-index", f"./{relative}") is not None

    def _folders_along(self, relative: str) -> Iterator[str]:
        folder = "."
        yield folder
        for name in relative.split("/"):
            if self.listing(paths.locate(self.root, folder)).get(name) != "folder":
                return
            folder = posixpath.join(folder, name)
            yield folder

    def _entries(self, folder: str, found: GitObject) -> dict[str, GitObject]:
        if found.kind != "folder":
            raise os_error(errno.ENOTDIR, folder)
        if folder not in self._folders:
            store, tree = found.store, found.id
            if found.mode == _SUBMODULE:
                if find_root(folder) != folder:
                    return {}
                store, tree = ObjectStore(folder), f"{found.id}^{{tree}}"
            self._folders[folder] = {name: GitObject(store, mode, key) for mode, name, key in store.entries(tree)}
        return self._folders[folder]

    def _find_file(self, path: str) -> tuple[str, GitObject | None]:
        real, found = self.find(path)
        if found and found.kind == "folder":
            raise os_error(errno.EISDIR, path)
        return real, found

    def find(self, path: str, *, follow: bool = True) -> tuple[str, GitObject | None]:
        """The real path and its object, which is None where the tree below has the answer."""
        real, found = self._resolve(path, follow=follow)
        if isinstance(found, OSError):
            raise found
        return real, found

    def _resolve(self, path: str, *, follow: bool) -> tuple[str, GitObject | OSError | None]:
        """The real path and what is there: an object, an error, or None where the tree below has the answer."""
        for _ in range(limits.MAX_LINK_HOPS):
            if not paths.contains(self.root, path):
                parent, name = paths.split(path)
                path = self.below.real_path(path) if follow else paths.join(self.below.real_path(parent), name)
                if not paths.contains(self.root, path):
                    return path, None
            reached, found, rest = self._descend(path)
            if not isinstance(found, GitObject) or found.kind != "link" or not (rest or follow):
                return path, found
            destination = os.fsdecode(found.store.read(found.id))
            path = paths.locate(paths.locate(paths.split(reached)[0], destination), rest)
        return path, os_error(errno.ELOOP, path)

    def _descend(self, path: str) -> tuple[str, GitObject | OSError | None, str]:
        """Walks as far as the first link. Returns the path so far, what is there, and the rest of the path."""
        reached, found, rest = self.root, self._top, path.removeprefix(self.root).lstrip("/")
        while rest and found.kind != "link":
            name, _, rest = rest.partition("/")
            if found.kind != "folder":
                return path, os_error(errno.ENOTDIR, path), ""
            entry = self._entries(reached, found).get(name)
            if entry is None:
                return path, None if name in self.uncommitted_entries(reached) else os_error(errno.ENOENT, path), ""
            reached, found = paths.join(reached, name), entry
        return reached, found, rest
