"""Where policy-check keeps its own files: never in the checked tree, which could plant code there."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

APPLICATION = "policy-check"
NO_HOME = Path(os.devnull, "HOME-is-not-set")
"""For a user without a home folder, as in a container. Nothing can be found or made in it."""


def home_folder() -> Path:
    home = os.path.expanduser("~")
    return NO_HOME if home == "~" else Path(home)


def cache_folder() -> Path:
    """Compiled policies and remembered results. Safe to delete."""
    if home := os.environ.get("POLICY_CHECK_HOME"):
        return Path(home, "cache").absolute()
    from platformdirs import user_cache_path

    return _usual(user_cache_path)


def state_folder() -> Path:
    """The ledger and the backup store."""
    if home := os.environ.get("POLICY_CHECK_HOME"):
        return Path(home, "state").absolute()
    from platformdirs import user_state_path

    return _usual(user_state_path)


def make_private(folder: Path) -> Path:
    """Create a folder that only its owner can enter."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _usual(find: Callable[..., Path]) -> Path:
    """Without a home folder, platformdirs either raises or, in older releases, gives a path in the current folder."""
    try:
        folder = find(APPLICATION, appauthor=False)
    except RuntimeError:
        return NO_HOME
    return folder if folder.is_absolute() else NO_HOME
