"""Where a target's backups are, and whether a repair of it is unfinished. Every check asks, so this stays light."""

from __future__ import annotations

import hashlib
import os

from policy_check.base.folders import state_folder

JOURNAL = "journal.json"


def store_folder() -> str:
    return os.path.join(state_folder(), "backups")


def history_folder(target: str) -> str:
    """`target` is absolute, with its links resolved."""
    return os.path.join(store_folder(), hashlib.sha256(os.fsencode(os.path.normcase(target))).hexdigest()[:32])


def pending_notice(target: str) -> str | None:
    if not os.path.exists(os.path.join(history_folder(target), JOURNAL)):
        return None
    return (
        "a repair of this folder was interrupted, or is still running; "
        "`policy-check undo` takes it back, and --repair starts it again"
    )
