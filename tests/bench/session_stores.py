"""`dsh-sessions`, with all its rules, beside a loop that only decompresses and parses the same logs.

python tests/bench/session_stores.py STORE_GENERATOR
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import MEGABYTE, POLICY_CHECK, Command, Measure, in_turn, show_memory, show_ratio

from support.frames import framed, unframed

ROUNDS = 11
MEGABYTES = 100
FIRST_CHECK = {0: 1.1, 4: 0.8}
"""The target for each format. An old log is also checked as a later release would convert it."""
SECONDS_TO_SETTLE = 3
CHECK = (POLICY_CHECK, ".", "--policy", "dsh-sessions", "--format", "json")
BARE_LOOP = """
import io, json, pathlib, zstandard
for log in pathlib.Path().rglob("*.zstd"):
    with log.open("rb") as file:
        for line in io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)):
            json.loads(line)
"""
# Two virtual cores may be one real one, or be shared with others. Then a check on two processes cannot gain as much.
TWO_LOOPS = ("sh", "-c", '"$0" -c "$1" & "$0" -c "$1"; wait', sys.executable, BARE_LOOP)


def generated(generator, folder, version, megabytes, *more):
    arguments = (sys.executable, generator, folder, "--size-mb", megabytes, "--format", version, "--seed", 1, *more)
    subprocess.run(list(map(str, arguments)), check=True, capture_output=True)
    return folder


class GrowingLog:
    """The log of median size in a store."""

    def __init__(self, store):
        logs = sorted(store.rglob("*.zstd"), key=lambda log: log.stat().st_size)
        self.path = logs[len(logs) // 2]
        self.last = json.loads(unframed(self.path.read_bytes()).splitlines()[-1])

    def append(self, step=1):
        """Adds an event that every release knows. Any other `step` than 1 leaves a gap in the numbering."""
        self.last["seq"] += step
        event = {"type": "plan/mode", "seq": self.last["seq"], "time": self.last["time"], "data": {"active": False}}
        with self.path.open("ab") as file:
            file.write(framed(event))


def show_watch_reading(store, log, version):
    """Needs Linux, which counts the bytes that a process reads."""
    environment = os.environ | {"POLICY_CHECK_HOME": str(store.parent / "watching")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen((POLICY_CHECK, "watch", *CHECK[1:]), cwd=store, env=environment, **pipes) as watch:

        def bytes_read():
            return int(Path(f"/proc/{watch.pid}/io").read_text().split()[1])

        assert b"watching" in watch.stderr.readline()
        time.sleep(SECONDS_TO_SETTLE)
        before = bytes_read()
        log.append(step=2)
        assert json.loads(watch.stdout.readline())["event"] == "finding"
        read = bytes_read() - before
        watch.terminate()
    # Nearly all of it is the policy, which is loaded again for each check.
    tenth = round(sum(each.stat().st_size for each in store.rglob("*.zstd")) / 10 / MEGABYTE, 1)
    show_memory(f"v{version}, what watch reads for an appended line", Measure(0, read / MEGABYTE, ""), tenth)


def compare(generator, scratch, version):
    store = generated(generator, scratch / "store", version, MEGABYTES)
    log = GrowingLog(store)
    commands = {
        "loop": Command((sys.executable, "-c", BARE_LOOP), store),
        "afresh": Command((*CHECK, "--no-cache"), store),
        "two loops": Command(TWO_LOOPS, store),
        "one appended": Command(CHECK, store, prepare=log.append),
        "unchanged": Command(CHECK, store),
    }
    times = in_turn(commands, ROUNDS)
    assert json.loads(times["afresh"].output)["logs"]["refused"] == 0
    show_ratio(
        f"v{version}, {MEGABYTES} MB, --no-cache / the bare loop", times["afresh"], times["loop"], FIRST_CHECK[version]
    )
    show_ratio(f"v{version}, two bare loops at once / one", times["two loops"], times["loop"])
    show_ratio(f"v{version}, {MEGABYTES} MB, unchanged / the bare loop", times["unchanged"], times["loop"], 0.2)
    show_ratio(f"v{version}, {MEGABYTES} MB, one appended / the bare loop", times["one appended"], times["loop"], 0.2)
    show_memory(f"v{version}, {MEGABYTES} MB, the largest process", times["afresh"], 100)
    if sys.platform == "linux":
        show_watch_reading(store, log, version)

    logs = {size: generated(generator, scratch / str(size), version, size, "--sessions", 1) for size in (10, 100)}
    times = in_turn({size: Command((*CHECK, "--no-cache"), log) for size, log in logs.items()}, 3)
    show_ratio(f"v{version}, one log of 100 MB / of 10 MB", times[100], times[10], 11)
    for size in logs:
        show_memory(f"v{version}, one log of {size} MB", times[size], 100)


def main(generator):
    for version in (0, 4):
        with tempfile.TemporaryDirectory() as scratch:
            compare(generator, Path(scratch), version)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
