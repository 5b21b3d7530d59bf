"""The locks of the program that owns a file, which keep that program out while the file is rewritten."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from policy_check.repair.commit import durable
from policy_check.repair.commit.changes import Attributes
from policy_check.repair.commit.pid_file import Holds, hold_pid_file
from policy_check.repair.errors import InUseError, RepairError, failing_as

POLL_SECONDS = 0.05
FLOCK_TRIES = 3


class ForeignLock(NamedTuple):
    """The fields are the keys of a policy's `lock`."""

    file: str
    semaphore: str | None = None
    """What the program takes on Windows, instead of an flock on the file."""
    holds: Holds | None = None
    """If this is set, the lock is the existence of the file, which holds this."""
    wait: float = 0
    stale_after: float | None = None

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> ForeignLock:
        lock = cls(**data)
        return lock._replace(holds=tuple(data["holds"].items())) if isinstance(data.get("holds"), dict) else lock

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"holds": dict(self.holds) if isinstance(self.holds, tuple) else self.holds}


class LockHeldError(InUseError):
    def __init__(self, lock: ForeignLock) -> None:
        super().__init__(f"in use: another program holds the lock {lock.file}; try again when it has finished")


@contextmanager
def hold(locks: Iterable[ForeignLock]) -> Iterator[None]:
    """Takes the locks in order, and waits for each as long as it says."""
    with ExitStack() as release:
        for lock in locks:
            _take(lock, release, create=True)
        yield


def require_free(locks: Iterable[ForeignLock]) -> None:
    """Waits for each lock as `hold` does, but creates nothing and keeps none."""
    for lock in locks:
        with ExitStack() as release:
            _take(lock, release, create=False)


def _take(lock: ForeignLock, release: ExitStack, create: bool) -> None:
    deadline = time.monotonic() + lock.wait
    with failing_as(f"cannot take the lock {lock.file}"):
        while not _try(lock, release, create):
            if time.monotonic() >= deadline:
                raise LockHeldError(lock)
            time.sleep(POLL_SECONDS)


def _try(lock: ForeignLock, release: ExitStack, create: bool) -> bool:
    if lock.holds is None:
        return _try_system_lock(lock, release, create)
    return hold_pid_file(Path(lock.file), lock.holds, lock.stale_after, release if create else None)


if sys.platform == "win32":

    def _try_system_lock(lock: ForeignLock, release: ExitStack, create: bool) -> bool:
        import ctypes
        from ctypes import wintypes

        if lock.semaphore is None:
            return True
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateSemaphoreW.restype = wintypes.HANDLE
        semaphore = wintypes.HANDLE(kernel.CreateSemaphoreW(None, 1, 1, lock.semaphore))
        if not semaphore:
            raise RepairError(f"cannot take the lock {lock.semaphore}: {ctypes.WinError().strerror}")
        release.callback(kernel.CloseHandle, semaphore)
        if kernel.WaitForSingleObject(semaphore, 0) != 0:
            return False
        release.callback(kernel.ReleaseSemaphore, semaphore, 1, None)
        return True

else:

    def _try_system_lock(lock: ForeignLock, release: ExitStack, create: bool) -> bool:
        import fcntl

        for _ in range(FLOCK_TRIES):
            if (descriptor := _open(Path(lock.file), create)) is None:
                return True
            with ExitStack() as close:
                # The file stays: were it deleted, two programs could each lock a file of that name.
                close.callback(os.close, descriptor)
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    return False
                # A lock on a file that was replaced meanwhile keeps nobody out.
                if os.path.lexists(lock.file) and os.path.samestat(os.fstat(descriptor), os.lstat(lock.file)):
                    release.enter_context(close.pop_all())
                    return True
        raise RepairError(f"cannot take the lock {lock.file}: another program keeps replacing it")

    def _open(file: Path, create: bool) -> int | None:
        flags = os.O_NOFOLLOW | os.O_NONBLOCK
        if os.path.lexists(file):
            return os.open(file, flags | (os.O_RDWR if create else os.O_RDONLY))
        if not create or not file.parent.is_dir():
            return None
        descriptor = os.open(file, flags | os.O_RDWR | os.O_CREAT, 0o600)
        # A lock file that belonged to root would shut its own program out for good.
        durable.set_attributes(file, Attributes(owner=Attributes.of(file.parent.stat()).owner))
        return descriptor
