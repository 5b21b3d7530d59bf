"""Works out how to take changes back, however many of them were made, without destroying a later edit."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from policy_check.repair.commit.changes import Change, PathState, is_folder, same_content, state_on_disk
from policy_check.repair.differences import ancestors

StateReader = Callable[[str], PathState | None]


class Reversal(NamedTuple):
    changes: list[Change]
    edited: list[str]
    """Paths that somebody has changed since. The changes leave them alone."""


def reverse(changes: Sequence[Change], state_of: StateReader = state_on_disk) -> Reversal:
    ours = {change.path for change in changes}
    back: dict[str, Change] = {}
    edited: set[str] = set()
    for change in changes:
        now = state_of(change.path)
        if _is_as_before(change, now):
            if is_folder(now):  # A partial discard has changed its time.
                back[change.path] = Change(change.path, now, change.before)
        elif same_content(now, change.after) or (now is None and change.swaps_folder):
            back[change.path] = Change(change.path, now, _with_later_permissions(change, now))
            edited.update(path for path in _children(change.path, now) if path not in ours and state_of(path))
        else:
            edited.add(change.path)
    for parent in _lost_parents(back.values(), ours, state_of):
        if parent.before is None:
            back[parent.path] = parent
        else:
            edited.add(parent.path)
    return Reversal([change for change in back.values() if not _disturbs(change, edited)], sorted(edited))


class Rehearsal:
    """Tries taking back one unit after another, without touching the disk."""

    def __init__(self) -> None:
        self.changes: list[Change] = []
        self._pretended: dict[str, PathState | None] = {}

    def reverse(self, changes: Sequence[Change]) -> Reversal:
        return reverse(changes, lambda path: self._pretended[path] if path in self._pretended else state_on_disk(path))

    def pretend(self, reversal: Reversal) -> None:
        self._pretended.update((change.path, change.after) for change in reversal.changes)
        self.changes += reversal.changes


def _is_as_before(change: Change, now: PathState | None) -> bool:
    if now is None or change.before is None or not same_content(change.before, change.after):
        return same_content(now, change.before)
    # The repair put another file with the same content here.
    return same_content(now, change.before) and now.attributes == change.before.attributes


def _with_later_permissions(change: Change, now: PathState | None) -> PathState | None:
    """The old content of an edited file comes back, but a `chmod` or `chown` since the repair stays."""
    _, before, after = change
    if before is None or after is None or now is None:
        return before
    was_edited = after.attributes == before.attributes._replace(modified_ns=None)
    later = now.attributes._replace(modified_ns=before.attributes.modified_ns)
    return before._replace(attributes=later) if was_edited else before


def _children(path: str, entry: PathState | None) -> list[str]:
    return [f"{path}/{name}" for name in os.listdir(path)] if is_folder(entry) and os.path.isdir(path) else []


def _lost_parents(changes: Iterable[Change], ours: set[str], state_of: StateReader) -> list[Change]:
    """The folders to make again before `changes` can be made. Git, for one, removes a folder once it is empty."""
    parents = {parent for change in changes if change.after is not None for parent in ancestors(change.path)}
    candidates = (Change(parent, state_of(parent), PathState("folder")) for parent in parents - ours)
    return [change for change in candidates if not is_folder(change.before)]


def _disturbs(change: Change, edited: set[str]) -> bool:
    holds_an_edit = is_folder(change.before) and any(path.startswith(f"{change.path}/") for path in edited)
    is_inside_an_edit = any(change.path.startswith(f"{path}/") for path in edited)
    return holds_an_edit or is_inside_an_edit
