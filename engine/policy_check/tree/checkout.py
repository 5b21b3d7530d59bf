"""What git knows of a working copy: the repository that it is a copy of, and how it differs from a commit."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property

from policy_check.tree import paths
from policy_check.tree.git import GitError, run_git
from policy_check.tree.remote import is_local, without_credentials

_SETTINGS = r"^(filter\..+\..+|remote\..+\.url)$"
_ADDRESS = re.compile(r"(?:[\w+.-]+://)?(?:[^/@]*@)?(?P<host>\[.*?]|[^/:]*)(?::\d+(?=/))?[:/]*(?P<path>.*)", re.DOTALL)


class Checkout:
    """Paths are given from `root`. Raises GitError where git fails."""

    def __init__(self, root: str) -> None:
        self.root = root

    def repository(self) -> str:
        """A name that all clones share: the remote's `host/path`, or without a remote, the main work tree's folder."""
        urls = {name: value for name, value in self._settings.items() if name.startswith("remote.") and value}
        url = urls.get("remote.origin.url") or next(iter(urls.values()), None)
        if url is None:
            return self._main_work_tree()
        if is_local(url):
            return _without_suffix(paths.real(os.path.join(self.root, url.removeprefix("file://"))))
        address = _ADDRESS.fullmatch(without_credentials(url))
        assert address
        return _without_suffix(f"{address['host'].lower()}/{address['path']}")

    def has_changes(self, places: Sequence[str]) -> bool:
        """Whether anything in these files and folders is uncommitted. Untracked files count; ignored ones do not."""
        options = "--porcelain", "--untracked-files=normal", "--no-renames", "--ignore-submodules=dirty"
        return bool(self._compare("status", *options, "--", *places))

    def changed_since(self, commit: str) -> list[str]:
        """The tracked files that were added, removed or edited. One that was only touched may be among them."""
        return self._compare("diff-index", "--name-only", "-z", "--ignore-submodules=dirty", commit, "--")

    def renamed_since(self, commit: str) -> dict[str, str]:
        """The new path of each file by its old one, as far as the renames are committed or staged."""
        words = self._compare("diff-index", "--cached", "-M", "--diff-filter=R", "--name-status", "-z", commit, "--")
        return dict(zip(words[1::3], words[2::3], strict=True))

    def untracked(self) -> list[str]:
        return [path.rstrip("/") for path in self._compare("ls-files", "-z", "--others", "--exclude-standard")]

    def _compare(self, *arguments: str) -> list[str]:
        """Runs git with every filter switched off: comparing files would run them, and they may be a stranger's."""
        filters = {name.rpartition(".")[0] for name in self._settings if name.startswith("filter.")}
        if any("=" in name for name in filters):
            raise GitError("a filter in git's configuration cannot be switched off, as its name has `=`")
        off = [f"{name}.{setting}" for name in filters for setting in ("clean=", "process=", "required=false")]
        options = [word for setting in off for word in ("-c", setting)]
        return list(filter(None, (run_git(self.root, *options, "--literal-pathspecs", *arguments) or "").split("\0")))

    @cached_property
    def _settings(self) -> dict[str, str]:
        entries = (run_git(self.root, "config", "-z", "--get-regexp", _SETTINGS) or "").split("\0")[:-1]
        # Git fetches from the first of a remote's URLs.
        return {name: value for name, _, value in (entry.partition("\n") for entry in reversed(entries))}

    def _main_work_tree(self) -> str:
        if os.path.isdir(paths.join(self.root, ".git")):
            return self.root
        shared = (run_git(self.root, "rev-parse", "--git-common-dir") or "").rstrip("\n")
        return _without_suffix(paths.real(os.path.join(self.root, shared)))


def _without_suffix(name: str) -> str:
    return name.rstrip("/").removesuffix(".git").rstrip("/")
