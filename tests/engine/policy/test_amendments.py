import pytest

from policy_check import PolicyCheckError, check
from support.cli import run, run_json
from support.policies import write, write_policy
from support.streams import log_policy, rules, text_of, typed

POLICY = """
sources: {notes: {text: 'notes/*'}}
rules:
  - code: N1
    name: short-note
    severity: warning
    for: notes
    as: note
    let: {length: size(note.text)}
    when: length < 5
    subject: '{note.name}'
    message: too short
    fix: Write more.
    examples:
      flags: [{files: {notes/a: x}}]
      passes: [{files: {notes/a: long enough}}]
"""


@pytest.fixture
def policy(project):
    return write_policy(write(project, {"notes/a": "x", "notes/b": "xy", "notes/c": "xyz"}), POLICY)


def amend(project, rules):
    write(project, {".policy-check.yaml": f"format: 1\npolicies:\n  ./policy.yaml:\n    rules: {rules}\n"})


@pytest.mark.parametrize(
    "unless", ["finding.subject == 'b'", "finding.path == 'notes/b'", "note.name == 'b'", "length == 2"]
)
def test_an_added_exception_reads_the_finding_and_the_rules_own_names(project, policy, unless):
    before = {finding.subject: finding.fingerprint for finding in check(project, policy).findings}
    amend(project, f'{{N1: {{severity: error, unless: ["{unless}"], fix: "Ask about {{note.name}}."}}}}')
    after = check(project, policy).findings
    assert [(f.subject, f.severity, f.fix) for f in after] == [(n, "error", f"Ask about {n}.") for n in "ac"]
    assert all(finding.fingerprint == before[finding.subject] for finding in after)


def test_exceptions_of_several_layers_add_up(project, policy):
    child = "{format: 1, name: child, version: 1.0.0, extends: ./policy.yaml,"
    write(project, {"child.yaml": child + " overrides: {rules: {short-note: {unless: length == 1}}}}"})
    amend(project, "{N1: {unless: length == 2}}")
    assert [finding.subject for finding in check(project, "child.yaml").findings] == ["c"]


def test_a_locked_rule_cannot_be_amended(project, policy):
    child = "{format: 1, name: child, version: 1.0.0, extends: ./policy.yaml, overrides: {lock: {rules: [N1]}}}"
    write(project, {"child.yaml": child})
    amend(project, "{N1: {unless: true}}")
    with pytest.raises(PolicyCheckError, match="rule N1 is locked"):
        check(project, "child.yaml")


def test_a_mistake_in_an_exception_is_shown_in_the_override_file(project, policy):
    amend(project, "{N1: {unless: lenght == 2}}")
    with pytest.raises(PolicyCheckError, match=r"(?s)\.policy-check\.yaml:4:.*did you mean `length`"):
        check(project, policy)


def test_the_rules_examples_run_as_written_and_the_amendments_with_it(project, policy):
    examples = "examples: {passes: [{files: {notes/a: x}}], flags: [{files: {notes/b: x}}]}"
    amend(project, f"{{N1: {{unless: \"finding.subject == 'a'\", {examples}}}}}")
    assert (run_json("test", policy).json["passed"], run("test", policy).status) == (4, 0)


def test_a_rule_on_records_can_be_amended(project):
    write(project, {"logs/a.jsonl": text_of(*typed("bad", "bad", "bad", "worse"))})
    policy = log_policy(project, rules(A="on: [$any], when: true"))
    amend(project, "{A: {unless: [finding.line == 2, \"event.value.type == 'worse'\"]}}")
    report = check(project, policy)
    assert ([finding.line for finding in report.findings], report.failures) == ([1, 3], [])
