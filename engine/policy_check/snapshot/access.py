"""Decides what a policy may reach, for reads and for repairs alike."""

from __future__ import annotations

from collections.abc import Sequence

from policy_check.base.errors import AccessError
from policy_check.tree import paths
from policy_check.tree.protocol import Tree


class Access:
    """The target and the folders that the user has allowed."""

    def __init__(self, tree: Tree, target: str, allowed: Sequence[str] = ()) -> None:
        named = [target, *allowed]
        self.folders = {*named, *map(tree.real_path, named)}

    def permits(self, path: str) -> bool:
        """Judges the path as it is spelt. To judge where a path leads, pass its real path."""
        return any(paths.contains(folder, path) for folder in self.folders)

    def require(self, path: str) -> None:
        if not self.permits(path):
            raise AccessError(f"{path} is outside the target; grant access to it with --allow-path")


def describe_escape(link: str) -> str:
    """Why nothing is read or written through this link."""
    return f"the link {link} leads outside the target; grant access to its destination with --allow-path"
