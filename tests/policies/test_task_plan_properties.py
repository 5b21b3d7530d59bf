"""What holds of every plan: repairs lose nothing, and no content stops a rule."""

import json
import posixpath
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from policy_check import check
from support.losses import lost_values
from support.task_plans import read_plan, subtask, write_task

NAMINGS = ["snake_case", "kebab-case", "camelCase", "PascalCase", "as the code around it"]
SPELLINGS = ["src/{}.py", "./src/{}.py", "src\\{}.py", "src/lib/../{}.py"]
ID_STEMS = ["step", "LoadCSV", "write-out", "read_in", "验证"]
STRATEGIES = ["retry_with_fix", "simplify_goal", "add_dependency_first", "skip"]


def random_subtask(chance, number, ids):
    """Its description is a mark by which it is found again, however it is merged, split or renamed."""
    names = [f"own{number}_{n}" for n in range(chance.choice([1, 1, 2, 3, 7, 12]))]
    names += [f"shared{chance.randrange(3)}"] * (chance.random() < 0.25)
    criteria = [f"Check {number}.{n} passes" for n in range(chance.choice([1, 1, 1, 2, 2, 7]))]
    fields = {
        "description": f"<{number}>",
        "goal": "Deploy it" if chance.random() < 0.1 else "Build it",
        "files": [chance.choice(SPELLINGS).format(name) for name in names],
        "acceptance_criteria": [chance.choice([text, {"description": text}]) for text in criteria],
        "dependencies": [id for n, id in enumerate(ids) if chance.random() < (0.25 if n < number else 0.03)],
        "estimated_complexity": chance.choice(["low", "medium", "high", None]),
        "on_failure": {failure: chance.choice(STRATEGIES) for failure in chance.sample("abc", chance.randrange(3))},
    }
    return subtask(ids[number], **fields)


def files_of(subtasks):
    return {posixpath.normpath(file.replace("\\", "/")) for each in subtasks for file in each["files"]}


def criteria_of(subtasks):
    return {json.dumps(criterion) for each in subtasks for criterion in each["acceptance_criteria"]}


def ancestors_of(id, subtasks):
    needs = {each["id"]: each["dependencies"] for each in subtasks}
    found = set()
    while more := {need for each in found | {id} for need in needs[each]} - found:
        found |= more
    return found


def assert_order_is_kept(old, new):
    heirs = {each["id"]: {heir["id"] for heir in new if each["description"] in heir["description"]} for each in old}
    for each in old:
        assert heirs[each["id"]]
        for needed in (heirs[id] for id in each["dependencies"] if heirs[id] != heirs[each["id"]]):
            assert all(needed <= ancestors_of(heir, new) for heir in heirs[each["id"]])


def repair_random_plan(project, seed):
    """Asserts the invariants, and returns what became of the plan."""
    chance = random.Random(seed)
    ids = [f"{chance.choice(ID_STEMS)}{number}" for number in range(chance.randint(1, 8))]
    old = [random_subtask(chance, number, ids) for number in range(len(ids))]
    file = write_task(project, old, style={"naming": chance.choice(NAMINGS)})
    before, had_errors = file.read_bytes(), bool(check(project, "task-plan", audit=False).errors)
    limits = {"max_parallel": chance.choice([1, 2, 2, 3])} if had_errors else {}

    report = check(project, "task-plan", params=limits, repair=True, audit=False)

    assert not report.failures
    if report.errors or not had_errors:
        assert file.read_bytes() == before
        assert ("上下文缺失" in json.dumps(report.to_json(), ensure_ascii=False)) == had_errors
        return "hopeless" if had_errors else "sound"
    new = read_plan(file)["subtasks"]
    assert files_of(new) == files_of(old)
    assert criteria_of(new) >= criteria_of(old)
    assert_order_is_kept(old, new)
    return "repaired"


