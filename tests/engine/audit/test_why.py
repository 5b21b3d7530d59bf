import time

import pytest

from policy_check.audit import recorder
from support.cli import run, run_json
from support.ledgers import ONE_OPEN, TWO_OPEN, Notes
from support.policies import write, write_policy


def why(*arguments):
    return run_json("audit", "why", *(arguments or ["N1"])).json


def changed_settings(explanation):
    keys = ("name", "previous", "value", "layer", "version", "line")
    return [tuple(setting[key] for key in keys) for setting in explanation["settings"] if setting["changed"]]


def test_an_edit_is_blamed_on_the_project_and_named(notes):
    before = notes.record()
    notes.write(a=TWO_OPEN, b="new")
    first, last = notes.record(), notes.record()

    explanation = why()

    assert [explanation[key]["id"] for key in ("previous_run", "run", "last_run")] == [before, first, last]
    assert (explanation["cause"], explanation["changed_inputs"]) == ("project", ["notes/a.md", "notes/b.md"])
    assert (explanation["runs"], explanation["returned"], changed_settings(explanation)) == (2, None, [])


def test_an_override_is_blamed_on_the_policy_although_its_file_lies_in_the_project(notes):
    notes.check()
    notes.override("rules: {N1: error}\n    params: {max_open: 0}")
    notes.check()

    explanation = why()

    assert (explanation["cause"], explanation["changed_inputs"]) == ("policy", [])
    assert changed_settings(explanation) == [
        ("severity", "warning", "error", ".policy-check.yaml", None, 4),
        ("max_open", 1, 0, ".policy-check.yaml", None, 5),
    ]


def test_set_is_named_as_the_layer(notes):
    notes.check()
    notes.check("--set", "max_open=0")

    assert changed_settings(why()) == [("max_open", 1, 0, "--set", None, None)]


def test_a_parameter_in_an_included_file_belongs_to_the_including_policy(notes):
    notes.check()
    declaration = "  max_open: {default: 1, min: 0, max: 99, description: How many unticked boxes a note may have.}\n"
    write(notes.policy.parent, {"limits.yaml": "params:\n" + declaration.replace("default: 1", "default: 0")})
    notes.revise((declaration, ""), ("params:\n", "include: [limits.yaml]\nparams:\n"))
    notes.check()

    assert changed_settings(why()) == [("max_open", 1, 0, "sample", "1.1.0", 2)]
    assert why()["settings"][1]["file"].endswith("/limits.yaml")


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [((2, 2), (1, 3), "either"), ((3, 1), (1, 2), "both"), ((3, 2), (1, 3), "policy"), ((2, 1), (1, 3), "project")],
)
def test_when_both_changed_each_policy_is_tried_on_the_other_runs_inputs(notes, before, after, cause):
    for limit, open_items in (before, after):
        notes.write(a=ONE_OPEN * open_items)
        notes.check("--set", f"max_open={limit}")

    explanation = why()

    assert (explanation["cause"], explanation["policy_changed"], explanation["project_changed"]) == (cause, True, True)


def test_a_new_rule_that_reads_a_new_file_is_blamed_on_the_policy(notes):
    write(notes.project, {"README.md": "x"})
    notes.check()
    notes.write(b="unrelated")
    rule = "  - {code: N3, name: short, severity: info, when: size(readme.text) < 9, message: short}\n"
    notes.revise(("sources:\n", "sources:\n  readme: {text: README.md}\n"), ("rules:\n", f"rules:\n{rule}"))
    notes.check()

    explanation = why("N3")

    assert explanation["cause"] == "policy"
    assert [(change["name"], change["change"]) for change in explanation["policy_changes"]] == [("N3", "added")]


def test_a_change_in_a_view_that_the_rule_reads_is_named(notes):
    notes.write(a="ASAP")
    notes.check()
    notes.revise(("line.text.findAll", "line.text.lowerAscii().findAll"))
    notes.check()

    assert [(change["kind"], change["name"]) for change in why("N2")["policy_changes"]] == [("definitions", "words")]


def test_an_expired_waiver_is_blamed_on_the_clock(notes, monkeypatch):
    notes.write(a=TWO_OPEN)
    notes.override("waivers: [{rule: N1, reason: later, until: 2020-01-31}]")
    with monkeypatch.context() as then:
        then.setattr(time, "time", lambda: 1_580_000_000.0)
        assert notes.check().codes == []
    notes.write(b="unrelated")
    notes.check()

    assert why()["cause"] == "clock"


