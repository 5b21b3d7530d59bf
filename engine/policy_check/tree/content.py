"""The bytes of a file that was written to an overlay: in memory while they are few, then in a temporary file."""

from __future__ import annotations

import contextlib
import io
import os
import tempfile
import weakref
from collections.abc import Callable
from typing import Any, BinaryIO

from policy_check.base.limits import MEBIBYTE

SPILL_BYTES = 4 * MEBIBYTE


class Content:
    """The bytes that a ContentWriter wrote. A temporary file that holds them is deleted with this object."""

    def __init__(self) -> None:
        self.serial = int.from_bytes(os.urandom(16))
        """A random number that identifies this content."""
        self.size = 0
        self.in_memory = b""
        self.spilled_to: str | None = None

    def open(self) -> BinaryIO:
        return io.BytesIO(self.in_memory) if self.spilled_to is None else open(self.spilled_to, "rb")


class ContentWriter(io.BufferedIOBase):
    """Passes what was written to `deliver` on closing. After an exception, or if never closed, it passes nothing."""

    def __init__(self, deliver: Callable[[Content], None]) -> None:
        self._deliver = deliver
        self._content = Content()
        self._file: BinaryIO = io.BytesIO()

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._content.size

    def write(self, data: Any, /) -> int:
        if self._content.size + len(data) > SPILL_BYTES and isinstance(self._file, io.BytesIO):
            self._spill(self._file.getvalue())
        written = self._file.write(data)
        self._content.size += written
        return written

    def close(self) -> None:
        if self.closed:
            return
        if isinstance(self._file, io.BytesIO):
            self._content.in_memory = self._file.getvalue()
        self._release()
        self._deliver(self._content)

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            self.close()
        else:
            self._release()

    def __del__(self) -> None:
        self._release()

    def _release(self) -> None:
        super().close()
        self._file.close()

    def _spill(self, so_far: bytes) -> None:
        descriptor, self._content.spilled_to = tempfile.mkstemp(prefix="policy-check-")
        weakref.finalize(self._content, _delete, self._content.spilled_to)
        self._file = os.fdopen(descriptor, "wb")
        self._file.write(so_far)


def _delete(path: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(path)
