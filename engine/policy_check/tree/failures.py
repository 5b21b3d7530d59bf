"""The operating system's errors: raising them from trees that are not disks, and putting them in plain words."""

from __future__ import annotations

import errno
import os

NOT_A_FOLDER = "a parent is not a folder"
IS_A_FOLDER = "it is a folder, not a file"
NOT_A_FILE = "it is a pipe, socket or device, not a file"

_PLAIN_WORDS: dict[int | None, str] = {
    errno.ENOENT: "it vanished during the run",
    errno.ENOTDIR: NOT_A_FOLDER,
    errno.EISDIR: IS_A_FOLDER,
    errno.ELOOP: "its links lead round in a loop",
}


def os_error(code: int, path: str) -> OSError:
    """The error that a disk would raise; Python picks its class from the code."""
    return OSError(code, os.strerror(code), path)


def describe(error: OSError) -> str:
    """The cause of an error on a path that was seen to exist."""
    words = _PLAIN_WORDS.get(error.errno) or error.strerror or str(error)
    return words[:1].lower() + words[1:]
