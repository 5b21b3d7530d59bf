"""What a 500-subtask plan costs to check and to repair, in start-ups: runs of the same command on a plan of one.

    PYTHONPATH=tests python tests/bench/large_plan.py [SUBTASKS]

Each figure is the least CPU time of a few runs of the command line, divided by that of the start-up.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.task_plans import subtask, write_task

RUNS = 3
STYLE = {"naming": "snake_case"}


def chain(count):
    """Sound, so there is nothing to repair."""
    return [subtask(f"s{n}", dependencies=[f"s{n - 1}"] * (n > 0)) for n in range(count)]


def wide(count):
    """Nothing depends on anything."""
    return [subtask(f"s{n}") for n in range(count)]


def dense(count):
    """Layers of three, each of which depends on all before it."""
    return [subtask(f"s{n}", dependencies=[f"s{other}" for other in range(n - n % 3)]) for n in range(count)]


def faulty(count):
    """Wide, and every subtask needs renaming and filling in, and one of the other repairs."""

    def fault(n):
        kinds = [
            {"files": [f"shared{n}.py"]},
            {"files": [f"shared{n - 1}.py"]},
            {"files": [f"part{n}_{part}.py" for part in range(7)]},
            {"goal": "Deploy it"},
            {"dependencies": [f"S{n}"]},
        ]
        return kinds[n % len(kinds)]

    return [subtask(f"S{n}", agent=None, **fault(n)) for n in range(count)]


def cpu_seconds(scratch, subtasks, *flags):
    """The plan is written afresh for each run, since a repair changes it."""
    command = [sys.executable, "-m", "policy_check.cli", scratch / "project", "--policy", "task-plan", *flags]
    environment = os.environ | {"POLICY_CHECK_HOME": str(scratch / "state")}
    seconds = []
    for _ in range(RUNS):
        write_task(scratch / "project", subtasks, style=STYLE)
        before = os.times()
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
        after = os.times()
        if done.returncode > (0 if flags else 1):
            sys.exit(f"the run failed:\n{(done.stdout + done.stderr).decode()[-2000:]}")
        seconds.append(after.children_user - before.children_user + after.children_system - before.children_system)
    return min(seconds)


def main(count=500):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        start_up = cpu_seconds(scratch, chain(1))
        print(f"start-up: {start_up:.2f} s of CPU")
        for shape in (chain, wide, dense, faulty):
            subtasks = shape(int(count))
            edges = sum(len(each["dependencies"]) for each in subtasks)
            check, repair = (cpu_seconds(scratch, subtasks, *flags) / start_up for flags in ([], ["--repair"]))
            size = f"{count} subtasks, {edges:7,} dependencies"
            print(f"{shape.__name__:6} {size}: check {check:.1f}x, repair {repair:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
