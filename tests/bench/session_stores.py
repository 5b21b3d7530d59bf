"""`dsh-sessions`, with all its rules, beside a loop that only decompresses and parses the same logs.

python tests/bench/session_stores.py STORE_GENERATOR
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import POLICY_CHECK, Command, in_turn, show_memory, show_ratio

ROUNDS = 11
MEGABYTES = 100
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


def compare(generator, scratch, version):
    store = generated(generator, scratch / "store", version, MEGABYTES)
    commands = {
        "loop": Command((sys.executable, "-c", BARE_LOOP), store),
        "afresh": Command((*CHECK, "--no-cache"), store),
        "two loops": Command(TWO_LOOPS, store),
        "unchanged": Command(CHECK, store),
    }
    times = in_turn(commands, ROUNDS)
    assert json.loads(times["afresh"].output)["status"] == "healthy"
    show_ratio(f"v{version}, {MEGABYTES} MB, --no-cache / the bare loop", times["afresh"], times["loop"], 0.8)
    show_ratio(f"v{version}, two bare loops at once / one", times["two loops"], times["loop"])
    show_ratio(f"v{version}, {MEGABYTES} MB, unchanged / the bare loop", times["unchanged"], times["loop"], 0.2)
    show_memory(f"v{version}, {MEGABYTES} MB, the largest process", times["afresh"], 100)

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
