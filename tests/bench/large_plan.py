"""What a 500-subtask plan costs to check and to repair, in start-ups: runs of the same command on a plan of one.

PYTHONPATH=tests python tests/bench/large_plan.py
"""

import tempfile
from pathlib import Path

from measuring import POLICY_CHECK, Command, in_turn, show_ratio

from support.task_plans import subtask, write_task

ROUNDS = 3
SUBTASKS = 500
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


def command(project, subtasks, *flags):
    """The plan is written afresh for each run, since a repair changes it."""
    arguments = (POLICY_CHECK, "--policy", "task-plan", "--no-cache", *flags)
    return Command(arguments, project, prepare=lambda: write_task(project, subtasks, style=STYLE))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        for shape in (chain, wide, dense, faulty):
            subtasks = shape(SUBTASKS)
            commands = {"check": command(project, subtasks), "repair": command(project, subtasks, "--repair")}
            times = in_turn({"start-up": command(project, chain(1)), **commands}, ROUNDS)
            assert not times["repair"].output.startswith("BROKEN")
            for job in commands:
                show_ratio(f"{job} {SUBTASKS} subtasks, {shape.__name__} / check one", times[job], times["start-up"])


if __name__ == "__main__":
    main()
