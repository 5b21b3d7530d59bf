"""How task-plan's repairs work together, and when they keep their hands off."""

import json

import pytest

from support.cli import run, run_json
from support.policies import write, write_policy
from support.task_plans import read_plan, subtask, write_task

CONTEXT_MISSING = "[flow·login·plan] 上下文缺失"
CONFLICT = [subtask("form", files=["app.py"]), subtask("api", files=["app.py"])]

ONE_STEP_A_ROUND = """
extends: task-plan
rules:
  - {code: T1, name: unripe, severity: error, when: plan.value.rounds_needed > 0, message: unripe, repair: ripen}
repairs:
  ripen:
    description: Takes one step.
    safety: safe
    steps: [{set: '{plan.path}', keys: "['rounds_needed']", value: plan.value.rounds_needed - 1}]
"""


@pytest.fixture
def repaired(project):
    """The subtasks after a repair that must succeed, by id."""

    def repair(subtasks, *flags, **keys):
        file = write_task(project, subtasks, **keys)
        result = run("--repair", *flags)
        assert result.status == 0, result.out
        return {each["id"]: each for each in read_plan(file)["subtasks"]}

    return repair


def dependencies(subtasks):
    return {id: each["dependencies"] for id, each in subtasks.items()}


def files(count):
    return [f"f{number}" for number in range(count)]


def test_repaired_plan_is_announced_and_gets_its_style_and_metadata(project):
    file = write_task(project, CONFLICT, style={"quotes": "double"}, note="kept")
    assert "[flow·login·plan] planning is complete: 1 subtask\n" in run("--repair").out
    plan = read_plan(file)
    assert (plan["note"], plan["code_style"], plan["metadata"]["total_tasks"]) == ("kept", {"quotes": "double"}, 1)
    assert plan["metadata"]["generated_at"].endswith("Z")


def test_repair_keeps_the_byte_order_mark_and_the_line_ends(project):
    file = write_task(project, CONFLICT)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\r", b"").replace(b"\n", b"\r\n"))
    assert run("--repair").status == 0
    assert file.read_bytes().startswith(b"\xef\xbb\xbf{\r\n")
    assert b"\n" not in file.read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize(
    ("subtasks", "keys", "reason"),
    [
        ([*CONFLICT, subtask("docs", files=[])], {}, "subtask docs lists no files"),
        ([subtask("form", dependencies=["gone"])], {}, "depends on gone"),
        ([CONFLICT[0], subtask("api", files=["app.py"], acceptance_criteria=[])], {}, "api has no acceptance criteria"),
        ([subtask("ship", goal="Deploy", files=files(6))], {}, "subtask ship has 6 files"),
        ([*CONFLICT, "docs"], {}, "the plan is malformed"),
        (CONFLICT, {"checkpoint": {"done": []}}, "execution has begun"),
        ([*CONFLICT, subtask("docs", status="running")], {}, "execution has begun"),
        (
            [subtask("LoadCSV"), subtask("b", dependencies=["load_csv"])],
            {"style": {"naming": "snake_case"}},
            "load_csv",
        ),
    ],
)
def test_hopeless_plan_is_untouched_and_the_report_says_why(project, subtasks, keys, reason):
    file = write_task(project, subtasks, **keys)
    before = file.read_bytes()
    as_text, as_json = run("--repair"), run_json("--repair")
    assert (as_text.status, as_json.status, file.read_bytes()) == (1, 1, before)
    notes = [*as_json.json["notices"], *(each["error"] for each in as_json.json.get("repairs_performed", []))]
    for lines in (as_text.out.splitlines(), notes):
        assert any(CONTEXT_MISSING in line and reason in line for line in lines)


def test_hopeless_plan_does_not_block_the_repair_of_another(project):
    hopeless = write_task(project, [*CONFLICT, subtask("docs", files=[])], task="a")
    mendable = write_task(project, CONFLICT, task="b")
    before = hopeless.read_bytes()
    assert [plan["passed"] for plan in run_json("--repair").json["plans"]] == [False, True]
    assert (hopeless.read_bytes(), len(read_plan(mendable)["subtasks"])) == (before, 1)


@pytest.mark.parametrize(("needed", "flags", "left"), [(10, [], 0), (11, [], 11), (11, ["--set", "max_rounds=11"], 0)])
def test_plan_gets_ten_rounds(project, needed, flags, left):
    file = write_task(project, [subtask("form")], rounds_needed=needed)
    result = run("--policy", write_policy(project, ONE_STEP_A_ROUND), "--repair", *flags)
    assert (read_plan(file)["rounds_needed"], CONTEXT_MISSING in result.out) == (left, left > 0)


