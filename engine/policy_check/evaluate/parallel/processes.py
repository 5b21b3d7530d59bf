"""Starting a process that talks to this one through two pipes.

Those of `multiprocessing` would import the caller's main module again, which slows every start and runs an unguarded
script twice.
"""

import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NamedTuple

Serve = Callable[[IO[bytes], IO[bytes]], None]
"""The module-level function that the child runs, given the pipes for requests and replies."""


class Child(NamedTuple):
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], object]
    wait: Callable[[], object]

    def close(self) -> None:
        for finish in (self.requests.close, self.replies.close, self.wait):
            with suppress(OSError):
                finish()


def start_child(serve: Serve) -> Child:
    """Forks where that is safe, since a new process takes a tenth of a second to import the engine."""
    return _fork(serve) if _is_single_threaded() else _spawn(serve)


def _is_single_threaded() -> bool:
    """Known only on Linux, where /proc also lists threads that Python did not start."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    return False


def _fork(serve: Serve) -> Child:
    if sys.platform == "win32":  # For the type checker.
        raise NotImplementedError
    (requests_in, requests_out), (replies_in, replies_out) = os.pipe(), os.pipe()
    requests, replies = open(requests_out, "wb"), open(replies_in, "rb")  # noqa: SIM115 - the Child closes them
    with open(requests_in, "rb") as its_requests, open(replies_out, "wb") as its_replies:
        if process := os.fork():
            return Child(requests, replies, lambda: os.kill(process, signal.SIGKILL), lambda: os.waitpid(process, 0))
        try:
            _close_all_but(requests_in, replies_out)
            # The parent's garbage is not the child's to finalise: it may own a temporary file.
            gc.freeze()
            serve(its_requests, its_replies)
        finally:
            os._exit(0)


def _close_all_but(*kept: int) -> None:
    """A child that outlives its parent must not hold on to the parent's output or locks."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(map(int, os.listdir("/proc/self/fd"))).difference(kept):
        os.dup2(nothing, descriptor)


def _spawn(serve: Serve) -> Child:
    import subprocess

    # Never the current folder, which may be the checked one: code could have been planted there.
    search_path = os.pathsep.join(folder for folder in sys.path if os.path.isabs(folder) and folder != os.getcwd())
    program = (
        f"import gc, sys; gc.set_threshold{gc.get_threshold()}; from {serve.__module__} import {serve.__name__};"
        f"{serve.__name__}(sys.stdin.buffer, sys.stdout.buffer)"
    )
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": search_path},
    )
    assert process.stdin
    assert process.stdout
    return Child(process.stdin, process.stdout, process.kill, process.wait)
