"""The loop, through the library's `check`."""

import json
import os
from pathlib import Path

import pytest

from policy_check import check
from policy_check.base.errors import PolicyCheckError
from policy_check.repair import mender
from policy_check.repair.differences import merge
from support import locks
from support.disks import needs_letter_case, posix_only
from support.policies import write_policy
from support.repairs import PACKAGES, build, contents

NO_ERRORS = "findings.all(finding, finding.severity != 'error')"

COUNTER = """
sources:
  counter: {{json: counter.json}}
rules:
  - {{code: C1, name: low, severity: error, when: counter.value.n < 3, message: 'is {{counter.value.n}}', repair: step}}
repairs:
  step: {{description: d, safety: safe, steps: [{{set: counter.json, keys: "['n']", value: {next}}}]}}
repairing: {repairing}
"""


@pytest.fixture
def repaired(target):
    def run(files, policy=PACKAGES, repairing=None, **flags):
        policy += f"repairing: {json.dumps(repairing)}\n" if repairing else ""
        return check(build(target, files), write_policy(target.parent, policy), **{"repair": True} | flags)

    return run


def outcomes(report):
    return [(entry["action"], entry.get("scope"), entry.get("error")) for entry in report.repairs_performed]


def test_a_later_round_repairs_what_an_earlier_one_brought_to_light(repaired, target):
    report = repaired({"packages/a/": None})
    assert json.loads((target / "packages/a/settings.json").read_text()) == {"name": "a", "timeout": 30}
    assert report.status == "healthy"
    common = {"success": True, "path": "packages/a/settings.json", "scope": "a"}
    assert report.repairs_performed == [
        {"action": "createSettings", **common},
        {"action": "addTimeout", "detail": "30 seconds", **common},
    ]


def test_repairs_run_in_the_order_of_their_definitions(repaired):
    report = repaired({"packages/a/": None, "packages/B/settings.json": "{}"})
    assert [action for action, _, _ in outcomes(report)] == ["addTimeout", "createSettings", "rename", "addTimeout"]


def test_findings_as_units_are_taken_in_that_order_too(repaired):
    report = repaired({"packages/a/": None, "packages/b/settings.json": "{}"}, repairing={"unit": "finding"})
    assert [(action, scope) for action, scope, _ in outcomes(report)][:2] == [
        ("addTimeout", "b"),
        ("createSettings", "a"),
    ]


def test_with_nothing_to_try_the_report_has_no_repairs(repaired):
    report = repaired({"packages/a/settings.json": '{"timeout": 1}'})
    assert "repairs_performed" not in report.to_json()
    assert report.notices == ["there was nothing to repair"]


@pytest.mark.parametrize("unit", ["target", "package", "finding"])
def test_an_unsafe_repair_waits_for_its_flag(repaired, target, unit):
    report = repaired({"scraps/x": ""}, repairing={"unit": unit})
    assert report.notices == ["1 finding can be repaired only with --unsafe-repairs"]
    assert (target / "scraps/x").exists()
    assert outcomes(repaired({}, repairing={"unit": unit}, unsafe_repairs=True)) == [("dropScrap", None, None)]
    assert not (target / "scraps/x").exists()


def test_a_mode_runs_only_its_own_safe_repairs(repaired):
    files = {"packages/a/": None, "packages/b/settings.json": "{}", "scraps/x": ""}
    assert outcomes(repaired(files, repair=False, options={"timeouts": True})) == [("addTimeout", "b", None)]


def test_no_policy_can_make_a_plain_check_write(repaired, target):
    always_on = "  default: {repairs: [createSettings]}\n"
    repaired({"packages/a/": None}, PACKAGES + always_on, repair=False)
    by_default = "  on: {description: d, takes: {type: integer, default: 1}, repairs: [createSettings]}\n"
    with pytest.raises(PolicyCheckError, match="would always be on"):
        repaired({}, PACKAGES + by_default, repair=False)
    assert contents(target / "packages/a") == {}


@pytest.mark.parametrize(
    "change", ["repairs: {createSettings: off}", "rules: {P2: off}", "waivers: [{rule: P2, reason: later}]"]
)
def test_what_is_switched_off_or_waived_is_not_repaired(repaired, change):
    assert outcomes(repaired({"packages/a/": None}, f"{PACKAGES}overrides: {{{change}}}\n")) == []


