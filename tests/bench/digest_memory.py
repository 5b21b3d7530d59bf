"""The peak memory of `--preview` on a large session log, next to that on a log of one turn. Needs POSIX.

    PYTHONPATH=tests python tests/bench/digest_memory.py [MEGABYTES]

Exits 1 if a digest needs 100 MB or more.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import zstandard

from support.session_logs import SessionLog, encode_row

MEGABYTE = 1_000_000
LIMIT_MEGABYTES = 100
PROMPT = "Look through the importer once more, and say what is left to do. " * 30
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def write_log(home, megabytes, plain):
    """Turn by turn, and in one frame if it is compressed, as DSH writes an upgraded log. Returns the turns."""
    log = SessionLog()
    path = log.write(home / "sessions", plain=plain)
    log.rows.clear()
    turns = size = 0
    with path.open("ab") as file, file if plain else zstandard.ZstdCompressor().stream_writer(file) as writer:
        while size <= megabytes * MEGABYTE:
            text = b"".join(map(encode_row, log.turn(prompt=PROMPT).rows))
            writer.write(text)
            log.rows.clear()
            turns, size = turns + 1, size + len(text)
    return turns


def peak_megabytes(home, state, turns):
    command = [sys.executable, "-m", "policy_check.cli", home, "--policy", "dsh-workspaces", "--preview", "s1"]
    environment = os.environ | {"POLICY_CHECK_HOME": str(state)}
    with subprocess.Popen([*command, "--format", "json"], env=environment, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0 or f"bash×{turns}" not in json.loads(printed)["digest"]:
        sys.exit(f"the digest does not cover the whole log:\n{printed.decode()}")
    return usage.ru_maxrss * BYTES_PER_RSS_UNIT / MEGABYTE


def main(megabytes=100):
    cases = {
        "one turn, compiling the policy": (0, True),
        "one turn": (0, True),
        f"{megabytes} MB, plain": (int(megabytes), True),
        f"{megabytes} MB, in one zstd frame": (int(megabytes), False),
    }
    peaks = []
    with tempfile.TemporaryDirectory() as state:
        for name, (size, plain) in cases.items():
            with tempfile.TemporaryDirectory() as home:
                peaks.append(peak_megabytes(home, state, write_log(Path(home), size, plain)))
            print(f"{name}: peak memory {peaks[-1]:.0f} MB")
    return int(max(peaks) >= LIMIT_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
