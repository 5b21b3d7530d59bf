"""What task-plan does with a wrong folder, a named file and a draft."""

import io
import json
import sys

import pytest

from support.cli import run, run_json
from support.policies import write
from support.task_plans import subtask, write_task


def test_a_wrong_folder_is_not_healthy_and_the_report_says_where_it_looked(project):
    result = run_json("--policy", "task-plan")
    assert (result.json["status"], result.codes) == ("degraded", ["TP29"])
    assert f"{project.as_posix()}/.lazygophers/tasks" in result.findings[0]["message"]


@pytest.mark.parametrize("name", ["task.json", "drafts/login.json", ".lazygophers/tasks/login/task.json"])
def test_a_named_plan_that_is_cut_off_is_broken(project, name):
    write(project, {name: '{"subtasks": [{"id": "form"'})
    result = run_json(project / name, "--policy", "task-plan")
    assert (result.status, result.codes) == (1, ["TP01"])


@pytest.mark.parametrize("name", ["task.json", "align.json"])
def test_naming_a_file_of_a_task_checks_only_that_task(project, name):
    write_task(project, [], task="export")
    result = run_json(write_task(project, [subtask("form")]).with_name(name))
    assert (result.codes, [plan["task"] for plan in result.json["plans"]]) == ([], ["login"])


def test_a_named_file_that_is_no_plan_is_refused(project):
    write_task(write(project, {"README.md": ""}), [subtask("form")])
    result = run(project / "README.md")
    assert (result.status, "was not checked" in result.err) == (2, True)


@pytest.mark.parametrize(("flags", "codes"), [([], []), (["--task", "login"], ["TP21"])])
def test_a_draft_from_standard_input_is_held_to_the_style_of_the_task_that_is_named(project, monkeypatch, flags, codes):
    write_task(project, [], style={"naming": "snake_case"}).unlink()
    draft = json.dumps({"subtasks": [subtask("ReadForm")]})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(draft.encode())))
    assert run_json("-", *flags).codes == codes