@needs_letter_case
def test_a_unit_that_fails_keep_if_is_untouched_and_does_not_block_the_others(repaired, target):
    repairing = {"unit": "package", "keep_if": NO_ERRORS, "failure": "{package.name}: {findings.map(f, f.code)}"}
    report = repaired({"packages/Hopeless/settings.json": "{", "packages/b/settings.json": "{}"}, repairing=repairing)
    assert outcomes(report) == [("rename", "Hopeless", "hopeless: P3"), ("addTimeout", "b", None)]
    assert contents(target / "packages/Hopeless") == {"settings.json": b"{"}


def test_the_target_as_one_unit_is_kept_or_refused_whole(repaired, target):
    report = repaired(
        {"packages/a/settings.json": "{", "packages/b/settings.json": "{}"}, repairing={"keep_if": NO_ERRORS}
    )
    assert outcomes(report) == [("addTimeout", "b", "not written, as this would remain: P3 (cannot be read)")]
    assert (target / "packages/b/settings.json").read_text() == "{}"


@needs_letter_case
def test_a_unit_is_followed_when_its_repair_moves_it(repaired):
    repairing = {"unit": "package", "keep_if": NO_ERRORS, "success": "{package.name} is sound"}
    report = repaired({"packages/A/": None, "packages/c/settings.json": '{"timeout": 1}'}, repairing=repairing)
    assert outcomes(report) == [("createSettings", "A", None), ("rename", "A", None), ("addTimeout", "a", None)]
    assert (report.status, report.notices) == ("healthy", ["a is sound"])


def test_an_item_that_another_program_adds_meanwhile_is_not_taken_into_the_unit(repaired, target, monkeypatch):
    def merge_and_intrude(layer, into):
        merge(layer, into)
        build(target, {"packages/newcomer/settings.json": "{"})

    monkeypatch.setattr(mender, "merge", merge_and_intrude)
    report = repaired({"packages/a/settings.json": "{}"}, repairing={"unit": "package", "keep_if": NO_ERRORS})
    assert outcomes(report) == [("addTimeout", "a", None)]


@needs_letter_case
def test_findings_as_units_go_on_to_those_that_appear(repaired):
    assert repaired({"packages/A/": None}, repairing={"unit": "finding"}).status == "healthy"


def test_a_hopeless_unit_with_nothing_to_try_is_explained(repaired):
    repairing = {"unit": "package", "keep_if": NO_ERRORS, "failure": "{package.name} needs a person"}
    report = repaired({"packages/a/settings.json": "{"}, repairing=repairing)
    assert (outcomes(report), report.notices) == ([], ["a needs a person"])


def test_unless_exempts_a_unit(repaired):
    repairing = {"unit": "package", "unless": ["false", "package.name == 'a' && findings != []"]}
    report = repaired({"packages/a/settings.json": "{}", "packages/b/settings.json": "{}"}, repairing=repairing)
    assert outcomes(report) == [("addTimeout", "b", None)]
    assert report.notices == ["a is exempt from repairs, by its policy"]


@needs_letter_case
def test_a_repair_that_cannot_be_planned_fails_alone(repaired):
    files = {"packages/A/settings.json": "{}", "packages/a/settings.json": '{"timeout": 1}'}
    refusal = "cannot move packages/A: packages/a exists, and a move replaces nothing"
    assert outcomes(repaired(files)) == [("addTimeout", "A", None), ("rename", "A", refusal)]


def test_nothing_is_written_if_a_rule_cannot_be_evaluated_on_the_result(repaired, target):
    policy = PACKAGES.replace("'!has(settings.value.timeout)'", "settings.value.timeout == 0")
    [(_, _, error)] = outcomes(repaired({"packages/a/": None}, policy))
    assert "P4 cannot be evaluated on the result" in error
    assert contents(target / "packages/a") == {}


@pytest.mark.parametrize(
    ("step", "repairing", "written", "error"),
    [
        ("counter.value.n + 1", "{rounds: 3}", 3, None),
        ("counter.value.n + 1", "{rounds: 2}", 0, "not written, as the repairs do not settle: C1 (is 2)"),
        ("counter.value.n + 1", "{rounds: 2, keep_if: true}", 2, None),
        ("1 - counter.value.n", "{rounds: 99}", 0, "not written, as the repairs do not settle: C1 (is 0)"),
        ("counter.value.n", "{}", 0, "its steps change nothing"),
    ],
    ids=["enough rounds", "too few", "keep_if decides", "goes in a circle", "stands still"],
)
def test_rounds_are_bounded_and_stop_without_progress(repaired, target, step, repairing, written, error):
    report = repaired({"counter.json": '{"n": 0}'}, COUNTER.format(next=step, repairing=repairing))
    assert outcomes(report) == [("step", None, error)]
    assert json.loads((target / "counter.json").read_text()) == {"n": written}


