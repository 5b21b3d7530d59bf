"""The flags of task-plan, and what it prints. Each rule has its own examples."""

import json

import jsonschema
import pytest

from policy_check.run.discovery import Project
from support.cli import run, run_json
from support.policies import write
from support.task_plans import read_plan, subtask, write_task

TASK_TYPES = {
    "bug-fix": "locate:medium fix:medium verify:low",
    "new-feature": "design:medium implement:high test:medium",
    "refactor": "analyze:medium refactor:high verify:low",
    "security-fix": "audit:medium fix:medium harden:medium",
    "performance": "profile:medium optimize:high benchmark:low",
    "migration": "assess:medium migrate:high validate:medium",
}


def test_sound_plan_is_announced_with_its_number_of_subtasks(project):
    write_task(project, [subtask("form"), subtask("api")], task="登录")
    assert "[flow·登录·plan] planning is complete: 2 subtasks\n" in run().out
    assert [(plan["task"], plan["passed"], plan["subtasks"]) for plan in run_json().json["plans"]] == [
        ("登录", True, 2)
    ]


def test_project_is_recognised_from_a_subfolder(project):
    write_task(write(project, {"src/form.py": ""}), [])
    assert run_json(project / "src").codes == ["TP02"]


def test_project_without_plans_says_so(project):
    write(project, {".lazygophers/tasks/index.json": "{}", ".lazygophers/tasks/login/align.json": "{}"})
    assert "There is no task.json" in run().out


def test_unreadable_plan_hides_only_its_own_findings(project):
    write(project, {".lazygophers/tasks/broken/task.json": "{", ".lazygophers/lessons.json": "7"})
    write_task(project, [])
    found = [(finding["scope"], finding["code"]) for finding in run_json().findings]
    assert found == [("broken", "TP01"), ("login", "TP02"), ("login", "TP27")]


@pytest.mark.parametrize(
    ("name", "code"), [("tasks/login/task.json", "TP01"), ("tasks/login/align.json", "TP25"), ("lessons.json", "TP27")]
)
def test_file_that_cannot_be_read_is_a_finding(project, name, code):
    write_task(project, [subtask("form")])
    (project / ".lazygophers" / name).unlink(missing_ok=True)
    (project / ".lazygophers" / name).mkdir()
    result = run_json()
    assert (result.codes, result.json["failures"]) == ([code], [])


def test_subtasks_with_one_id_each_get_their_findings_but_no_verdict_on_their_order(project):
    twin = subtask("form", files=["form.py"], goal=None, dependencies=["form"])
    write_task(project, [twin, twin, subtask("api"), subtask("docs")])
    assert run_json().codes == ["TP04", "TP05", "TP05", "TP12"]


def test_task_chooses_one_plan_and_suggests_near_ids(project):
    write_task(project, [subtask("form")], task="login")
    write_task(project, [], task="export")
    assert [run("--task", task).status for task in ("login", "export")] == [0, 1]
    misspelt = run("--task", "logn")
    assert (misspelt.status, "did you mean `login`" in misspelt.err) == (2, True)


def test_limits_and_keywords_can_be_overridden(project):
    write_task(project, [subtask("form", files=["a", "b"], goal="Deploy and reboot")])
    overrides = "format: 1\npolicies: {task-plan: {params: {max_files: 1, side_effect_keywords: [reboot]}}}"
    write(project, {".policy-check.yaml": overrides})
    oversized, risky = run_json().findings
    assert (oversized["code"], risky["details"]["keywords"]) == ("TP11", ["reboot"])


@pytest.mark.parametrize(
    ("align", "expected"),
    [
        ({"task_goal": "修复安全问题"}, "security-fix"),
        ({"task_goal": "Add a prefix TEST"}, "add-tests"),
        ({"task_goal": "Fix it", "task_type": "refactor"}, "refactor"),
    ],
)
def test_lessons_are_listed_by_type_even_before_a_task_is_planned(project, align, expected):
    lessons = [{"task_id": type, "task_type": type} for type in [*TASK_TYPES, "add-tests"]]
    files = {"tasks/next/align.json": json.dumps(align), "lessons.json": json.dumps({"lessons": lessons})}
    write(project / ".lazygophers", files)
    assert [finding["details"]["entry"]["task_id"] for finding in run_json("--lessons").findings] == [expected]


@pytest.mark.parametrize("type", TASK_TYPES)
def test_template_is_plain_json_in_any_folder(project, type):
    template = json.loads(run("--policy", "task-plan", "--template", type).out)
    steps = template["subtask_pattern"]
    assert template["task_type"] == type
    assert " ".join(f"{step['id']}:{step['estimated_complexity']}" for step in steps) == TASK_TYPES[type]
    assert [step["dependencies"] for step in steps] == [[], [steps[0]["id"]], [steps[1]["id"]]]


def test_template_needs_no_policy_to_be_named_even_in_the_folder_of_another(project):
    assert run_json("--template", "refactor").json["template"]["task_type"] == "refactor"
    write(project, {".planning/PROJECT.md": ""})
    assert "did you mean `refactor`" in run("--template", "refactr").err


def test_graph_is_one_flowchart_that_marks_cycles_conflicts_and_gaps(project):
    subtasks = [
        subtask("form", dependencies=["api"], files=["app.py"]),
        subtask("api", dependencies=["form"]),
        subtask("docs", dependencies=["api", "tests"], files=["./app.py"]),
    ]
    write_task(project, subtasks)
    write_task(project, [subtask("end")], task="search")
    assert [line.strip() for line in run("--graph").out.splitlines() if "classDef" not in line] == [
        "flowchart TD",
        'subgraph p1["login"]',
        'p1_1["form"]:::cycle',
        'p1_2["api"]:::cycle',
        'p1_3["docs"]',
        "p1_2 ==>|cycle| p1_1",
        "p1_1 ==>|cycle| p1_2",
        "p1_2 --> p1_3",
        'p1_file1[/"app.py"/]:::conflict -.-|conflict| p1_1 & p1_3',
        'p1_unknown1["tests"]:::unknown -.->|unknown| p1_3',
        "end",
        'subgraph p2["search"]',
        'p2_1["end"]',
        "end",
    ]


def test_graph_escapes_what_mermaid_would_read_as_markup(project):
    write_task(project, [subtask('"]\n<b>#1 %% `登录`'), subtask("direction RL")])
    assert 'p1_1["#34;]#10;#60;b#62;#35;1 #37;#37; #96;登录#96;"]\n    p1_2["#100;irection RL"]' in run("--graph").out


def test_graph_of_an_unreadable_plan_names_the_cause_and_fails(project):
    write(project, {".lazygophers/tasks/login/task.json": ""})
    result = run("--graph")
    assert (result.status, "the file is empty" in result.out) == (1, True)


def test_the_schemas_accept_a_sound_task_and_allow_the_words_that_the_rules_do(project):
    constants = Project(project).load("task-plan").constants
    folder = write_task(project, [subtask("form", on_failure={"timeout": "skip"})]).parent
    for name, schema in {"task": "plan_schema", "align": "align_schema", "context": "context_schema"}.items():
        jsonschema.validate(read_plan(folder / f"{name}.json"), constants[schema])
    fields = constants["plan_schema"]["$defs"]["subtask"]["properties"]
    assert fields["estimated_complexity"]["enum"] == constants["complexities"]
    assert fields["on_failure"]["additionalProperties"]["enum"] == constants["failure_strategies"]
