"""The peak memory of `--preview` on a large session log, next to that on a log of one turn.

PYTHONPATH=tests python tests/bench/digest_memory.py
"""

import json
import tempfile
from pathlib import Path

import zstandard
from measuring import MEGABYTE, POLICY_CHECK, Command, in_turn, show_memory

from support.session_logs import SessionLog, encode_row

PREVIEW = (POLICY_CHECK, ".", "--policy", "dsh-workspaces", "--preview", "s1", "--format", "json")
CASES = {"one turn": (0, True), "100 MB, plain": (100, True), "100 MB, in one zstd frame": (100, False)}
PROMPT = "Look through the importer once more, and say what is left to do. " * 30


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


def main():
    for name, (megabytes, plain) in CASES.items():
        with tempfile.TemporaryDirectory() as scratch:
            turns = write_log(Path(scratch, "dsh"), megabytes, plain)
            preview = in_turn({name: Command(PREVIEW, Path(scratch, "dsh"))}, 1)[name]
        assert f"bash×{turns}" in json.loads(preview.output)["digest"], "the digest does not cover the whole log"
        show_memory(f"a digest of {name}", preview, 100)


if __name__ == "__main__":
    main()