def test_an_error_in_a_step_points_into_the_policy(repaired):
    [(_, _, error)] = outcomes(repaired({"counter.json": '{"n": 0}'}, COUNTER.format(next="1 / 0", repairing="{}")))
    assert "policy.yaml:9:" in error


def test_findings_are_found_afresh_after_each_repair(repaired, target):
    policy = """
sources:
  list: {json: list.json}
rules:
  - code: L1
    name: repeated
    severity: error
    for: list.value.distinct()
    when: list.value.filter(other, other.lowerAscii() == item.lowerAscii()).size() > 1
    subject: '{item}'
    message: is repeated
    repair: drop
repairs:
  drop: {description: d, safety: safe, steps: [{unset: list.json, keys: [list.value.indexOf(item)]}]}
repairing: {rounds: 1}
"""
    repaired({"list.json": '["a", "b", "A", "B", "c"]'}, policy)
    assert sorted(json.loads((target / "list.json").read_text().lower())) == ["a", "b", "c"]


def test_a_step_can_repeat_and_have_conditions(repaired, target):
    policy = """
sources:
  made: {entry: made}
rules: [{code: M1, name: missing, severity: error, when: '!made.exists', message: m, repair: make}]
repairs:
  make:
    description: d
    safety: safe
    let: {names: "['a', 'b', 'c']"}
    steps:
      - {create: 'made/{name}', for: names, as: name, unless: name == 'b', text: '{name}'}
      - {mkdir: never, when: false}
"""
    repaired({}, policy)
    assert contents(target) == {"made/": None, "made/a": b"a", "made/c": b"c"}


@posix_only
def test_a_policy_that_is_not_bundled_reaches_outside_only_with_allow_path(repaired, target):
    policy = """
params: {where: {default: made, description: d}}
rules: [{code: M1, name: always, severity: error, message: m, repair: make}]
repairs: {make: {description: d, safety: safe, steps: [{mkdir: '{params.where}', outside: true}]}}
repairing: {keep_if: true, rounds: 1}
"""
    outside = build(target.parent / "outside", {})
    build(target, {"link": Path("../outside")})
    for where in ("../outside/made", "link/made", f"{outside}/made"):
        [(_, _, error)] = outcomes(repaired({}, policy, params={"where": where}))
        assert "--allow-path" in error
    assert contents(outside) == {}
    repaired({}, policy, params={"where": "link/made"}, allow_paths=[outside])
    assert contents(outside) == {"made/": None}


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_unit_whose_lock_is_held_is_skipped(repaired, target, dry_run):
    build(target, {"packages/a/settings.json": "{}", "packages/b/settings.json": "{}"})
    lock = {"file": "{package.path}/lock", "semaphore": f"{os.getpid()}-{{package.name}}"}
    with locks.held(target / "packages/a/lock", f"{os.getpid()}-a"):
        report = repaired({}, repairing={"unit": "package", "lock": lock}, dry_run=dry_run)
    held, free = report.repairs_planned if dry_run else report.repairs_performed
    assert (held["success"], free["success"]) == (False, True)
    assert "another program holds the lock" in held["error"]
    assert (target / "packages/a/settings.json").read_text() == "{}"
    assert (target / "packages/b/lock").exists() == (not dry_run and os.name != "nt")


@pytest.mark.parametrize("lock", ["../lock", ".git/lock"])
def test_a_lock_file_obeys_the_trust_rule(repaired, target, lock):
    report = repaired({"packages/a/settings.json": "{}", ".git/": None}, repairing={"lock": lock})
    assert not report.repairs_performed[0]["success"]
    assert not (target / lock).exists()


@posix_only
def test_a_lock_can_be_named_for_the_target_as_it_was_given(target):
    build(target, {"packages/a/settings.json": "{}"})
    lock = "{file: '{given_path.basename()}.lock', semaphore: '{item}', for: '[1, 2]'}"
    policy = write_policy(target.parent, f"{PACKAGES}repairing: {{lock: {lock}}}\n")
    assert check(build(target.parent, {"alias": Path("target")}) / "alias", policy, repair=True).status == "healthy"
    assert (target / "alias.lock").exists()


@pytest.mark.skipif(os.name != "nt", reason="needs a file system that ignores case")
def test_where_case_is_ignored_a_move_that_changes_only_case_is_refused(repaired, target):
    [attempt] = repaired({"packages/A/settings.json": '{"timeout": 1}'}).repairs_performed
    assert "packages/a exists" in attempt["error"]
    assert os.listdir(target / "packages") == ["A"]
