"""How rules, scopes and modes run."""

import pytest

from policy_check import PolicyCheckError, check
from policy_check.base import limits
from support.policies import write, write_policy

PACKAGES = """
sources:
  folders: {entry: '*/'}
  readme: {text: '{package.path}/README'}
scopes:
  package: {for: folders, id: '{package.name}'}
"""

MODES = """
options:
  owner: {type: string, choices: "['ann', 'bo']", env: SAMPLE_OWNER}
  limit: {type: integer, min: 1}
modes:
  deep: {rules: also}
  totals:
    needs: [limit]
    output: {count: size(findings) + options.limit}
    text: 'up to {options.limit}'
rules:
  - {code: A1, name: a, severity: info, message: 'for {options.owner}'}
  - {code: B1, name: b, severity: info, modes: [deep], message: b}
  - {code: C1, name: c, severity: info, modes: [totals], message: c}
"""


def report(project, body, **arguments):
    return check(project, write_policy(project, body), **arguments)


def codes(project, body, **arguments):
    return [finding.code for finding in report(project, body, **arguments).findings]


def test_rule_that_cannot_be_evaluated_is_reported_and_the_others_still_run(project):
    body = """
        views:
          broken: "{'a': 1}.b"
        rules:
          - {code: A1, name: a, severity: info, when: broken, message: a}
          - {code: B1, name: b, severity: info, message: b}
    """
    result = report(project, body)
    assert [finding.code for finding in result.findings] == ["B1"]
    assert (result.status, result.exit_status("never")) == ("incomplete", 2)
    assert [(f.code, f.message.endswith("(at policy.yaml:5:21)")) for f in result.failures] == [("A1", True)]


def test_too_many_findings_are_a_failure_and_not_a_pass(project):
    count = limits.MAX_FINDINGS_PER_RULE + 1
    body = f"rules:\n  - {{code: A1, name: a, severity: info, for: range({count}), subject: '{{item}}', message: m}}"
    assert "more than" in report(project, body).failures[0].message


def test_findings_with_one_fingerprint_are_reported_once_at_the_first_place(project):
    write(project, {"a.txt": "x\ny\nx\n"})
    body = """
        sources: {file: {text: a.txt}}
        rules:
          - {code: A1, name: a, severity: info, for: file.lines, subject: '{item.text}', message: m}
    """
    found = [(f.subject, f.position, f.details) for f in report(project, body).findings]
    assert found == [("x", "a.txt:1", {"occurrences": 2}), ("y", "a.txt:2", {})]


def test_fingerprint_is_the_same_in_every_release(project):
    body = "rules:\n  - {code: A1, name: a, severity: info, at: \"'x.md'\", subject: s, message: m}"
    assert report(project, body).findings[0].fingerprint == "d0549b7db6c74b17"


def test_checks_inherit_from_their_rule(project):
    body = """
        rules:
          - code: A1
            name: a
            severity: error
            for: '[1, 2, 3]'
            when: item > 1
            subject: '{item}'
            message: plain
            checks:
              - {when: item < 3}
              - {when: item == 3, message: special, severity: info}
    """
    found = [(f.subject, f.message, f.severity) for f in report(project, body).findings]
    assert found == [("2", "plain", "error"), ("3", "special", "info")]


def test_a_rules_conditions_guard_those_of_its_checks(project):
    body = """
        rules:
          - code: A1
            name: a
            severity: error
            for: '[null, {"size": 3}]'
            unless: item == null
            checks:
              - {when: item.size > 2, message: large}
    """
    result = report(project, body)
    assert ([finding.message for finding in result.findings], list(result.failures)) == (["large"], [])


def test_whatever_reads_a_scope_runs_once_for_each_item(project):
    write(project, {"a/README": "", "b/x": "", "c/x": ""})
    rules = """rules:
  - {code: A1, name: a, severity: info, when: '!readme.exists', message: m}
  - {code: B1, name: b, severity: info, message: m}
modes:
  default: {output: {missing: 'readme.exists ? null : package.name'}}
"""
    result = report(project, PACKAGES + rules)
    assert [(f.code, f.scope) for f in result.findings] == [("A1", "b"), ("A1", "c"), ("B1", None)]
    assert result.to_json()["missing"] == ["b", "c"]


def test_final_rule_stops_only_its_own_scope(project):
    write(project, {"a/README": "", "b/x": ""})
    rules = """rules:
  - {code: A1, name: a, severity: error, final: true, when: '!readme.exists', message: m}
  - {code: B1, name: b, severity: info, when: package != null, message: m}
"""
    assert [(f.code, f.scope) for f in report(project, PACKAGES + rules).findings] == [("A1", "b"), ("B1", "a")]


def test_final_rule_of_the_target_stops_everything_and_may_name_the_status(project):
    write(project, {"a/x": ""})
    rules = """rules:
  - {code: B1, name: b, severity: info, when: package != null, message: m}
  - {code: A1, name: a, severity: error, final: true, status: lost, message: m}
"""
    result = report(project, PACKAGES + rules)
    assert (result.status, [finding.code for finding in result.findings]) == ("lost", ["A1"])


def test_required_rule_guards_another_even_when_it_is_off(project):
    body = """
        rules:
          - {code: A1, name: a, severity: error, message: m}
          - {code: B1, name: b, severity: error, requires: [A1], when: 1 / 0 == 1, message: m}
        overrides: {rules: {A1: off}}
    """
    assert report(project, body).status == "healthy"


def test_mode_adds_to_the_default_rules_or_replaces_them(project):
    assert codes(project, MODES) == ["A1"]
    assert codes(project, MODES, options={"deep": True}) == ["A1", "B1"]
    totals = report(project, MODES, options={"totals": True, "limit": 5})
    assert ([f.code for f in totals.findings], totals.to_json()["count"], totals.texts) == (["C1"], 6, ["up to 5"])


def test_text_of_the_whole_run_can_join_the_outputs_of_a_scope(project):
    write(project, {"a/README": "first", "b/README": "second"})
    body = PACKAGES + "modes: {default: {output: {titles: readme.text}, text: '{output.titles}'}}"
    assert report(project, body).texts == ["first, second"]


def test_a_quiet_mode_shares_its_pipe_with_no_other(project):
    body = "modes: {csv: {quiet: true, text: a}, dot: {rules: also, text: b}}"
    with pytest.raises(PolicyCheckError, match="--csv and --dot cannot be used together"):
        report(project, body, options={"csv": True, "dot": True})


def test_variable_stands_in_for_an_option(project, monkeypatch):
    monkeypatch.setenv("SAMPLE_OWNER", "bo")
    assert report(project, MODES, allow_env=["SAMPLE_OWNER"]).findings[0].message == "for bo"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"totals": True}, "--totals needs --limit"),
        ({"limit": 1}, "--limit goes with --totals"),
        ({"totals": True, "limit": 0}, "--limit must be at least 1"),
        ({"owner": "anne"}, "did you mean `ann`"),
        ({"deeep": True}, "did you mean `--deep`"),
    ],
)
def test_bad_option_is_refused(project, options, expected):
    with pytest.raises(PolicyCheckError, match=expected):
        report(project, MODES, options=options)
