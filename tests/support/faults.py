"""Kills the process, or makes the system refuse, at the n-th call that writes to a disk."""

import os
import signal
import traceback
from contextlib import contextmanager
from unittest import mock

WRITING_CALLS = ("open", "write", "fsync", "replace", "unlink", "rmdir", "mkdir", "symlink", "chmod", "utime")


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
    """Runs `action` in a child process that gets SIGKILL at the first write that is due. False if it finished first."""
    write = os.write

    def before(number, name, arguments):
        if is_due(number):
            if name == "write":
                write(arguments[0], arguments[1][: len(arguments[1]) // 2])
            os.kill(os.getpid(), signal.SIGKILL)

    child = os.fork()
    if child == 0:
        try:
            with at_each_write(before):
                action()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0
