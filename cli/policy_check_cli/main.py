"""Chooses a command, and turns whatever goes wrong into a message and an exit status."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Sequence

from policy_check.base.errors import PolicyCheckError
from policy_check.policy.texts import current_folder
from policy_check_cli.checking import perform_check, usual_check
from policy_check_cli.output import complain
from policy_check_cli.registry import run_command

COULD_NOT_RUN = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    # A stream that was closed before the start, as some schedulers do, is None.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except PolicyCheckError as error:
        complain(str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if _is_closed_pipe(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return PIPE_CLOSED
        if os.environ.get("POLICY_CHECK_DEBUG"):
            raise
        complain(_unexpected(error))
    return COULD_NOT_RUN


def _dispatch(arguments: list[str]) -> int:
    if arguments[:1] == ["hook"]:
        from policy_check_cli.hook_events import answer_agent, is_from_agent

        if is_from_agent(arguments[1:]):
            return answer_agent(arguments[1:])
    usual = usual_check(arguments)
    status = perform_check(usual) if usual else run_command(arguments)
    sys.stdout.flush()
    return status


def _is_closed_pipe(error: Exception) -> bool:
    """Windows calls a write to a closed pipe an invalid argument."""
    is_invalid_write = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (os.name == "nt" and is_invalid_write)


def _unexpected(error: Exception) -> str:
    if isinstance(error, FileNotFoundError) and current_folder() == os.curdir:
        return "the current folder no longer exists; change to another"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"internal error: {error!r}; set POLICY_CHECK_DEBUG=1 for a traceback, and please report it"
