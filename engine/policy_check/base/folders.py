"""Where policy-check keeps its own files: never in the checked tree, which could plant code there."""

import os
import sys

APPLICATION = "policy-check"
PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__))
NO_HOME = os.path.join(os.devnull, "HOME-is-not-set")
"""For a user without a home folder, as in a container. Nothing can be found or made in it."""


def home_folder() -> str:
    home = os.path.expanduser("~")
    return NO_HOME if home == "~" else home


def data_folder(name: str) -> str:
    """The bundled `policies` or `schemas`: inside the package, or beside the source in an editable install."""
    installed = os.path.join(PACKAGE_FOLDER, "data", name)
    return installed if os.path.isdir(installed) else os.path.normpath(os.path.join(PACKAGE_FOLDER, "..", "..", name))


def cache_folder() -> str:
    """Compiled policies and remembered results. Safe to delete."""
    return _folder("cache", ".cache")


def state_folder() -> str:
    """The ledger and the backup store."""
    return _folder("state", ".local/state")


def make_private(folder: str | os.PathLike[str]) -> None:
    """Create a folder that only its owner can enter."""
    os.makedirs(folder, mode=0o700, exist_ok=True)


def _folder(kind: str, xdg_default: str) -> str:
    if home := os.environ.get("POLICY_CHECK_HOME"):
        return os.path.join(home if os.path.isabs(home) else os.path.realpath(home), kind)
    if sys.platform == "linux":
        # What platformdirs would say, but importing it takes a twentieth of a check.
        chosen = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
        folder = os.path.join(chosen if os.path.isabs(chosen) else f"{home_folder()}/{xdg_default}", APPLICATION)
    else:
        import platformdirs

        try:
            folder = getattr(platformdirs, f"user_{kind}_dir")(APPLICATION, appauthor=False)
        except RuntimeError:
            return NO_HOME
    return folder if os.path.isabs(folder) else NO_HOME
