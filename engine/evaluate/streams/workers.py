"""Further processes that check items of a scope.

They are plain child processes that exchange pickles. Those of `multiprocessing` would import the caller's main
module again, which slows every start and runs an unguarded script twice.
"""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import IO, NamedTuple

from policy_check.engine.evaluate.evaluation import Evaluation
from policy_check.engine.evaluate.job import Job
from policy_check.engine.evaluate.outcome import Outcome
from policy_check.engine.evaluate.scope_run import ScopeWork, Task
from policy_check.engine.policy.model import PathOverride
from policy_check.engine.report.model import Finding
from policy_check.engine.snapshot.recording import Answers, RecordingTree
from policy_check.engine.snapshot.tree import Host


class Briefing(NamedTuple):
    job: Job
    variant: PathOverride | None
    host: Host
    scope: str
    work: ScopeWork


class Result(NamedTuple):
    findings: list[Finding]
    rest: Outcome
    """Without its matches, which hold on to the worker's environment."""
    answers: Answers


Delivery = tuple[Task, Result | None]


def shared_out(tasks: Sequence[Task], briefing: Briefing, processes: int) -> Generator[Delivery, None, None]:
    """Each task once: with a worker's result, or with None for the caller to do. The caller is one of the processes."""
    waiting = deque(sorted(tasks, reverse=True))
    delivered: SimpleQueue[Delivery] = SimpleQueue()
    message = pickle.dumps(briefing)
    with ExitStack() as workers:
        for _ in range(processes - 1):
            with suppress(OSError):
                workers.callback(_Worker(message, partial(_take, waiting, processes), delivered.put).stop)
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

    def __init__(self, briefing: bytes, take: Callable[[], list[Task]], deliver: Callable[[Delivery], None]) -> None:
        # Never the current folder, which may be the checked one: code could have been planted there.
        search_path = os.pathsep.join(folder for folder in sys.path if os.path.isabs(folder) and folder != os.getcwd())
        # The worker collects garbage as seldom as this process does.
        program = f"import gc; gc.set_threshold{gc.get_threshold()}; from {__name__} import serve; serve()"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": search_path},
        )
        self._thread = threading.Thread(target=self._feed, args=(briefing, take, deliver), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._process.kill()
        self._thread.join()
        with suppress(OSError), self._process:
            pass

    def _feed(self, briefing: bytes, take: Callable[[], list[Task]], deliver: Callable[[Delivery], None]) -> None:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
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


def serve() -> None:
    """A worker's life. However it ends, the parent does what is left undone, and so meets and reports any error."""
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    briefing: Briefing = pickle.load(requests)
    tree = RecordingTree(briefing.host)
    evaluation = Evaluation(briefing.job, tree, briefing.variant)
    environments = evaluation.root.within(briefing.scope)
    _send(replies, pickle.dumps(None))
    reported = 0
    while True:
        for task in pickle.load(requests):
            if environments[task.position].id != task.id:
                return  # The folder has changed since the parent listed it.
            outcome = briefing.work.outcome(environments[task.position], evaluation.tailoring)
            outcome.notices += evaluation.context.notices
            findings, outcome.matches = outcome.findings, []
            answers = dict(islice(reversed(tree.answers.items()), len(tree.answers) - reported))
            reported = len(tree.answers)
            _send(replies, pickle.dumps(Result(findings, outcome, answers)))


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(message)
    pipe.flush()
