"""Remembers what a repair read from the disk, so that it is never applied to files that have changed since."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from typing import BinaryIO

from policy_check.repair.commit.changes import Attributes, Change, PathState, state_on_disk, status_of
from policy_check.repair.differences import Difference
from policy_check.repair.errors import ChangedError, RepairError, failing_as
from policy_check.tree import paths
from policy_check.tree.disk import DiskTree
from policy_check.tree.protocol import Facts, Host, Kind


class ReadSet(DiskTree):
    """Keeps the first reading of each path, since the plan may rest on it even if it read the path again."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._statuses: dict[str, tuple[int, ...] | None] = {}
        self._digests: dict[str, str] = {}
        self._listings: dict[str, Mapping[str, Kind]] = {}
        self._hidden: dict[str, set[str]] = {}

    def hide(self, path: str) -> None:
        """Leave a lock file of our own out of its folder's listing, where a rule might object to it."""
        folder, name = paths.split(path)
        self._hidden.setdefault(folder, set()).add(name)

    def facts(self, path: str) -> Facts:
        self._remember(path)
        return super().facts(path)

    def listing(self, folder: str) -> Mapping[str, Kind]:
        self._remember(folder)
        listing = super().listing(folder)
        if hidden := self._hidden.get(folder):
            listing = {name: kind for name, kind in listing.items() if name not in hidden}
        self._listings.setdefault(folder, listing)
        return listing

    def read(self, path: str) -> bytes:
        self._remember(path)
        content = super().read(path)
        if path not in self._digests:
            self._digests[path] = hashlib.sha256(content).hexdigest()
        return content

    def open(self, path: str) -> BinaryIO:
        self._remember(path)
        return super().open(path)

    def changes(self, differences: Sequence[Difference]) -> list[Change]:
        """What to do to the disk. Raises if any of the paths is no longer as the plan saw it."""
        found = {difference.path: self._confirm(difference) for difference in differences}
        return [
            Change(each.path, found[each.path], _outcome(each, found.get(each.origin or ""))) for each in differences
        ]

    def _remember(self, path: str) -> None:
        if path not in self._statuses:
            self._statuses[path] = _status(path)

    def _confirm(self, difference: Difference) -> PathState | None:
        path = difference.path
        with failing_as(f"cannot read {path}"):
            entry = state_on_disk(path)
        is_as_seen = self._is_as_seen(path, entry) if entry else self._statuses.get(path) is None
        if (entry.kind if entry else None) != difference.before or not is_as_seen:
            raise ChangedError(path)
        if entry is not None and entry.kind == "other":
            raise RepairError(f"{path} is a pipe, socket or device, which cannot be backed up")
        return entry

    def _is_as_seen(self, path: str, entry: PathState) -> bool:
        folder, name = paths.split(path)
        status = _status(path)
        return (
            self._statuses.get(path, status) == status
            and self._digests.get(path, entry.content) == entry.content
            and name in self._listings.get(folder, [name])
        )


def _status(path: str) -> tuple[int, ...] | None:
    """Includes ctime, which no program can set back."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _outcome(difference: Difference, origin: PathState | None) -> PathState | None:
    if difference.after is None:
        return None
    if origin is None and difference.model and (model := status_of(difference.model)):
        return PathState(difference.after, difference.digest or "", Attributes.of(model)._replace(modified_ns=None))
    if difference.digest is None:
        return origin or PathState(difference.after)
    attributes = origin.attributes._replace(modified_ns=None) if origin else Attributes()
    return PathState("file", difference.digest, attributes)
