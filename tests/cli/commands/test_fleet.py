import pytest

from support.cli import run, run_json
from support.policies import write

POLICY = """
format: 1
name: acme
version: %s
params: {longest: {default: 5, description: The most characters.}}
sources: {notes: {text: '*.txt'}}
rules:
  - {code: LONG, name: long-note, severity: %s, for: notes, when: size(item.text) > params.longest, message: long}
  - {code: BAD, name: bad-note, severity: error, for: notes, when: item.text == 'bad', message: bad}
"""
OVERRIDES = """
format: 1
policies:
  acme:
    params: {longest: 99}
    rules: {LONG: {unless: false}}
    waivers:
      - {rule: BAD, reason: known, until: 2999-01-01}
      - {rule: LONG, reason: old, until: 2001-01-01}
"""
PROJECTS = ("long", "clean", "own", "broken")


@pytest.fixture(autouse=True)
def projects(project):
    notes = {"long/a.txt": "too long", "clean/a.txt": "fine", "own/a.txt": "bad", "broken/a.txt": "bad"}
    policies = {"v1.yaml": POLICY % ("1.0.0", "warning"), "v2.yaml": POLICY % ("2.0.0", "error")}
    write(project, {**notes, **policies, "own/.policy-check.yaml": OVERRIDES})


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_project_has_a_row_in_the_order_given(project, jobs):
    result = run_json("fleet", *PROJECTS, "--policy", "v1.yaml", "--jobs", jobs)
    rows = result.json["targets"]
    assert [row["target"] for row in rows] == [(project / name).as_posix() for name in PROJECTS]
    assert ([row["status"] for row in rows], result.status) == (["degraded", "healthy", "healthy", "broken"], 1)
    own = rows[2]
    assert (own["counts"]["waived"], own["policies"][0]["version"]) == (1, "1.0.0")
    assert [(each["kind"], each["name"]) for each in own["overrides"]] == [
        ("parameter", "longest"),
        ("amendment", "LONG"),
    ]
    assert [(each["until"], each["expired"]) for each in own["waivers"]] == [
        ("2999-01-01", False),
        ("2001-01-01", True),
    ]
    assert run("audit", "show", own["run"]).status == 0


def test_a_comparison_names_who_would_turn_red_and_by_which_rules():
    arguments = ("fleet", "long", "clean", "own", "--policy", "v1.yaml", "--compare", "v2.yaml")
    result = run_json(*arguments)
    compared = [(row["compared"]["status"], row["compared"]["failing"]) for row in result.json["targets"]]
    assert (compared, result.status) == ([("broken", {"LONG": 1}), ("healthy", {}), ("healthy", {})], 0)
    text = run(*arguments).out
    assert "broken, turns red: LONG" in text
    assert "2 (1 expired, next ends 2999-01-01)" in text
    assert text.endswith("3 projects: 1 degraded, 2 healthy. Under acme 2.0.0, 1 would turn red.\n")


def test_a_project_that_cannot_be_checked_is_a_row_and_fails_the_run(project):
    write(project, {"long/.policy-check.yaml": "format: 1\npolicies: {acme: {params: {longst: 1}}}"})
    result = run_json("fleet", "clean", "missing", "long", "--policy", "v1.yaml", "--fail-on", "never")
    clean, missing, mistaken = result.json["targets"]
    assert (result.status, clean["status"], missing["status"], mistaken["status"]) == (
        2,
        "healthy",
        "unchecked",
        "unchecked",
    )
    assert ("no such file or folder" in missing["error"], "longst" in mistaken["error"]) == (True, True)
    assert "^" not in run("fleet", "long", "--policy", "v1.yaml").out


def test_names_stay_text_in_every_format(project):
    write(project, {"a&[b](c)/a.txt": "too long"})
    outputs = ("--output", "html=fleet.html", "--output", "markdown=fleet.md")
    assert run("fleet", "a&[b](c)", "own", "--policy", "v1.yaml", *outputs).status == 0
    page = (project / "fleet.html").read_text(encoding="utf-8")
    assert ("a&amp;[b](c)" in page, 'title="LONG: 1 warning"' in page, "expired on 2001-01-01" in page) == (True,) * 3
    assert r"| a\&\[b\](c) | degraded |" in (project / "fleet.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("words", [("--policy", "gds"), ("--policy", "v1.yaml", "--compare", "org/missing.yaml")])
def test_a_misspelt_policy_is_one_error(words):
    result = run("fleet", *PROJECTS, *words)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
