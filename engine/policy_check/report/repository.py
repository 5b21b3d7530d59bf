"""CI services name files from the root of the repository, which may lie above the target."""

from __future__ import annotations

import os
from pathlib import Path

from policy_check.report.model import Finding


class Repository:
    """The repository that holds the target. If there is none, the root is the current folder or else the target."""

    def __init__(self, target: str) -> None:
        self._target = Path(target)
        folders = [self._target, *self._target.parents]
        checkouts = (folder for folder in folders if os.path.lexists(folder / ".git"))
        current = Path(os.path.realpath(os.curdir))
        self.root = next(checkouts, current if current in folders else self._target)

    def path_of(self, finding: Finding) -> Path:
        """Returns the path from the root, or an absolute one if it is outside. No path means the target."""
        path = self._target / (finding.path or "")
        return path.relative_to(self.root) if path.is_relative_to(self.root) else path
