"""The real file system, as a Tree."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
import sys
import time
from collections.abc import Mapping
from typing import BinaryIO

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.base.folders import home_folder, state_folder
from policy_check.tree import paths
from policy_check.tree.failures import NOT_A_FILE, os_error
from policy_check.tree.protocol import Facts, GitAnswer, Host, Kind, Stamp

# Should a file turn into a pipe just after it was looked at, opening it must still not wait for a writer.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_WINDOWS_JUNCTION = 0xA0000003
_KINDS: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}

_WINDOWS_INVALID_NAME = 123


class DiskTree:
    def __init__(self, host: Host | None = None) -> None:
        self.host = host or Host(
            paths.from_native(home_folder()), sys.platform, time.time(), paths.from_native(state_folder())
        )

    def facts(self, path: str) -> Facts:
        status = _status(path, follow=False)
        kind = _kind(status)
        mount = kind == "folder" and _is_mount(path, status)
        return Facts(kind, status.st_size, status.st_mtime, f"{status.st_dev}:{status.st_ino}", mount)

    def listing(self, folder: str) -> Mapping[str, Kind]:
        try:
            with os.scandir(folder) as entries:
                return dict(sorted((entry.name, _listed_kind(entry)) for entry in entries))
        except ValueError:
            raise _impossible_name(folder) from None

    def real_path(self, path: str) -> str:
        """Returns a path unchanged if it cannot be resolved. Reading it then raises the real error."""
        real = path
        # At a loop, realpath gives up and returns the rest unresolved, which may hold a link to anywhere.
        with contextlib.suppress(ValueError, OSError, RecursionError):
            for _ in range(limits.MAX_LINK_HOPS):
                real, previous = paths.real(real), real
                if real == previous:
                    return real
        return path

    def read(self, path: str) -> bytes:
        size = _size_of_regular_file(path)
        require_small(path, size)
        with open(os.open(path, _READ_FLAGS), "rb", buffering=0) as file:
            content = file.read(size + 1)
            return content if len(content) == size else content + read_whole(file, path)

    def open(self, path: str) -> BinaryIO:
        _size_of_regular_file(path)
        return open(os.open(path, _READ_FLAGS), "rb")

    def stamp(self, path: str) -> Stamp:
        return Stamp.of(_status(path, follow=True))

    def git(self, folder: str, question: str, argument: str | None) -> GitAnswer:
        from policy_check.tree.git import ask

        return ask(folder, question, argument)

    def variable(self, name: str) -> str | None:
        return os.environ.get(name)


def read_whole(file: BinaryIO, path: str) -> bytes:
    """Reads the rest of an open file, up to the limit on size."""
    content = bytearray()
    while piece := file.read(limits.MEBIBYTE):
        content += piece
        require_small(path, len(content))
    return bytes(content)


def require_small(path: str, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise LimitError(f"{path} is larger than the limit of {limits.MAX_FILE_BYTES // limits.MEBIBYTE} MiB")


def _status(path: str, *, follow: bool) -> os.stat_result:
    try:
        return os.stat(path, follow_symlinks=follow)
    except ValueError:
        raise _impossible_name(path) from None
    except OSError as error:
        if getattr(error, "winerror", None) == _WINDOWS_INVALID_NAME:
            raise os_error(errno.ENOENT, path) from None
        raise


def _impossible_name(path: str) -> OSError:
    return OSError(errno.EINVAL, "its name has a character that no file name can have", path)


def _size_of_regular_file(path: str) -> int:
    status = _status(path, follow=True)
    if stat.S_ISDIR(status.st_mode):
        raise os_error(errno.EISDIR, path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, NOT_A_FILE, path)
    return status.st_size


def _kind(status: os.stat_result) -> Kind:
    if getattr(status, "st_reparse_tag", None) == _WINDOWS_JUNCTION:
        return "link"
    return _KINDS.get(stat.S_IFMT(status.st_mode), "other")


def _listed_kind(entry: os.DirEntry[str]) -> Kind:
    """Makes no system call, since a listing already has the kind (on Windows, the whole status)."""
    if os.name == "nt":
        return _kind(entry.stat(follow_symlinks=False))
    if entry.is_file(follow_symlinks=False):
        return "file"
    if entry.is_dir(follow_symlinks=False):
        return "folder"
    return "link" if entry.is_symlink() else "other"


def _is_mount(folder: str, status: os.stat_result) -> bool:
    parent, name = paths.split(folder)
    return not name or os.stat(parent).st_dev != status.st_dev
