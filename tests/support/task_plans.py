"""Builds the files of the task plugin."""

import json


def subtask(id, **fields):
    """One that breaks no rule, unless the fields make it."""
    return {
        "id": id,
        "description": f"Step {id}",
        "goal": f"Step {id} is done",
        "acceptance_criteria": [f"The tests of {id} pass"],
        "files": [f"src/{id}.py"],
        "dependencies": [],
        "agent": "general-purpose",
        "estimated_complexity": "low",
    } | fields


def write_task(project, subtasks, task="login", style=None, **plan_keys):
    """Writes a confirmed task with this plan, and returns the path of its task.json."""
    folder = project / ".lazygophers/tasks" / task
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        "align.json": {"task_goal": "Let users log in", "code_style_follow": style or {}, "user_confirmed": True},
        "context.json": {"task_related": {"modules": ["src"], "files": []}},
        "task.json": {"subtasks": subtasks, **plan_keys},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content, indent=2, ensure_ascii=False), encoding="utf-8")
    return folder / "task.json"


def read_plan(file):
    return json.loads(file.read_text(encoding="utf-8-sig"))
