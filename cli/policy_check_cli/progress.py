"""A progress bar on standard error, for a run that takes long enough to need one."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY_SECONDS = 0.3
_REDRAW_SECONDS = 0.1
_WIDTH = 30
_MEGABYTE = 1_000_000


def _megabytes(done: int, total: int) -> str:
    return f"{done / _MEGABYTE:.1f} of {total / _MEGABYTE:.1f} MB"


@contextmanager
def progress_bar(describe: Callable[[int, int], str] = _megabytes) -> Iterator[Callable[[int, int], None]]:
    """Gives what to call with the amount done and their total. It draws only on a terminal, and leaves no trace."""
    on_a_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    due = time.monotonic() + _DELAY_SECONDS
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        sys.stderr.write(f"\r{text:{len(shown)}}\r")
        sys.stderr.flush()
        shown = text

    def advance(done: int, total: int) -> None:
        nonlocal due
        if on_a_terminal and total and time.monotonic() >= due:
            show(f"[{'#' * (_WIDTH * done // total):.<{_WIDTH}}] {describe(done, total)}")
            due = time.monotonic() + _REDRAW_SECONDS

    try:
        yield advance
    finally:
        if shown:
            show("")