def test_a_removed_waiver_is_named(notes):
    notes.write(a=TWO_OPEN)
    notes.override("waivers: [{rule: N1, reason: later}]")
    notes.check()
    notes.override("waivers: []")
    notes.check()

    assert "waiver of N1  removed  .policy-check.yaml:4" in run("audit", "why", "N1").out


def test_a_finding_that_an_earlier_release_missed_is_blamed_on_the_engine(notes, monkeypatch):
    notes.write(a=TWO_OPEN)
    with monkeypatch.context() as earlier:
        earlier.setattr(recorder, "VERSION", "0.0.1")
        earlier.setattr("policy_check.evaluate.waivers.Waivers.sort_into", lambda *_: None)
        notes.check("--no-cache")
    notes.check()

    assert why()["cause"] == "engine"


def test_the_rule_is_shown_as_it_stood_then(notes):
    notes.write(a=TWO_OPEN)
    notes.check()
    notes.revise(("Close some.", "Close one."))
    notes.check()

    explanation = why()

    assert (explanation["cause"], explanation["policy"]["version"]) == ("first-run", "1.0.0")
    assert "fix: Close some." in explanation["rule"]["text"]


def test_a_finding_that_came_back_has_both_appearances_explained(notes):
    notes.write(a=TWO_OPEN)
    first = notes.record()
    notes.write(a=ONE_OPEN)
    notes.check()
    again, _ = (notes.record("--set", "max_open=0") for _ in range(2))

    explanation = why()

    assert (explanation["run"]["id"], explanation["returned"]["run"]["id"]) == (first, again)
    assert explanation["returned"]["cause"] == "policy"
    assert f"Raised again, after it had gone, in run {again}" in run("audit", "why", "N1").out


def test_runs_of_another_policy_or_mode_are_not_taken_for_the_one_before(notes):
    notes.revise(("rules:", "modes:\n  count: {description: Count., output: {notes: size(notes)}}\nrules:"))
    other = write_policy(notes.policy.parent, "", "other.yaml")
    other.write_text(other.read_text().replace("sample", "other"))
    before = notes.record()
    notes.write(a=TWO_OPEN)
    for _ in range(2):
        notes.check("--count")
        assert run("--policy", other).status == 0
        notes.check()

    assert (why()["previous_run"]["id"], why()["returned"]) == (before, None)


def test_a_fingerprint_or_its_start_follows_one_finding_of_a_rule(notes):
    notes.write(a=TWO_OPEN)
    notes.check()
    notes.write(b=TWO_OPEN)
    second = notes.check()

    explanation = why(second.findings[1]["fingerprint"][:8])

    assert (explanation["run"]["id"], explanation["findings"]) == (second.json["run"]["id"], second.findings[1:])


def test_the_current_project_is_preferred_to_a_later_one(notes, tmp_path, monkeypatch):
    other = Notes(tmp_path.resolve() / "elsewhere" / "other")
    for each in (notes, other):
        each.write(a=TWO_OPEN)
        each.check()
    here, there = notes.project.as_posix(), other.project.as_posix()

    monkeypatch.chdir(notes.project / "notes")
    assert (why()["target"], why()["other_targets"]) == (here, [there])
    assert why("N1", "--target", there)["target"] == there
    monkeypatch.chdir(tmp_path)
    refusal = run("audit", "why", "N1")
    assert (refusal.status, refusal.out) == (2, "")
    assert f"choose one with --target: {there}, {here}" in refusal.err


def test_away_from_any_project_the_only_one_with_the_finding_is_meant(notes, tmp_path, monkeypatch):
    notes.write(a=TWO_OPEN)
    notes.check()
    monkeypatch.chdir(tmp_path)

    assert why()["target"] == notes.project.as_posix()


@pytest.mark.parametrize("word", ["N1", "latest"])
@pytest.mark.parametrize("place", ["inside", "../beside"])
def test_a_project_without_runs_gets_no_answer_about_another(notes, monkeypatch, place, word):
    notes.write(a=TWO_OPEN)
    notes.check()
    folder = (notes.project / place).resolve()
    write(folder, {".planning/PROJECT.md": ""})
    monkeypatch.chdir(folder)

    refusal = run("audit", "why", word)

    assert (refusal.status, refusal.out) == (2, "")
    assert "this project" in refusal.err


def test_a_policy_is_told_from_one_that_extends_it_in_the_same_run(notes):
    team = "{format: 1, name: team, version: 2.0.0, extends: policy.yaml, overrides: {rules: {N1: off}}}"
    write(notes.policy.parent, {"team.yaml": team})
    notes.write(a=TWO_OPEN)
    run("--policy", notes.policy.with_name("team.yaml"), "--policy", notes.policy)

    assert (why()["policy"]["name"], why()["rule"]["severity"]) == ("sample", "warning")
