"""A private file of this machine, as a run saw it. A log that has grown since is read up to its recorded length."""

from __future__ import annotations

import io
import os
from collections.abc import Callable
from functools import cached_property
from typing import Any, BinaryIO


class RecordedFile(io.RawIOBase):
    """`open_verified` is called at the first read, so a file that has changed fails only the rules that read it."""

    def __init__(self, open_verified: Callable[[], BinaryIO], size: int) -> None:
        self._open_verified, self._size = open_verified, size
        self._position = 0

    @cached_property
    def _file(self) -> BinaryIO:
        return self._open_verified()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        data = self._file.read(max(0, min(len(buffer), self._size - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if "_file" in vars(self):
            self._file.close()
        super().close()
