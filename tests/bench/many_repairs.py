"""Whether ten times the repairs take at most twelve times the time, and a dry run no longer than the repair.

PYTHONPATH=tests python tests/bench/many_repairs.py [FEW]
"""

import json
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from measuring import POLICY_CHECK, Command, in_turn, show_ratio

from support.gsd import GsdProject
from support.session_logs import SessionLog
from support.task_plans import subtask, write_task

ROUNDS = 3
FEW = 30
LONG_AGO = (1e9, 1e9)


def logs(folder, count):
    for number in range(count):
        SessionLog(session=f"s{number}").turn().spoil_output("sent").write(folder)


def misplaced_logs(folder, count):
    for number in range(count):
        session = SessionLog(session=f"s{number}").turn().write(folder).parent
        session.rename(session.with_name(f"copy{number}"))


def task_plans(folder, count):
    for number in range(count):
        write_task(folder, [subtask("form", agent=None), subtask("api")], task=f"task{number}")


def stale_task_folders(folder, count):
    GsdProject(folder)
    for number in range(count):
        task = folder.parent / f"home/.claude/tasks/task{number}"
        task.mkdir(parents=True, exist_ok=True)
        (task / "1.json").write_text("{}")
        for path in (task / "1.json", task):
            os.utime(path, LONG_AGO)


def plan_boxes(folder, count):
    """Each phase has a finished plan whose box in the roadmap is empty, and a plan that is still to do."""
    files, sections = {}, []
    for number in range(1, count + 1):
        start = f"phases/{number:02}-part/{number:02}"
        files |= {f"{start}-01-PLAN.md": "# Plan\n", f"{start}-01-SUMMARY.md": "# Done\n"}
        files |= {f"{start}-02-PLAN.md": "# Plan\n"}
        boxes = "".join(f"- [ ] {number:02}-{plan}-PLAN.md\n" for plan in ("01", "02"))
        sections.append(f"### Phase {number}: Part\n\nPlans:\n{boxes}")
    GsdProject(folder).write(files | {"ROADMAP.md": "# Roadmap\n\n" + "\n".join(sections)})


POLICIES = {
    logs: "dsh-sessions",
    misplaced_logs: "dsh-sessions",
    task_plans: "task-plan",
    stale_task_folders: "gsd",
    plan_boxes: "gsd",
}


def renew(build, folder, count):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    build(folder, count)


def command(scratch, build, count, flag):
    folder = Path(scratch, f"{build.__name__}{count}", "target")
    folder.mkdir(parents=True, exist_ok=True)
    arguments = (POLICY_CHECK, ".", "--policy", POLICIES[build], "--format", "json", "--no-cache", flag)
    return Command(arguments, folder, prepare=partial(renew, build, folder, count))


def main(few):
    for build in POLICIES:
        with tempfile.TemporaryDirectory() as scratch:
            runs = {"few": (few, "--repair"), "many": (10 * few, "--repair"), "dry": (10 * few, "--dry-run")}
            times = in_turn({name: command(scratch, build, *run) for name, run in runs.items()}, ROUNDS)
        attempts = json.loads(times["many"].output)["repairs_performed"]
        assert sum(attempt["success"] for attempt in attempts) >= 10 * few
        what = build.__name__.replace("_", " ")
        show_ratio(f"repair {10 * few} {what} / repair {few}", times["many"], times["few"], target=12)
        show_ratio(f"dry run of {10 * few} {what} / their repair", times["dry"], times["many"], target=1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else FEW)
