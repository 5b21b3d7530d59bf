import json
import shutil

import pytest

from support.cli import run, run_json
from support.ledgers import TWO_OPEN, Notes, listed, sql


def test_runs_are_chosen_by_target_rule_and_policy_version(notes, tmp_path):
    clean = notes.record()
    notes.write(a=TWO_OPEN)
    notes.revise(version="1.0.10")
    flagged = notes.record()
    other = Notes(tmp_path.resolve() / "elsewhere" / "other")
    elsewhere = other.record()
    shutil.rmtree(other.project)

    assert listed() == [elsewhere, flagged, clean]
    assert listed("--target", ".") == [flagged, clean]
    assert listed("--target", other.project) == [elsewhere]
    assert listed("--code", "n1") == listed("--code", "too-many-open-items") == [flagged]
    assert listed("--policy", "sample@1.0.0", "--target", ".") == [clean]
    assert listed("--policy", "sample") == listed()
    assert listed("--code", "N") == listed("--policy", "sample@1.0.1") == []


def test_runs_are_chosen_by_date_or_age(notes):
    old, new = notes.record(), notes.record()
    sql("UPDATE runs SET time = 1772366400 WHERE id = ?", old)

    assert listed("--since", "2026-03-01", "--before", "2026-03-02") == [old]
    assert listed("--since", "2026-03-01T12:00", "--before", "2026-03-01T14:01+02:00") == [old]
    assert listed("--before", "2026-03-01T12:00") == []
    assert listed("--since", "1h") == [new]


def test_a_listing_that_was_cut_short_says_so(notes):
    ids = [notes.record() for _ in range(3)]

    result = run("audit", "list", "--limit", "2", "--query", "[].id")

    assert json.loads(result.out) == ids[:0:-1]
    assert "only the newest 2 runs" in result.err
    assert run("audit", "list", "--limit", "3").err == ""
    assert len(listed("--limit", "0")) == 3


def test_the_text_form_has_a_line_for_each_run(notes):
    notes.write(a=TWO_OPEN)
    run_id = notes.record()

    _, line = run("audit", "list").out.splitlines()

    assert [line.split()[0], *line.split()[2:6]] == [run_id, "degraded", "0/1/0", "sample", "1.0.0"]


def test_a_run_is_named_by_a_start_that_is_its_own(notes):
    for name in ("abc111111111", "abc222222222"):
        sql("UPDATE runs SET id = ? WHERE id = ?", name, notes.record())

    assert run_json("audit", "show", "ABC1").json["run"]["id"] == "abc111111111"
    assert run_json("audit", "show", "latest").json["run"]["id"] == "abc222222222"
    assert "give more of one: abc111111111, abc222222222" in run("audit", "show", "abc").err


@pytest.mark.parametrize("command", ["show", "replay"])
def test_a_report_comes_in_any_format_with_a_checks_exit_status(notes, command, tmp_path):
    notes.write(a=TWO_OPEN)
    notes.check()

    result = run(
        "audit", command, "latest", "--fail-on", "warning", "--format", "sarif", "--output", f"junit={tmp_path}/x"
    )

    assert result.status == 1
    assert json.loads(result.out)["runs"][0]["results"][0]["ruleId"] == "N1"
    assert "a.md has 2 open items" in (tmp_path / "x").read_text()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["show", "*"], "there is no run `*`"),
        (["show", ""], "there is no run ``"),
        (["show", "latest", "--record", "--format", "sarif"], "text or json"),
        (["replay", "latest", "--keep-overrides"], "add --policy"),
        (["replay", "latest", "--policy", "sample@9.0.0"], "it has sample@1.0.0"),
        (["list", "--since", "yesterday"], "`yesterday` is not a time"),
        (["list", "--query", "["], "--query"),
        (["why", "N1"], "no recorded run of this project raised `N1`"),
        (["list", "--limit", "9" * 20], "--limit"),
        (["prune"], "needs a bound"),
        (["prune", "--max-size", "nan"], "`nan` is not a size"),
        (["export", "x.zip", "latest", "--code", "N1"], "not both"),
        (["export", "x.zip", "--code", "N1"], "no such run"),
    ],
)
def test_a_mistake_is_named(notes, arguments, complaint):
    notes.check()
    result = run("audit", *arguments)

    assert (result.status, result.out) == (2, "")
    assert complaint in result.err
