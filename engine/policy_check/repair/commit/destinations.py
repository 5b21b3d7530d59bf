"""Where repaired units go: to the disk, or to an overlay for a dry run."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from policy_check.repair.commit import foreign_lock, transaction
from policy_check.repair.commit.foreign_lock import ForeignLock, LockHeldError
from policy_check.repair.commit.read_set import ReadSet
from policy_check.repair.commit.store import History
from policy_check.repair.differences import differences, merge
from policy_check.repair.errors import ChangedError
from policy_check.tree.disk import DiskTree
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import Tree


class Destination(ABC):
    """Inside `drafting`, take the units' locks, plan on the overlay, and then commit each unit's layers of it."""

    tree: Tree
    """The target, with the units that have been committed so far."""

    def __init__(self) -> None:
        self._release = ExitStack()
        self._held: set[ForeignLock] = set()
        self._waited_in_vain: set[ForeignLock] = set()

    @contextmanager
    def drafting(self) -> Iterator[Overlay]:
        """An overlay to plan on. The locks are released when the block ends."""
        self._held.clear()
        with self._release:
            yield Overlay(self._start_reading())

    def take(self, locks: Sequence[ForeignLock]) -> None:
        """A lock that was not freed in time is not waited for again, however many units need it."""
        for lock in locks:
            if lock not in self._held:
                try:
                    self._take(lock._replace(wait=0) if lock in self._waited_in_vain else lock)
                except LockHeldError:
                    self._waited_in_vain.add(lock)
                    raise
                self._held.add(lock)

    @abstractmethod
    def commit(self, layers: Sequence[Overlay], locks: Sequence[ForeignLock]) -> None:
        """Make the changes of all the layers, or raise and make none."""

    @abstractmethod
    def _start_reading(self) -> Tree: ...

    @abstractmethod
    def _take(self, lock: ForeignLock) -> None: ...


class OnDisk(Destination):
    """Use `on_disk` to make one."""

    def __init__(self, tree: DiskTree, history: History, run_id: str, notices: list[str]) -> None:
        super().__init__()
        self.tree = tree
        self.notices = notices
        self._history = history
        self._run = history.run(run_id)
        self._read_set = ReadSet(tree.host)

    def commit(self, layers: Sequence[Overlay], locks: Sequence[ForeignLock]) -> None:
        draft = Overlay(self._read_set)
        try:
            for layer in layers:
                merge(layer, into=draft)
            changes = self._read_set.changes(differences(draft))
        except OSError as error:
            raise ChangedError(error.filename or "a file") from error
        if changes:
            transaction.commit(self._history, self._run, changes, draft.open, locks)

    def _start_reading(self) -> Tree:
        self._read_set = ReadSet(self.tree.host)
        return self._read_set

    def _take(self, lock: ForeignLock) -> None:
        self._release.enter_context(foreign_lock.hold([lock]))
        if lock.holds is not None:
            self._read_set.hide(lock.file)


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


class OnOverlay(Destination):
    """A held lock stops a unit as in a real repair, but no lock file is made."""

    tree: Overlay

    def __init__(self, base: Tree) -> None:
        super().__init__()
        self.tree = Overlay(base)

    def commit(self, layers: Sequence[Overlay], locks: Sequence[ForeignLock]) -> None:
        for layer in layers:
            merge(layer, into=self.tree)

    def _start_reading(self) -> Tree:
        # Nothing is committed before planning is over, and every layer of overlays slows reading down.
        return self.tree if self.tree.changes else self.tree.base

    def _take(self, lock: ForeignLock) -> None:
        if isinstance(self.tree.base, DiskTree):
            foreign_lock.require_free([lock])
