import pytest

from support.cli import run, run_json
from support.policies import NOTES, write, write_policy


def failures(project, body):
    result = run_json("test", write_policy(project, body))
    assert result.status == bool(result.json["failed"])
    return [problem for failure in result.json["failures"] for problem in failure["problems"]]


def test_sound_examples_pass_and_coverage_is_reported(project):
    assert run("test", write_policy(project, NOTES))[:2] == (
        0,
        "sample: examples cover 2 of 2 rules, 2 of 2 checks\n4 passed, 0 failed\n",
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("> params.max_open", "> 5", ["missing finding `a.md`"]),
        ("> params.max_open", "> 0", ["extra finding `a.md`: a.md has 1 open items"]),
        (
            "subjects: [a.md]",
            "subjects: [b.md]",
            ["extra finding `a.md`: a.md has 2 open items", "missing finding `b.md`"],
        ),
        ("Do it asap}", "asap, notes/b.md: asap}", ["extra finding `asap`: asap is banned"]),
        ("passes: [{files: {notes/a.md: Do it soon}}]", "", ["the rule has no example that it passes"]),
    ],
)
def test_missing_or_extra_finding_or_no_example_fails(project, old, new, expected):
    assert failures(project, NOTES.replace(old, new)) == expected


def test_rule_that_cannot_be_evaluated_does_not_pass_its_example(project):
    found = failures(project, NOTES.replace("used != []", "used.nosuch"))
    assert [problem.partition(":")[0] for problem in found] == ["not evaluated"] * 2


def test_teams_overrides_do_not_change_what_examples_expect(project):
    write(
        project, {".policy-check.yaml": "format: 1\npolicies: {policy.yaml: {params: {max_open: 9}, rules: {N2: off}}}"}
    )
    assert failures(project, NOTES) == []


def test_example_builds_on_fixtures_and_has_a_world_of_its_own(project):
    body = """
        sources:
          file: {entry: b}
          gone: {entry: gone}
          who: {env: WHO}
          head: {git: head}
        fixtures:
          base: {files: {a: text, gone: text}, links: {b: a}, env: {WHO: me}}
          old: {given: base, ages: {a: 2}}
        rules:
          - code: A1
            name: a
            severity: info
            when: file.exists
            subject: '{host.now - file.modified} {gone.exists} {who} {head.value}'
            message: m
            examples:
              flags: [{given: old, files: {gone: null}, git: {head: {value: abc}}, subjects: [7200 false me abc]}]
              passes: [{}]
    """
    assert failures(project, body) == []


def test_coverage_names_the_checks_and_repairs_that_no_example_reaches(project):
    body = """
        sources: {file: {text: a}}
        repairs:
          fill: {description: d, safety: safe, steps: [{create: a, text: x}]}
          clear: {description: d, safety: safe, steps: [{write: a, text: x}]}
        rules:
          - code: A1
            name: a
            severity: info
            message: m
            checks: [{unless: file.exists, repair: fill}, {when: file.text == 'bad', repair: clear}]
            examples: {flags: [{}], passes: [{files: {a: x}}]}
    """
    coverage = run_json("test", write_policy(project, body)).json["coverage"]["sample"]
    assert {noun: each["missing"] for noun, each in coverage.items()} == {
        "rules": [],
        "checks": ["A1 #2"],
        "repairs": ["clear"],
    }
