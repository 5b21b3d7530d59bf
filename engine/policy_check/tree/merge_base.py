"""A working copy as it was before a change: its merge base with another branch, and what the change renamed."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from policy_check.base.errors import LimitError, UsageError
from policy_check.tree import paths
from policy_check.tree.checkout import Checkout
from policy_check.tree.git import find_commit, find_root, run_git
from policy_check.tree.protocol import Kind, Tree, kind_at
from policy_check.tree.revision import GitObject, RevisionTree

_FETCH_HISTORY = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"


def merge_base_tree(folder: str, reference: str, working_copy: Tree) -> MergeBaseTree:
    """A branch that exists only on the remote `origin`, as is usual in CI, can be named without it."""
    root = find_root(folder)
    if root is None:
        raise UsageError(f"--base needs a git repository, and {folder} is in none")
    other = find_commit(root, reference) or (reference and find_commit(root, f"origin/{reference}"))
    commit = other and find_commit(root, "HEAD") and run_git(root, "merge-base", other, "HEAD")
    if commit:
        return MergeBaseTree(root, commit.strip(), working_copy)
    is_shallow = run_git(root, "rev-parse", "--is-shallow-repository") == "true\n"
    if other and is_shallow:
        raise UsageError(f"--base: this clone is too shallow to hold the merge base with {reference}", _FETCH_HISTORY)
    if other:
        raise UsageError(f"--base: HEAD has no commit in common with {reference}")
    branch = reference.removeprefix("origin/")
    fetch = f"git fetch{' --unshallow' * is_shallow} origin {branch}:refs/remotes/origin/{branch}"
    hint = f"if it is a branch, run `{fetch}`" + ", or give actions/checkout `fetch-depth: 0`" * is_shallow
    raise UsageError(f"--base: this {'shallow ' * is_shallow}clone has no commit `{reference}`", hint)


class MergeBaseTree(RevisionTree):
    """Takes from the commit only what the change touched, so that nothing else can differ from the working copy.

    Ignored files, empty folders, file times, and what git converts on checkout are therefore the same in both.
    An untracked file that is not ignored is a part of the change.
    """

    def __init__(self, root: str, commit: str, below: Tree) -> None:
        super().__init__(root, commit, below)
        checkout = Checkout(root)
        self.untracked = {paths.join(root, path) for path in checkout.untracked()}
        self._changed = self.untracked | {paths.join(root, path) for path in checkout.changed_since(commit)}
        self._holding_changes = {folder for path in self._changed for folder in self._parents(path)}
        self.renames: dict[str, str] = {}
        """The new path of each renamed file or folder, by its old one."""
        files = {paths.join(root, old): paths.join(root, new) for old, new in checkout.renamed_since(commit).items()}
        files = dict(self._unstaged_renames(self._changed - files.keys())) | files
        self.renames = self._renamed_folders(files) | files

    def former_path(self, path: str) -> str:
        return paths.moved(path, {new: old for old, new in self.renames.items()})

    def modified(self, path: str) -> float:
        """What the change removed is given the earliest time, so that removing it makes nothing look older."""
        try:
            return self.below.facts(paths.moved(path, self.renames)).modified
        except OSError:
            return 0

    def uncommitted_entries(self, folder: str) -> dict[str, Kind]:
        try:
            listing = self.below.listing(folder)
        except OSError:
            return {}
        return {name: kind for name, kind in listing.items() if not self._is_touched(paths.join(folder, name))}

    def find(self, path: str, *, follow: bool = True) -> tuple[str, GitObject | None]:
        real, found = super().find(path, follow=follow)
        is_same = found and found.kind == "file" and not self._is_touched(real) and kind_at(self.below, real) == "file"
        return real, None if is_same else found

    def _is_touched(self, path: str) -> bool:
        """A changed submodule is listed by its folder alone."""
        return path in self._holding_changes or not self._changed.isdisjoint([path, *self._parents(path)])

    def _parents(self, path: str) -> Iterator[str]:
        while len(path := paths.split(path)[0]) > len(self.root):
            yield path

    def _unstaged_renames(self, changed: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Pairs each missing file with an untracked one of the same name and content, as git would once it is added."""
        if not self.untracked:
            return
        missing = dict(_by_content(self, [path for path in changed if kind_at(self.below, path) is None]))
        names = {name for name, _ in missing}
        for key, path in _by_content(self.below, [path for path in self.untracked if paths.split(path)[1] in names]):
            if key in missing:
                yield missing.pop(key), path

    def _renamed_folders(self, files: Mapping[str, str]) -> dict[str, str]:
        """Git knows only of files. A folder that is gone was renamed to the new one that took most of its files."""
        votes = Counter(
            pair for old, new in files.items() for pair in zip(self._parents(old), self._parents(new), strict=False)
        )
        folders: dict[str, str] = {}
        for (old, new), _ in votes.most_common():
            if kind_at(self.below, old) is None and kind_at(self, new) is None:
                folders.setdefault(old, new)
        return folders


def _by_content(tree: Tree, files: Iterable[str]) -> Iterator[tuple[tuple[str, bytes], str]]:
    for path in sorted(files):
        with suppress(OSError, LimitError):
            yield (paths.split(path)[1], hashlib.sha256(tree.read(path).replace(b"\r\n", b"\n")).digest()), path