def test_pending_subtasks_can_still_be_repaired(repaired):
    assert list(repaired([each | {"status": "pending"} for each in CONFLICT], checkpoint=None)) == ["form"]


def test_rule_that_is_off_does_not_hold_up_a_merge(repaired, project):
    write(project, {".policy-check.yaml": "format: 1\npolicies: {task-plan: {rules: {path-structure: off}}}"})
    assert list(repaired(CONFLICT, style={"structure": "src/"})) == ["form"]


def test_waived_conflict_is_not_merged(repaired, project):
    waiver = {"rule": "file-conflict", "subject": "NEWS", "reason": "everyone adds a line"}
    write(project, {".policy-check.yaml": json.dumps({"format": 1, "policies": {"task-plan": {"waivers": [waiver]}}})})
    others = [subtask("a", files=["NEWS"]), subtask("b", files=["NEWS"], dependencies=["a"])]
    assert list(repaired(CONFLICT + others)) == ["form", "a", "b"]


def test_first_in_dependency_order_leads_a_merge(repaired):
    late = subtask("late", files=["x", "y"], dependencies=["early"], agent="b", estimated_complexity="medium", tag=1)
    early = subtask("early", files=["x"], dependencies=["base"], agent="a")
    late["on_failure"] = {"timeout": "skip", "lint": "skip", "test": "simplify_goal"}
    early["on_failure"] = {"timeout": "skip", "disk": "skip", "test": "retry_with_fix"}
    subtasks = repaired([late, subtask("base"), early])
    assert list(subtasks) == ["base", "early"]
    assert subtasks["early"] == early | {
        "description": "Step early; Step late",
        "goal": "Step early is done; Step late is done",
        "acceptance_criteria": early["acceptance_criteria"] + late["acceptance_criteria"],
        "files": ["x", "y"],
        "estimated_complexity": "medium",
        "on_failure": {"timeout": "skip", "test": "retry_with_fix"},
        "tag": 1,
    }


def test_split_fills_criteria_from_the_end_and_asks_for_a_review(project):
    criteria = [f"Check {number} passes" for number in range(7)]
    large = subtask("form", files=files(5), acceptance_criteria=criteria, estimated_complexity="high")
    file = write_task(project, [large, subtask("form-part1")])
    [attempt] = run_json("--repair").json["repairs_performed"]
    assert "review" in attempt["detail"]
    assert [(part["id"], part["files"], part["acceptance_criteria"]) for part in read_plan(file)["subtasks"][:3]] == [
        ("form-part12", ["f0", "f1"], ["The diff contains f0, f1"]),
        ("form-part2", ["f2", "f3"], criteria[:2]),
        ("form", ["f4"], criteria[2:]),
    ]


def test_side_effects_are_isolated_from_the_last_to_the_first(repaired):
    subtasks = [subtask("mail", goal="Send email"), subtask("form"), subtask("ship", goal="Deploy")]
    subtasks += [subtask("check", dependencies=["ship"])]
    expected = {"mail": ["form"], "form": [], "ship": ["mail", "form"], "check": ["ship"]}
    assert dependencies(repaired(subtasks)) == expected


def test_lane_that_is_already_an_ancestor_needs_no_new_dependency(repaired):
    subtasks = [subtask("a"), subtask("b"), subtask("c", dependencies=["a", "b"]), subtask("d", dependencies=["c"])]
    subtasks += [subtask("e", dependencies=["c"]), subtask("f", dependencies=["c"])]
    assert dependencies(repaired(subtasks)) == {each["id"]: each["dependencies"] for each in subtasks} | {
        "f": ["c", "e"]
    }


@pytest.mark.parametrize(
    ("naming", "expected"),
    [
        ("snake_case", ["load_csv_v2", "load_csv_v22"]),
        ("kebab-case", ["load-csv-v2", "load-csv-v22"]),
        ("camelCase", ["loadCsvV2", "loadCsvV22"]),
        ("PascalCase", ["LoadCsvV2", "LoadCsvV22"]),
    ],
)
def test_ids_that_become_alike_are_told_apart(repaired, naming, expected):
    assert list(repaired([subtask("LoadCSV v2"), subtask("load.csv_V2")], style={"naming": naming})) == expected
