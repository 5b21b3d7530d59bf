"""Where policy-check keeps its own files: never in the checked tree, which could plant code there."""

from __future__ import annotations

import os
from pathlib import Path

APPLICATION = "policy-check"


def cache_folder() -> Path:
    """Compiled policies and remembered results. Safe to delete."""
    if home := os.environ.get("POLICY_CHECK_HOME"):
        return Path(home, "cache").absolute()
    from platformdirs import user_cache_path

    return user_cache_path(APPLICATION, appauthor=False)


def state_folder() -> Path:
    """The ledger and the backup store."""
    if home := os.environ.get("POLICY_CHECK_HOME"):
        return Path(home, "state").absolute()
    from platformdirs import user_state_path

    return user_state_path(APPLICATION, appauthor=False)


def make_private(folder: Path) -> Path:
    """Create a folder that only its owner can enter."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
