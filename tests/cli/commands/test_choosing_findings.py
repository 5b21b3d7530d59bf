import pytest

from policy_check import check
from support.cli import run, run_json
from support.policies import write, write_policy

POLICY = """
sources: {notes: {text: 'notes/*'}, folder: {entry: notes}}
repairs:
  fill: {description: Fill it., safety: safe, steps: [{write: '{item.path}', text: x}]}
  drop: {description: Drop it., safety: unsafe, steps: [{discard: '{item.path}'}]}
rules:
  - {code: NONE, name: no-notes, severity: error, when: '!folder.exists', message: no notes, final: true}
  - {code: A, name: empty, severity: warning, for: notes, when: item.text == '', subject: '{item.name}',
     message: '{item.name} is empty', fix: Fill it., repair: fill}
  - {code: B, name: junk, severity: warning, for: notes, when: item.text == 'junk', message: junk, repair: drop}
  - {code: C, name: old, severity: info, for: notes, when: item.text == 'old', message: it is old, background: true,
     items: '[item.name]'}
"""


@pytest.fixture(autouse=True)
def notes(project):
    write(project, {**{f"notes/{n}": "" for n in range(9)}, "notes/j": "junk", "notes/o": "old"})
    write_policy(project, POLICY)


def checked(*flags):
    return run("--policy", "policy.yaml", *flags)


def test_the_text_report_groups_folds_and_names_the_flags_of_each_repair():
    out = checked().out
    assert out.count("Fix: Fill it.") == 1
    assert ("4 is empty" in out, "5 is empty" in out, "it is old" in out) == (True, False, False)
    assert "... and 4 more, which --all shows" in out
    assert "C  1 note on finished or future work" in out
    assert "9 findings can be repaired with --repair.\n1 finding can be repaired with --repair --unsafe-repairs." in out
    unfolded = checked("--all").out
    assert ("8 is empty" in unfolded, "it is old" in unfolded, "--all" in unfolded) == (True, True, False)


def test_a_finding_has_its_items_and_its_repair(project):
    *_, junk, old = check(project, "policy.yaml").findings
    assert junk.repair == {"name": "drop", "description": "Drop it.", "safe": False}
    assert (old.to_json()["items"], old.to_json()["background"], "items" in junk.to_json()) == (["o"], True, False)


def test_only_reports_repairs_and_replays_the_named_rules(project):
    assert run_json("--policy", "policy.yaml", "--only", "junk,c", project).codes == ["B", "C"]
    assert run_json("audit", "replay", "latest").codes == ["B", "C"]
    assert [finding.code for finding in check(project, "policy.yaml", only=["B"]).findings] == ["B"]
    checked("--only", "B", "--repair", "--unsafe-repairs")
    assert ((project / "notes/j").exists(), (project / "notes/0").read_text()) == (False, "")


def test_only_refuses_a_rule_that_is_unknown_or_would_not_run(project):
    assert "there is no rule `Z`" in checked("--only", "Z").err
    write(project, {".policy-check.yaml": "{format: 1, policies: {./policy.yaml: {rules: {B: off}}}}"})
    assert "rule B would not run: it is switched off" in checked("--only", "B").err


def test_only_does_not_pass_where_there_is_nothing_to_check(tmp_path):
    result = checked("--only", "A", write(tmp_path / "elsewhere", {"a": ""}))
    assert (result.status, "NONE stops the check" in result.out) == (2, True)


def test_a_policys_own_flag_of_the_same_name_wins(project):
    write_policy(project, "modes: {only: {text: mine, quiet: true}}")
    assert checked("--only").out == "mine\n"
