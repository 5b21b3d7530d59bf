"""Where a repaired unit goes: to the disk, or to an overlay for a dry run or an example."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from policy_check.repair.commit import foreign_lock, transaction
from policy_check.repair.commit.foreign_lock import ForeignLock
from policy_check.repair.commit.read_set import ReadSet
from policy_check.repair.commit.store import History
from policy_check.repair.differences import differences, merge
from policy_check.repair.errors import failing_as
from policy_check.tree.disk import DiskTree
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import Tree


class Destination(Protocol):
    @property
    def tree(self) -> Tree:
        """The target, with the units that have been kept so far."""

    def drafting(self, lock: ForeignLock | None) -> AbstractContextManager[Overlay]:
        """An overlay for one unit. It is kept if the block ends without an exception."""


class OnDisk:
    """Commits each unit to the disk. Use `on_disk` to make one."""

    def __init__(self, tree: DiskTree, history: History, run_id: str, notices: list[str]) -> None:
        self.tree = tree
        self.notices = notices
        self._history = history
        self._run = history.run(run_id)

    @contextmanager
    def drafting(self, lock: ForeignLock | None) -> Iterator[Overlay]:
        with foreign_lock.hold(lock):
            read_set = ReadSet(self.tree.host)
            draft = Overlay(read_set)
            yield draft
            with failing_as("the files changed while the repair was planned"):
                changes = read_set.changes(differences(draft))
            if changes:
                transaction.commit(self._history, self._run, changes, draft.open, lock)


@contextmanager
def on_disk(target: str, run_id: str, tree: DiskTree) -> Iterator[OnDisk]:
    """Keeps other repairs of the target out, and first settles any that was interrupted."""
    history = History(target)
    with history.locked():
        recovery = transaction.recover(history)
        try:
            yield OnDisk(tree, history, run_id, [recovery.notice] if recovery else [])
        finally:
            transaction.tidy(history)


class OnOverlay:
    """Keeps each unit in an overlay. A held lock stops a unit as in a real repair, but no lock file is made."""

    def __init__(self, base: Tree) -> None:
        self.tree = Overlay(base)

    @contextmanager
    def drafting(self, lock: ForeignLock | None) -> Iterator[Overlay]:
        if isinstance(self.tree.base, DiskTree):
            foreign_lock.require_free(lock)
        draft = Overlay(self.tree)
        yield draft
        merge(draft, into=self.tree)