def test_repairs_lose_no_file_criterion_or_ordering(project):
    outcomes = [repair_random_plan(project, seed) for seed in range(30)]
    assert outcomes.count("repaired") > outcomes.count("hopeless") > 0


WORDS = st.sampled_from(["", " ", "a", "B", "high", "skip", "deploy", "../x", "src/", "snake_case", "(", "\ud800"])
KEYS = [*subtask("a"), "on_failure", "retryable", "status", "naming", "structure", "custom_agents", "total_tasks"]
KEYS += ["task_id", "task_type", "task_goal", "task_related", "modules", "keywords", "lessons", "code_style_follow"]
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.just(1.5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)
CHANGES = st.dictionaries(st.sampled_from(KEYS), JUNK, max_size=4)
SUBTASKS = st.lists(st.builds(lambda id, changes: subtask(id) | changes, st.sampled_from("aBcd"), CHANGES), max_size=3)
PLANS = st.fixed_dictionaries(
    {"subtasks": SUBTASKS | JUNK}, optional={"code_style": CHANGES | JUNK, "metadata": CHANGES | JUNK}
)
FILES = st.fixed_dictionaries(
    {
        "tasks/login/task.json": PLANS,
        "tasks/login/align.json": CHANGES | JUNK,
        "tasks/login/context.json": CHANGES | JUNK,
        "lessons.json": st.lists(CHANGES, max_size=2) | JUNK,
    }
)


@pytest.mark.parametrize("arguments", [{"repair": True}, {"options": {"graph": True}}], ids=["repair", "graph"])
@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(files=FILES)
def test_malformed_files_give_findings_and_never_a_failure(project, arguments, files):
    write_task(project, [])
    for name, content in files.items():
        (project / ".lazygophers" / name).write_text(json.dumps(content))
    report = check(project, "task-plan", audit=False, **arguments)
    assert not report.failures
    assert all("上下文缺失" in attempt["error"] for attempt in report.repairs_performed if not attempt["success"])


NUMBERS = ["123456789012345678901234", "123456789012345678901235", "1.10", "1E3", "1e999", "0.1000000000000000000001"]


def with_own_values(chance, each, number):
    """Keys that the policy does not know, and values that no other subtask has."""
    extras = {
        "agent": f"agent{number}",
        "notes": f"note{number}",
        "ticket": {"numbers": [f"#{chance.choice(NUMBERS)}#", number + 100]},
        "merged_from": f"earlier{number}",
        "retryable": True,
    }
    return each | {key: value for key, value in extras.items() if chance.random() < 0.6}


def test_every_value_is_still_there_after_the_repairs_or_is_named(project):
    used = set()
    for seed in range(40):
        chance = random.Random(seed)
        ids = [f"{chance.choice(ID_STEMS)}{number}" for number in range(chance.randint(2, 5))]
        old = [with_own_values(chance, random_subtask(chance, number, ids), number) for number in range(len(ids))]
        style = {"naming": chance.choice(NAMINGS)}
        file = write_task(project, old, style=style, code_style=chance.choice([style, {"quotes": "single"}]))
        file.write_text(file.read_text("utf-8").replace('"#', "").replace('#"', ""), "utf-8")
        before = file.read_bytes()

        attempts = check(project, "task-plan", repair=True, audit=False).repairs_performed

        assert lost_values([before], [file.read_bytes()], attempts) == set(), seed
        used |= {attempt["action"] for attempt in attempts if attempt["success"]}
    assert used >= {"mergeCycles", "mergeOwners", "splitSubtasks", "isolateSideEffects", "copyStyle", "renameSubtasks"}


def test_two_long_numbers_that_round_alike_are_told_apart(project):
    first, second = (int(number) for number in NUMBERS[:2])
    file = write_task(project, [subtask("a", files=["f"], ours=first), subtask("b", files=["f"], theirs=second)])
    check(project, "task-plan", repair=True, audit=False)
    [merged] = read_plan(file)["subtasks"]
    assert (merged["ours"], merged["theirs"]) == (first, second)
