"""A check that the panel shows: its report, and whether its files are still as it saw them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from policy_check.audit.file_digests import digest_of
from policy_check.base.errors import PolicyCheckError
from policy_check.report.model import Report
from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree.disk import DiskTree
from policy_check.tree.protocol import Stamp


class ShownCheck(ABC):
    def __init__(self, report: Report, folder: str, *, is_recorded: bool) -> None:
        self.report = report
        self.folder = folder
        """The served folder. A recorded run may have checked another checkout."""
        self.is_recorded = is_recorded
        self.record: Mapping[str, Any] | None = None
        """For a run that was read from the ledger: when and where it ran."""
        self.sessions: Mapping[str, Mapping[str, Any]] = {}
        """The session behind a finding, by its fingerprint."""

    @property
    def address(self) -> dict[str, str]:
        """The part of a page's query that keeps the page on this check."""
        return {"run" if self.is_recorded else "view": self.report.run_id}

    @abstractmethod
    def has_changed(self, path: str) -> bool:
        """Whether a file is no longer the one that the check read."""


class FreshCheck(ShownCheck):
    """One that the panel has just made. `started` is in nanoseconds since 1970."""

    def __init__(self, report: Report, started: int, *, is_recorded: bool) -> None:
        super().__init__(report, report.target, is_recorded=is_recorded)
        paths = {finding.path for finding in (*report.findings, *report.waived) if finding.path and finding.line}
        snapshot = Snapshot(DiskTree(), self.folder)
        stamps = {path: _stamp(snapshot, path) for path in paths}
        # A file that was written during a plain check may not be the one that the check read.
        written = (path for path, stamp in stamps.items() if stamp and stamp.changed > started)
        self._stamps = stamps | dict.fromkeys(() if report.was_repairing else written)

    def has_changed(self, path: str) -> bool:
        return path in self._stamps and _stamp(Snapshot(DiskTree(), self.folder), path) != self._stamps[path]


class PastCheck(ShownCheck):
    def __init__(self, report: Report, folder: str, record: Mapping[str, Any]) -> None:
        super().__init__(report, folder, is_recorded=True)
        self.record = record
        self._digests = {file["path"]: file["sha256"] for file in record["files"]}

    def has_changed(self, path: str) -> bool:
        with suppress(PolicyCheckError, OSError):
            entry = Snapshot(DiskTree(), self.folder).document("entry", path)
            with entry.open() as file:
                return bool(digest_of(file, entry.stamp().size) != self._digests.get(path))
        return True


def _stamp(snapshot: Snapshot, path: str) -> Stamp | None:
    with suppress(PolicyCheckError):
        return snapshot.document("entry", path).stamp()
    return None
