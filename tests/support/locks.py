"""Holds a lock as the program that owns a file would: an flock, or on Windows a named semaphore."""

import os
from contextlib import contextmanager


@contextmanager
def held(file, semaphore):
    """Raises BlockingIOError if it is taken."""
    with _semaphore(semaphore) if os.name == "nt" else _flock(file):
        yield


@contextmanager
def _flock(path):
    import fcntl

    with open(path, "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


@contextmanager
def _semaphore(name):
    import ctypes
    from ctypes.wintypes import HANDLE

    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateSemaphoreW.restype = HANDLE
    semaphore = HANDLE(kernel.CreateSemaphoreW(None, 1, 1, name))
    assert semaphore
    try:
        if kernel.WaitForSingleObject(semaphore, 0):
            raise BlockingIOError(name)
        yield
        kernel.ReleaseSemaphore(semaphore, 1, None)
    finally:
        kernel.CloseHandle(semaphore)
