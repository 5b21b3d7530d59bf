"""Writes that survive a crash: a file is complete and synced before it gets its name."""

from __future__ import annotations

import errno
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from policy_check.repair.commit.changes import Attributes

PRIVATE = Attributes(mode=0o600)
CHUNK_BYTES = 1 << 20
NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


@contextmanager
def replacing(path: Path, temporary_name: str) -> Iterator[Path]:
    """Gives a free name beside `path`. What the block makes there takes the place of `path`, unless the block fails."""
    temporary = path.with_name(temporary_name)
    discard(temporary)
    try:
        yield temporary
        os.replace(temporary, path)
    finally:
        with suppress(OSError):
            discard(temporary)


def discard(path: Path) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def write_new(path: Path, source: BinaryIO, attributes: Attributes) -> str:
    """Stream `source` into a file that does not exist yet. Returns the SHA-256 of what was written."""
    digest = hashlib.sha256()
    # Nobody else may open the copy of a private file, even before it has its mode.
    descriptor = os.open(path, NEW_FILE, 0o666 if attributes.mode is None else 0o600)
    try:
        while chunk := source.read(CHUNK_BYTES):
            digest.update(chunk)
            while chunk:
                chunk = chunk[os.write(descriptor, chunk) :]
        set_attributes(path, attributes)
        _sync(descriptor)
    finally:
        os.close(descriptor)
    return digest.hexdigest()


def set_attributes(path: Path, wanted: Attributes) -> None:
    """Only what differs is set, so that what is right already needs no permission."""
    now = Attributes.of(os.lstat(path))
    if wanted.owner is not None and wanted.owner != now.owner:
        _change_owner(path, *wanted.owner)
    is_link = path.is_symlink()
    if wanted.mode is not None and wanted.mode != now.mode and not is_link:
        os.chmod(path, wanted.mode)
    if wanted.modified_ns is not None and wanted.modified_ns != now.modified_ns:
        times = (wanted.modified_ns, wanted.modified_ns)
        # Windows cannot date a link.
        with suppress(NotImplementedError):
            os.utime(path, ns=times, follow_symlinks=not is_link)


def _change_owner(path: Path, user: int, group: int) -> None:
    """Only root can change a file's user, but its owner can often still keep the group."""
    if sys.platform == "win32":
        return
    for new_user in (user, -1):
        with suppress(OSError):
            os.lchown(path, new_user, group)
            return


def _sync(descriptor: int) -> None:
    """On macOS, fsync leaves the data in the drive's cache. Not every file system there can do more."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make the folder's list of names durable, on the systems that can."""
    if sys.platform == "win32":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        _sync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)
