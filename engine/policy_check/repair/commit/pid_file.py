"""A lock that is the existence of a file. The file names its holder, who deletes it when done."""

from __future__ import annotations

import json
import os
import stat
import sys
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

from policy_check.repair.commit import durable
from policy_check.repair.commit.changes import stamp_of

Holds = str | tuple[tuple[str, str], ...]
"""`pid` for the bare number, or the keys of a JSON object, each with the fact that it holds."""

# A holder makes the file first and writes to it next, so an empty one may be a moment old.
UNWRITTEN_SECONDS = 1
MAX_BODY_BYTES = 1 << 16
MAX_PID = 2**31 - 1


def hold_pid_file(file: Path, holds: Holds, stale_after: float | None, release: ExitStack | None) -> bool:
    """Take the lock if it is free or abandoned, and say whether it was. Without `release`, only say so."""
    with suppress(FileNotFoundError):
        status = os.lstat(file)
        if not _is_abandoned(file, status, holds, stale_after):
            return False
        if release is not None:
            _remove_if_unchanged(file, stamp_of(status))
    if release is None or not file.parent.is_dir():
        return True
    try:
        descriptor = os.open(file, durable.NEW_FILE, 0o666)
    except FileExistsError:
        return False
    try:
        os.write(descriptor, _body(holds))
    finally:
        os.close(descriptor)
        release.callback(_remove_if_unchanged, file, stamp_of(os.lstat(file)), quietly=True)
    return True


def _body(holds: Holds) -> bytes:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    facts = {"pid": os.getpid(), "cwd": os.getcwd(), "time": now}
    return json.dumps(facts[holds] if isinstance(holds, str) else {key: facts[fact] for key, fact in holds}).encode()


def _is_abandoned(file: Path, status: os.stat_result, holds: Holds, stale_after: float | None) -> bool:
    age = time.time() - status.st_mtime
    if stale_after is not None and age > stale_after:
        return True
    holder = _holder(file, holds) if stat.S_ISREG(status.st_mode) else None
    return age > UNWRITTEN_SECONDS if holder is None else not _is_running(holder)


def _holder(file: Path, holds: Holds) -> int | None:
    with file.open("rb") as opened, suppress(ValueError, KeyError, TypeError, StopIteration, RecursionError):
        body = json.loads(opened.read(MAX_BODY_BYTES))
        pid = body if isinstance(holds, str) else body[next(key for key, fact in holds if fact == "pid")]
        return pid if type(pid) is int and 0 < pid <= MAX_PID else None
    return None


def _remove_if_unchanged(file: Path, stamp: str, *, quietly: bool = False) -> None:
    """Another program may have taken the lock over, and its file must stay."""
    with suppress(OSError if quietly else FileNotFoundError):
        if stamp_of(os.lstat(file)) == stamp:
            os.unlink(file)


if sys.platform == "win32":
    _SYNCHRONIZE, _ACCESS_DENIED = 0x100000, 5

    def _is_running(pid: int) -> bool:
        """On Windows, `os.kill` would end the process."""
        import ctypes
        from ctypes import wintypes

        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.OpenProcess.restype = wintypes.HANDLE
        if not (process := wintypes.HANDLE(kernel.OpenProcess(_SYNCHRONIZE, False, pid))):
            return ctypes.get_last_error() == _ACCESS_DENIED
        has_ended = kernel.WaitForSingleObject(process, 0) == 0
        kernel.CloseHandle(process)
        return not has_ended

else:

    def _is_running(pid: int) -> bool:
        try:
            os.kill(pid, 0)
        except OSError as error:
            return isinstance(error, PermissionError)
        return True
