"""Independent repairs share their checks, and come to what they would one at a time."""

import errno
import json
import os
import random

import pytest

from policy_check import check
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.execution import Executor
from policy_check.repair.request import RepairRequest
from policy_check.run.api import run
from policy_check.run.discovery import Project
from policy_check.tree.disk import DiskTree
from support.disks import needs_letter_case
from support.policies import write_policy
from support.repairs import PACKAGES, build, contents

INDEPENDENT = PACKAGES.replace("    safety:", "    independent: true\n    safety:")
BY_PACKAGE = "repairing: {unit: package, keep_if: \"findings.all(finding, finding.severity != 'error')\"}\n"
BY_FINDING = "repairing: {unit: finding}\n"
BOXES = """
sources: {list: {markdown: list.md}}
rules:
  - {code: B1, name: open, severity: warning, for: list.checkboxes, when: item.box == ' ', subject: '{item.text}',
     message: m, repair: tick}
repairs:
  tick: {description: d, safety: safe, steps: [{replace_in_line: list.md, line: item.line, old: '- [ ]', new: '- [x]'}]}
repairing: {unit: finding}
"""


def repaired(target, files, policy, **flags):
    flags = {"repair": True, "unsafe_repairs": True, "audit": False} | flags
    return check(build(target, files), write_policy(target.parent, policy), **flags)


def outcomes(report):
    return sorted((each["action"], each["path"], each["success"]) for each in report.repairs_performed)


def packages(count):
    return {f"packages/P{number}/settings.json": "{}" for number in range(count)}


@pytest.mark.parametrize("repairing", [BY_PACKAGE, BY_FINDING])
@pytest.mark.parametrize("seed", range(4))
def test_a_batch_ends_as_its_units_would_alone(tmp_path, repairing, seed):
    chance = random.Random(seed)
    names = [chance.choice([name, name.upper()]) for name in "abcdef"]
    files = {f"packages/{name}/settings.json": chance.choice(["{}", "{", '{"timeout": 1}']) for name in names}
    files |= {"packages/Empty/": None, "scraps/x": "", "scraps/y": ""}
    alone, batched = (tmp_path.resolve() / name / "target" for name in ("alone", "batched"))
    one_by_one = repaired(alone, files, PACKAGES + repairing)
    together = repaired(batched, files, INDEPENDENT + repairing)
    assert contents(batched) == contents(alone)
    assert (together.findings, together.notices) == (one_by_one.findings, one_by_one.notices)


@pytest.mark.parametrize(
    ("policy", "files"),
    [
        pytest.param(INDEPENDENT + BY_PACKAGE, packages, marks=needs_letter_case),
        (INDEPENDENT + BY_FINDING, lambda count: {f"scraps/{number}": "" for number in range(count)}),
        (BOXES, lambda count: {"list.md": "".join(f"- [ ] {number}\n" for number in range(count))}),
    ],
    ids=["moved items", "findings", "lines of one file"],
)
def test_the_number_of_checks_does_not_grow_with_the_units(tmp_path, monkeypatch, policy, files):
    checks, original = [], Evaluation.check

    def counting(*arguments, **keywords):
        checks[-1] += 1
        return original(*arguments, **keywords)

    monkeypatch.setattr(Evaluation, "check", counting)
    for count in (2, 20):
        checks.append(0)
        assert not repaired(tmp_path.resolve() / str(count) / "target", files(count), policy).findings
    assert checks[0] == checks[1]


def test_an_edit_that_fails_does_not_hold_up_the_others_in_its_file(target):
    report = repaired(target, {"list.md": "- [ ] a\n* [ ] b\n- [ ] c\n- [ ] d\n"}, BOXES)
    assert (target / "list.md").read_text() == "- [x] a\n* [ ] b\n- [x] c\n- [x] d\n"
    assert [success for _, _, success in outcomes(report)] == [False, True, True, True]


