"""Carries out changes on the disk, in an order that leaves each file wholly old or wholly new at every moment."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from policy_check.repair.commit import durable
from policy_check.repair.commit.changes import Change, PathState, is_behind_link, is_folder, stamp_of, status_of
from policy_check.repair.errors import ChangedError, RepairError, failing_as

OpenContent = Callable[[str, str], BinaryIO]
"""Gives the bytes for a path, which must have the given SHA-256."""


class DiskWriter:
    """Each change's `before` must be fresh from the disk: it is tested again just before the path is touched."""

    def __init__(self, temporary_name: str, open_content: OpenContent) -> None:
        self._temporary_name = temporary_name
        self._open_content = open_content

    def apply(self, changes: Sequence[Change]) -> None:
        """New entries come before old ones go, so that a moved file is never in neither place."""
        in_the_way, arriving, leaving = _phases(changes)
        for change in in_the_way:
            _remove(change)
        # By the whole entry, not its stamp alone: a new file may have been given a removed one's identity.
        movable = {change.before: change for change in leaving if change.before and not is_folder(change.before)}
        moved = set()
        for change in arriving:
            assert change.after is not None
            origin = movable.pop(change.after, None)
            with failing_as(f"cannot write {change.path}"):
                if origin is not None:
                    _move(origin, change)
                    moved.add(origin.path)
                else:
                    self._put(change, change.after)
        for change in leaving:
            if change.path not in moved:
                _remove(change)
        _finish_folders(changes)

    def _put(self, change: Change, entry: PathState) -> None:
        path = Path(change.path)
        if entry.kind == "folder":
            if change.before is None:
                _require_unchanged(change)
                os.mkdir(path, 0o777 if entry.attributes.mode is None else 0o700)
            return
        _require_unchanged(change)
        with durable.replacing(path, self._temporary_name) as temporary:
            self._make(temporary, change.path, entry)
            _require_unchanged(change)

    def _make(self, temporary: Path, path: str, entry: PathState) -> None:
        if entry.kind == "link":
            os.symlink(entry.content, temporary)
            durable.set_attributes(temporary, entry.attributes)
            return
        with self._open_content(path, entry.content) as source:
            if durable.write_new(temporary, source, entry.attributes) != entry.content:
                raise RepairError(f"cannot write {path}: its content does not match its SHA-256")


def _phases(changes: Sequence[Change]) -> tuple[list[Change], list[Change], list[Change]]:
    """What must go first, what arrives (parents first), and what goes last (parents last)."""
    swapped = tuple(f"{change.path}/" for change in changes if change.swaps_folder)
    in_the_way, arriving, leaving = [], [], []
    for change in sorted(changes, key=lambda change: change.path):
        if change.before is not None and f"{change.path}/".startswith(swapped):
            in_the_way.append(change)
            change = change._replace(before=None)
        if change.after is not None:
            arriving.append(change)
        elif change.before is not None:
            leaving.append(change)
    return in_the_way[::-1], arriving, leaving[::-1]


def _require_unchanged(change: Change) -> None:
    status = status_of(change.path)
    expected = change.before.stamp if change.before else None
    if (stamp_of(status) if status else None) != expected or is_behind_link(change.path):
        raise ChangedError(change.path)


def _move(origin: Change, destination: Change) -> None:
    _require_unchanged(origin)
    _require_unchanged(destination)
    os.replace(origin.path, destination.path)


def _remove(change: Change) -> None:
    with failing_as(f"cannot remove {change.path}"):
        _require_unchanged(change)
        if not is_folder(change.before):
            os.unlink(change.path)
        elif os.listdir(change.path):
            raise ChangedError(change.path)
        else:
            os.rmdir(change.path)


def _finish_folders(changes: Sequence[Change]) -> None:
    """A folder gets its mode and time last: filling it needs the one and changes the other."""
    for change in sorted(changes, key=lambda change: change.path, reverse=True):
        if change.after is not None and change.after.kind == "folder":
            with failing_as(f"cannot write {change.path}"):
                durable.set_attributes(Path(change.path), change.after.attributes)
    for folder in {Path(change.path).parent for change in changes}:
        if folder.is_dir():
            with failing_as(f"cannot write {folder}"):
                durable.sync_folder(folder)
