"""Kills the process, or makes the system refuse, at the n-th call that writes to a disk."""

import os
import subprocess
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

WRITING_CALLS = ("open", "write", "fsync", "replace", "unlink", "rmdir", "mkdir", "symlink", "chmod", "utime")
SIGKILL = 9
STRIDE = 1 if hasattr(os, "fork") else 5
"""Without fork each crash costs a new interpreter, so only every fifth moment is tried."""


@contextmanager
def at_each_write(before):
    """Calls `before(number, name, arguments)` ahead of each writing call. Gives the list of calls so far."""
    calls = []

    def wrapped(name, real):
        def call(*arguments, **keywords):
            if name != "open" or arguments[1] & os.O_CREAT:
                calls.append(name)
                before(len(calls) - 1, name, arguments)
            return real(*arguments, **keywords)

        return call

    with mock.patch.multiple(os, **{name: wrapped(name, getattr(os, name)) for name in WRITING_CALLS}):
        yield calls


def refusing(step, code, *, from_then_on=False):
    def before(number, name, arguments):
        if number == step or (from_then_on and number > step):
            raise OSError(code, os.strerror(code))

    return at_each_write(before)


def killed_at(step, action):
    return killed_once(lambda number: number == step, action)


def killed_once(is_due, action):
    """Runs `action` in a child process that is killed at the first write that is due. False if it finished first."""

    def doomed():
        write = os.write

        def before(number, name, arguments):
            if is_due(number):
                if name == "write":
                    write(arguments[0], arguments[1][: len(arguments[1]) // 2])
                die()

        with at_each_write(before):
            action()

    return is_killed(doomed)


def die():
    """Ends this process with no chance to clean up. On Windows that is TerminateProcess."""
    os.kill(os.getpid(), SIGKILL)


def is_killed(action):
    """Runs `action` in a child process. True if that called `die`, and False if it finished."""
    status = _status_of_fork(action) if hasattr(os, "fork") else _status_of_new_process(action)
    assert abs(status) in (0, SIGKILL)
    return status != 0


def _status_of_fork(action):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        action()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _status_of_new_process(action):
    import cloudpickle

    # A test's module cannot be imported by its name, so what the action needs of it is sent along.
    for name, module in list(sys.modules.items()):
        if name.startswith("tests.") and name.rpartition(".")[2].startswith("test_"):
            cloudpickle.register_pickle_by_value(module)
    command = [sys.executable, "-c", "import pickle, sys; pickle.load(sys.stdin.buffer)()"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run(command, input=cloudpickle.dumps(action), env=environment, capture_output=True)
    sys.stderr.write(done.stderr.decode(errors="replace"))
    return done.returncode
