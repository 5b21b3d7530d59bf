"""`rules`, `explain`, `snapshot`, `eval` and `--stats`."""

import pytest

from support.cli import run, run_json
from support.policies import NOTES, write, write_policy


@pytest.fixture
def policy(project):
    write(project, {"notes/a.md": "# Monday\n- [ ] a\n- [ ] b\n"})
    return ("--policy", write_policy(project, NOTES).name)


def test_rules_lists_code_severity_and_name(policy):
    assert run("rules", *policy).out.splitlines()[1:] == [
        "  N1  warning  too-many-open-items",
        "  N2  error    banned-word",
    ]


def test_explain_shows_a_rule_with_its_parameters_and_text(policy):
    explanation = run_json("explain", "too-many-open-items", *policy, "--set", "max_open=4").json
    assert (explanation["params"], explanation["source"]) == ({"max_open": 4}, "policy.yaml:17")
    assert explanation["text"].startswith("- code: N1\n  name:")
    assert "N2" not in explanation["text"]
    assert "did you mean `banned-word`" in run("explain", "baned-word", *policy).err


def test_explain_shows_the_values_that_made_a_finding_fire(policy):
    fingerprint = run_json(*policy).findings[0]["fingerprint"]
    assert run("explain", fingerprint, *policy).out.splitlines()[2:9] == [
        "notes/a.md  a.md has 2 open items",
        "",
        "  when: size(open) > params.max_open  ->  true",
        "    size(open)  ->  2",
        "      open  ->  a list of 2",
        "    params.max_open  ->  1",
        "",
    ]
    assert "no finding has the fingerprint" in run("explain", "0123456789abcdef", *policy).err


def test_explain_leaves_out_the_parts_that_were_not_evaluated(project):
    body = """
        views: {nothing: null}
        rules:
          - code: A1
            name: a
            severity: info
            when: (nothing == null) || nothing.field
            unless: has(nothing.x)
            message: m
    """
    policy = ("--policy", write_policy(project, body))
    parts = run_json("explain", run_json(*policy).findings[0]["fingerprint"], *policy).json["parts"]
    assert [(part["expression"], part["value"]) for part in parts] == [
        ("(nothing == null) || nothing.field", "true"),
        ("nothing == null", "true"),
        ("nothing", "null"),
        ("has(nothing.x)", "false"),
    ]


def test_snapshot_has_sources_and_views_with_their_lines(policy):
    assert run("snapshot", *policy, "--query", "[notes[0].headings[0].line, words[-1].all]").json == [1, ["b"]]
    assert "--query" in run("snapshot", *policy, "--query", "a[").err


def test_snapshot_shows_a_view_that_fails_as_its_error(project):
    snapshot = run("snapshot", "--policy", write_policy(project, "views: {bad: 1 / 0, good: 1}")).json
    assert (snapshot["good"], list(snapshot["bad"])) == (1, ["error"])


def test_eval_needs_no_policy(project):
    assert run("eval", "'a' + 'b'").out == "ab\n"
    assert run_json("eval", "-1 + size([1, 2])").json == 1
    assert run("eval", "1 / 0").status == 2


def test_eval_gives_a_value_for_each_item_of_a_scope(project):
    policy = write_policy(project, "scopes: {n: {for: '[1, 2]', id: 'n{n}'}}")
    assert run_json("eval", "n * 10", "--policy", policy).json == {"n1": 10, "n2": 20}


def test_stats_give_a_time_for_each_rule_and_leave_the_report_alone(policy):
    result = run_json(*policy, "--stats")
    assert result.codes == ["N1"]
    assert sorted(line.split(" ms  ")[1] for line in result.err.splitlines()[1:]) == ["N1", "N2", "in all"]
