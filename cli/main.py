"""The entry point: chooses a command, and turns whatever goes wrong into a message and an exit status."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence

import typer

from policy_check.cli.commands import COMMANDS, PROGRAM, load
from policy_check.cli.output import complain
from policy_check.engine.errors import PolicyCheckError

COULD_NOT_RUN = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except PolicyCheckError as error:
        complain(str(error))
    except typer.TyperException as error:
        complain(f"{error.format_message()} See --help.")
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("POLICY_CHECK_DEBUG"):
            raise
        complain(_unexpected(error))
    return COULD_NOT_RUN


def _dispatch(arguments: list[str]) -> int:
    named = bool(arguments) and arguments[0] in COMMANDS
    command = typer.main.get_command(load(arguments[0] if named else "check"))
    program = f"{PROGRAM} {arguments.pop(0)}" if named else PROGRAM
    # Not typer's own main, which would report a closed pipe as exit status 1: findings.
    try:
        with command.make_context(program, arguments) as context:
            status: int | None = command.invoke(context)
        sys.stdout.flush()
    except typer.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status or 0


def _unexpected(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"internal error: {error!r}; set POLICY_CHECK_DEBUG=1 for a traceback, and please report it"
