"""`--context` on a log of 200 MB that has just grown, beside a plain check of the same project.

python tests/bench/agent_logs.py
"""

import json
import shutil
import tempfile
from pathlib import Path

from measuring import MEGABYTE, POLICY_CHECK, Command, in_turn, measure, show_memory, show_ratio

from support.agent_logs import AGENTS

ROUNDS = 11
MEGABYTES = 200
TOKENS = 50_000
PLAIN = (POLICY_CHECK, ".", "--policy", "gsd", "--format", "json")


def compare(log_of, scratch):
    project = shutil.copytree(Path(__file__).parents[2] / "examples/library", scratch / "project")
    log = log_of(scratch / "home", project)
    known = len(log.records)
    turn = log.reply(TOKENS, " ".join(map(str, range(1000)))).records[known:]
    encoded = log.encode(turn)

    def grow(turns=1):
        with log.path.open("ab") as file:
            file.writelines([encoded] * turns)

    grow(MEGABYTES * MEGABYTE // len(json.dumps(turn)))
    commands = {"plain": Command(PLAIN, project), "context": Command((*PLAIN, "--context"), project, prepare=grow)}
    measure(commands["plain"])
    first = measure(commands["context"])
    times = in_turn(commands, ROUNDS)
    assert json.loads(times["context"].output)["tokens_used"] == TOKENS
    show_ratio(f"{log.agent}, {MEGABYTES} MB, the first --context / a plain check", first, times["plain"])
    show_ratio(f"{log.agent}, {MEGABYTES} MB, --context / a plain check", times["context"], times["plain"], 2)
    show_memory(f"{log.agent}, {MEGABYTES} MB, --context", max(first, times["context"], key=lambda m: m.megabytes), 100)


if __name__ == "__main__":
    for agent in AGENTS:
        with tempfile.TemporaryDirectory() as folder:
            compare(agent, Path(folder).resolve())
