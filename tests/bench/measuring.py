"""Timing whole processes against each other. Needs POSIX."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

MEGABYTE = 1_000_000
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
POLICY_CHECK = Path(sys.executable).with_name("policy-check")


class Command(NamedTuple):
    arguments: tuple
    folder: Path
    """Where it runs. A home folder is made beside it, which has the cache and the ledger unless `state` is given."""
    state: Path | None = None
    prepare: Callable[[], object] | None = None
    """Called before each run, and not timed."""
    given: bytes = b""
    """Its standard input."""


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def measure(command):
    home = command.folder.parent / "home"
    home.mkdir(exist_ok=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": str(home), "POLICY_CHECK_HOME": str(command.state or "")}
    if command.prepare:
        command.prepare()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": errors}
        process = subprocess.Popen(command.arguments, cwd=command.folder, env=environment, **streams)
        with process.stdin:
            process.stdin.write(command.given)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        printed, complaints = output.read().decode(), errors.read().decode()
    if process.returncode not in (0, 1) or "not recorded" in printed:
        sys.exit(f"{command.arguments} failed:\n{printed[-2000:]}{complaints}")
    return Measure(seconds, usage.ru_maxrss * BYTES_PER_RSS_UNIT / MEGABYTE, printed)


def in_turn(commands, rounds):
    """The median of each command's runs, by its name. A first round, which fills the caches, does not count."""
    runs = [[measure(command) for command in commands.values()] for _ in range(rounds + 1)][1:]
    return {
        name: Measure(statistics.median(m.seconds for m in own), max(m.megabytes for m in own), own[-1].output)
        for name, own in zip(commands, zip(*runs, strict=True), strict=True)
    }


def show_ratio(what, ours, theirs, target=None):
    ratio = ours.seconds / theirs.seconds
    _show(what, f"{ratio:.2f}x", f"{ours.seconds:.3f} s / {theirs.seconds:.3f} s", ratio, target)


def show_memory(what, ours, target=None):
    _show(what, f"{ours.megabytes:.0f} MB", "", ours.megabytes, target)


def _show(what, figure, detail, value, target):
    verdict = "" if target is None else f"{'within' if value <= target else 'MISSES'} {target}"
    print(f"{what:62}{figure:>8}  {detail:22}{verdict}".rstrip(), flush=True)
