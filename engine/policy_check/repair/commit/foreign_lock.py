"""The lock of the program that owns a file, which keeps that program out while the file is rewritten."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from policy_check.repair.commit import durable
from policy_check.repair.commit.changes import Attributes
from policy_check.repair.errors import RepairError, failing_as


class ForeignLock(NamedTuple):
    file: str
    semaphore: str | None = None
    """What the program takes on Windows, instead of the file."""


class LockHeldError(RepairError):
    def __init__(self, lock: ForeignLock) -> None:
        super().__init__(f"in use: another program holds the lock {lock.file}; try again when it has finished")


def hold(lock: ForeignLock | None) -> AbstractContextManager[None]:
    """Takes the lock without waiting."""
    return nullcontext() if lock is None else _hold(lock, create=True)


def require_free(lock: ForeignLock | None) -> None:
    """Tries the lock and lets it go at once, creating nothing."""
    if lock is not None:
        with _hold(lock, create=False):
            pass


if sys.platform == "win32":

    @contextmanager
    def _hold(lock: ForeignLock, create: bool) -> Iterator[None]:
        import ctypes
        from ctypes import wintypes

        with ExitStack() as release:
            if lock.semaphore is not None:
                kernel = ctypes.WinDLL("kernel32", use_last_error=True)
                kernel.CreateSemaphoreW.restype = wintypes.HANDLE
                semaphore = wintypes.HANDLE(kernel.CreateSemaphoreW(None, 1, 1, lock.semaphore))
                if not semaphore:
                    raise RepairError(f"cannot take the lock {lock.semaphore}: {ctypes.WinError().strerror}")
                release.callback(kernel.CloseHandle, semaphore)
                if kernel.WaitForSingleObject(semaphore, 0) != 0:
                    raise LockHeldError(lock)
                release.callback(kernel.ReleaseSemaphore, semaphore, 1, None)
            yield

else:

    @contextmanager
    def _hold(lock: ForeignLock, create: bool) -> Iterator[None]:
        import fcntl

        with ExitStack() as release:
            with failing_as(f"cannot take the lock {lock.file}"):
                descriptor = _open(Path(lock.file), create)
                if descriptor is not None:
                    # The file stays: were it deleted, two programs could each lock a file of that name.
                    release.callback(os.close, descriptor)
                    try:
                        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except BlockingIOError:
                        raise LockHeldError(lock) from None
            yield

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
