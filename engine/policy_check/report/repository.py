"""CI services name files from the root of the repository, which may lie above the target."""

from __future__ import annotations

import os
from pathlib import Path

from policy_check.report.model import Finding


class Repository:
    """The one that holds the target. Without one, the current folder stands in if the target is in it."""

    def __init__(self, target: str) -> None:
        self._target = Path(target)
        folders = [self._target, *self._target.parents]
        checkouts = (folder for folder in folders if os.path.lexists(folder / ".git"))
        current = Path(os.path.realpath(os.curdir))
        self.root = next(checkouts, current if current in folders else self._target)

    def path_of(self, finding: Finding) -> Path:
        """From the root, or absolute if it is outside. A finding without a path is about the target."""
        path = self._target / (finding.path or "")
        return path.relative_to(self.root) if path.is_relative_to(self.root) else path
