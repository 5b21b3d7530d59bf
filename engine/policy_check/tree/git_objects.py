"""Reads a repository's objects through long-lived git processes, since starting one for each file is slow."""

from __future__ import annotations

import io
import os
import subprocess
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from policy_check.base import limits
from policy_check.tree.git import GitError, git_command, git_environment

_SIZES, _CONTENTS = "--batch-check", "--batch"


class ObjectStore:
    """One process tells sizes, and one gives contents. A forked or unpickled copy starts its own."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._processes: dict[tuple[int, str], subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return ObjectStore, (self._root,)

    def size(self, name: str) -> int:
        return self._request(_SIZES, name, None)[1]

    def read(self, name: str) -> bytes:
        content = io.BytesIO()
        self.copy(name, content)
        return content.getvalue()

    def copy(self, name: str, destination: BinaryIO) -> None:
        self._request(_CONTENTS, name, destination)

    def entries(self, tree: str) -> Iterator[tuple[bytes, str, str]]:
        """The mode, name and id of each entry of a tree object, which stores them as `MODE NAME\\0BINARY-ID`."""
        buffer = io.BytesIO()
        id_bytes = len(self._request(_CONTENTS, tree, buffer)[0]) // 2
        content, start = buffer.getvalue(), 0
        while start < len(content):
            end = content.index(b"\0", start)
            mode, _, name = content[start:end].partition(b" ")
            start = end + 1 + id_bytes
            # Git refuses to check these out, though a commit can be made to hold them.
            if name not in (b".", b"..", b".git") and b"/" not in name:
                yield mode, os.fsdecode(name), content[end + 1 : start].hex()

    def _request(self, mode: str, name: str, destination: BinaryIO | None) -> tuple[str, int]:
        """Returns the object's id and size, and writes its content to the destination if there is one."""
        key = os.getpid(), mode
        with self._lock:
            # It is put back only after a whole answer, so that no request reads the rest of another's.
            process = self._processes.pop(key, None) or self._start(mode)
            timer = threading.Timer(limits.GIT_SECONDS, process.kill)
            timer.start()
            try:
                answer = _exchange(process, name, destination)
            finally:
                timer.cancel()
                timer.join()
            if answer is None:
                hint = "if the clone is partial or shallow, fetch the rest"
                raise GitError(f"git cannot read the object {name} in {self._root}", hint)
            self._processes[key] = process
        return answer

    def _start(self, mode: str) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            git_command("cat-file", mode),
            cwd=self._root,
            env=git_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        weakref.finalize(self, _stop, process, os.getpid())
        return process


def _exchange(process: subprocess.Popen[bytes], name: str, destination: BinaryIO | None) -> tuple[str, int] | None:
    """Git answers `ID TYPE SIZE`, then the content and a line end; or `NAME missing`."""
    assert process.stdin
    assert process.stdout
    with suppress(BrokenPipeError):
        process.stdin.write(f"{name}\n".encode())
        process.stdin.flush()
    header = process.stdout.readline().split()
    if len(header) != 3:
        return None
    size = left = int(header[2])
    if destination is not None:
        while left and (piece := process.stdout.read(min(left, limits.MEBIBYTE))):
            left -= destination.write(piece)
        if process.stdout.read(1) != b"\n":
            return None
    return header[0].decode(), size


def _stop(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with suppress(BrokenPipeError), process:
            process.kill()
