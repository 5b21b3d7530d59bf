import json

import pytest

from support.cli import run, run_json
from support.policies import write, write_policy

RULE = """
sources:
  todo: {text: TODO.txt}
rules:
  - {code: T1, name: things-to-do, severity: error, when: todo.exists, items: "todo.text.split(' ')", message: work}
"""


@pytest.fixture
def baseline(project):
    write_policy(project, RULE)
    write(project, {"TODO.txt": "b a", ".policy-check.yaml": "format: 1\npolicies: {./policy.yaml: }\n"})
    run("baseline")
    return project / ".policy-check-baseline.json"


@pytest.mark.parametrize(("todo", "codes", "notices"), [("a b", [], 0), ("a b c", ["T1"], 0), ("a", [], 1)])
def test_an_entry_accepts_only_its_items_and_is_stale_when_one_is_fixed(project, baseline, todo, codes, notices):
    write(project, {"TODO.txt": todo})
    result = run_json()
    assert (result.codes, len(result.json["notices"])) == (codes, notices)


def test_an_entry_without_items_accepts_any(project, baseline):
    stored = json.loads(baseline.read_text())
    assert stored["findings"][0].pop("items") == ["a", "b"]
    write(project, {"TODO.txt": "c", baseline.name: json.dumps(stored)})
    assert (run_json().codes, run_json().json["notices"]) == ([], [])


def test_a_fixed_finding_is_mentioned_until_the_baseline_is_written_again(project, baseline):
    (project / "TODO.txt").unlink()
    assert "has 1 stale finding (T1)" in run().out
    run("baseline")
    assert run_json().json["notices"] == []