def test_findings_that_rewrite_one_file_take_turns(target):
    policy = """
sources: {data: {json: data.json}}
rules: [{code: K1, name: key, severity: error, for: "['a', 'b']", unless: item in data.value, subject: '{item}',
         message: m, repair: add}]
repairs:
  add:
    description: d
    safety: safe
    independent: true
    steps: [{write: data.json, json: 'data.value.merge({item: 1})'}]
repairing: {unit: finding, rounds: 1}
"""
    repaired(target, {"data.json": "{}"}, policy)
    assert json.loads((target / "data.json").read_text()) == {"a": 1, "b": 1}


def test_a_repair_that_is_not_independent_never_removes_both_of_two_twins(target):
    policy = """
sources: {copies: {text: '*.txt'}}
rules: [{code: T1, name: twin, severity: error, for: copies, when: size(copies) > 1, message: m, repair: drop}]
repairs: {drop: {description: d, safety: safe, steps: [{discard: '{item.path}'}]}}
repairing: {unit: finding}
"""
    repaired(target, {"a.txt": "same", "b.txt": "same"}, policy)
    assert contents(target) == {"b.txt": b"same"}


def test_a_unit_that_cannot_be_written_fails_alone_and_the_run_exits_2(target, monkeypatch):
    original = os.open

    def refusing(path, flags, *rest, **keywords):
        if "locked" in str(path) and flags & os.O_CREAT:
            raise PermissionError(errno.EACCES, "Permission denied")
        return original(path, flags, *rest, **keywords)

    build(target, {"packages/locked/settings.json": "{}", "packages/open/settings.json": "{}"})
    monkeypatch.setattr(os, "open", refusing)
    report = repaired(target, {}, INDEPENDENT + BY_PACKAGE)
    assert [(each["scope"], each.get("blocked")) for each in report.repairs_performed] == [
        ("locked", "unwritable"),
        ("open", None),
    ]
    assert (report.status, report.exit_status()) == ("degraded", 2)


@pytest.mark.parametrize("unit", ["target", "package", "finding"])
def test_a_request_can_name_findings_and_scope_items(target, unit):
    files = {f"packages/{name}/settings.json": "{}" for name in "abc"}
    policy = write_policy(target.parent, f"{PACKAGES}repairing: {{unit: {unit}}}\n")
    first = check(build(target, files), policy).findings[0]
    request = RepairRequest(repair=True, fingerprints=frozenset([first.fingerprint]), scope_items=frozenset("c"))
    report = run(Project(target).jobs([policy]), DiskTree(), Executor(), request)
    assert ([finding.scope for finding in report.findings], report.notices) == (["b"], [])


@pytest.mark.parametrize("unit", ["target", "finding"])
def test_a_joint_edit_counts_as_done_only_if_it_changed_something(target, unit):
    policy = BOXES.replace("[x]", """[{item.text == "a" ? "x" : " "}]""").replace("unit: finding", f"unit: {unit}")
    policy = policy.replace("safety:", "independent: true, detail: '{item.text}', safety:")
    report = repaired(target, {"list.md": "- [ ] a\n- [ ] b\n- [ ] c\n"}, policy)
    assert (target / "list.md").read_text() == "- [x] a\n- [ ] b\n- [ ] c\n"
    errors = [each.get("error") for each in report.repairs_performed]
    assert (errors.count(None), set(errors)) == (1, {None, "its steps change nothing"})


def test_a_dry_run_checks_once_less_than_the_repair(target, monkeypatch):
    checks, original = [], Evaluation.check
    monkeypatch.setattr(Evaluation, "check", lambda *given, **named: checks.append(1) or original(*given, **named))
    planned = repaired(target, packages(2), INDEPENDENT + BY_PACKAGE, dry_run=True).repairs_planned
    in_dry_run = len(checks)
    assert repaired(target, {}, INDEPENDENT + BY_PACKAGE).repairs_performed == planned
    assert len(checks) - in_dry_run == in_dry_run + 1
