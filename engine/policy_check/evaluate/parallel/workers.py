"""Sharing tasks out between this process and further ones, which exchange pickles with it."""

from __future__ import annotations

import pickle
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from queue import SimpleQueue
from typing import IO, Any, NamedTuple, TypeVar

from policy_check.evaluate.parallel.processes import Child, start_child

R = TypeVar("R")


class Task(NamedTuple):
    size: int
    position: int
    id: str | None


Delivery = tuple[Task, Any]


def share_out(
    tasks: Sequence[Task], prepare: Callable[[], Callable[[Task], R | None]], processes: int
) -> Generator[tuple[Task, R | None], None, None]:
    """Yields each task once: with a worker's result, or with None if the caller is to do it.

    Each worker is sent `prepare`, and calls it to get the function that does a task.
    """
    waiting = deque(sorted(tasks, reverse=True))
    delivered: SimpleQueue[Delivery] = SimpleQueue()
    try:
        message = pickle.dumps(prepare)
    except (pickle.PickleError, TypeError, AttributeError):
        # A tree that cannot be sent, such as one that reads the ledger, is checked in this process.
        message, processes = b"", 1
    children = []
    # All are started before the first thread is, or they could not be forked.
    for _ in range(processes - 1):
        with suppress(OSError):
            children.append(start_child(serve))
    with ExitStack() as workers:
        for child in children:
            workers.callback(_Worker(child, message, partial(_take, waiting, processes), delivered.put).stop)
        for _ in tasks:
            try:
                delivery = (waiting.popleft(), None) if delivered.empty() else delivered.get()
            except IndexError:
                delivery = delivered.get()
            yield delivery


def _take(waiting: deque[Task], processes: int) -> list[Task]:
    """The largest tasks, up to half a fair share: few messages at first, and an even finish."""
    tasks: list[Task] = []
    with suppress(IndexError):
        share = sum(task.size for task in waiting.copy()) // (2 * processes)
        while share >= 0:
            tasks.append(waiting.popleft())
            share -= tasks[-1].size or 1
    return tasks


class _Worker:
    """A process, and the thread that feeds it. Each task that it takes is delivered, with None if it was not done."""

    def __init__(
        self, child: Child, briefing: bytes, take: Callable[[], list[Task]], deliver: Callable[[Delivery], None]
    ) -> None:
        self._child = child
        self._thread = threading.Thread(target=self._feed, args=(briefing, take, deliver), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        with suppress(OSError):
            self._child.kill()
        self._thread.join()
        self._child.close()

    def _feed(self, briefing: bytes, take: Callable[[], list[Task]], deliver: Callable[[Delivery], None]) -> None:
        requests, replies = self._child.requests, self._child.replies
        owed: list[Task] = []
        try:
            _send(requests, briefing)
            # It takes no task before it is ready, so that nobody waits for a slow start.
            pickle.load(replies)
            while owed := take():
                _send(requests, pickle.dumps(owed))
                while owed:
                    deliver((owed[0], pickle.load(replies)))
                    del owed[0]
        except (OSError, EOFError, pickle.PickleError):
            pass
        finally:
            for task in owed:
                deliver((task, None))


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """A worker's main loop. If it fails, the parent does the remaining tasks, and reports any error itself."""
    perform = pickle.load(requests)()
    _send(replies, pickle.dumps(None))
    while True:
        for task in pickle.load(requests):
            _send(replies, pickle.dumps(perform(task)))


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(message)
    pipe.flush()
