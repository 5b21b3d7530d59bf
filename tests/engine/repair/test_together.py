"""A repair that mends all its findings at once."""

import json

import pytest

from policy_check import PolicyCheckError, check
from support.policies import write, write_policy
from support.streams import check_log, rules

LISTS = """
sources:
  files: {json: '*.json'}
scopes:
  file: {for: files, id: '{file.name}'}
rules:
  - {code: N1, name: negative, severity: error, for: file.value, when: item < 0, subject: '{item}', message: m,
     repair: flip}
  - {code: N2, name: zero, severity: info, when: 0 in file.value, message: m}
repairs:
  flip:
    description: d
    safety: safe
    when: item > -100
    together: numbers
    let:
      flipped: 'file.value.map(number, number in numbers ? -number : number)'
    steps: [{set: '{file.path}', keys: [], value: flipped}]
    detail: '{numbers} among {findings.map(finding, finding.code)}'
"""


def test_steps_run_once_in_each_scope_for_the_findings_that_they_apply_to(project):
    write(project, {"a.json": "[-1, 0, -2, -100]", "b.json": "[-3]"})
    report = check(project, write_policy(project, LISTS), repair=True)
    assert json.loads((project / "a.json").read_text()) == [1, 0, 2, -100]
    assert json.loads((project / "b.json").read_text()) == [3]
    assert report.repairs_performed[0]["detail"] == "-1, -2 among N1, N1, N1, N2; -3 among N1"


def test_waived_finding_is_left_out(project):
    write(project, {"a.json": "[-1, -2]"})
    waiver = "overrides: {waivers: [{rule: N1, subject: '-2', reason: a debt}]}"
    check(project, write_policy(project, LISTS + waiver), repair=True)
    assert json.loads((project / "a.json").read_text()) == [1, -2]


def test_rule_on_records_is_refused(project):
    repairs = "repairs: {fix: {description: d, safety: safe, together: all, steps: [{reframe: '{log.path}'}]}}"
    with pytest.raises(PolicyCheckError, match="cannot have `together`"):
        check_log(project, rules(A1="on: [a], repair: fix") + repairs, [])
