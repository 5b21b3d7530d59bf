"""The policy's flags, its strict form, and what users may change in it."""

import shutil
from pathlib import Path

import pytest

from policy_check.policy.texts import BUNDLED_FOLDER
from support.cli import run, run_json
from support.disks import fill

EXAMPLE = Path(__file__).parents[2] / "examples" / "library"


def context(used, window):
    return "--context", "--tokens-used", used, "--context-window", window


@pytest.mark.parametrize(
    ("used", "window", "percent", "state", "status"),
    [
        (0, 1, 0, "healthy", 0),
        (25, 200, 13, "healthy", 0),
        (29, 200, 14, "healthy", 0),
        (119_999, 200_000, 60, "healthy", 0),
        (120_000, 200_000, 60, "warning", 0),
        (139_999, 200_000, 70, "warning", 0),
        (140_000, 200_000, 70, "critical", 1),
        (300, 200, 100, "critical", 1),
    ],
)
def test_the_context_is_judged_by_its_exact_ratio(gsd, used, window, percent, state, status):
    result = gsd.write({"ROADMAP.md": None}).check(*context(used, window))
    assert (result.json["percent"], result.json["state"], result.status) == (percent, state, status)
    assert (result.json["recommendation"] is None) == (state == "healthy")


def test_the_context_text_is_one_line_and_then_the_advice(gsd):
    assert gsd.run(*context(1, 10)).out == "Context: 10% used (healthy)\n"
    first, advice = gsd.run(*context(5, 10), "--set", "context_critical_ratio=0.45").out.splitlines()
    assert first == "Context: 50% used (critical)"
    assert "45%" in advice
    assert "thread" in advice


@pytest.mark.parametrize("arguments", [context(-1, 10), context(1.5, 10), context("1e2", 10), context(1, 0)])
def test_a_bad_token_count_is_a_usage_error(gsd, arguments):
    assert gsd.run(*arguments).status == 2


def test_the_consistency_check_replaces_the_health_rules(gsd):
    gsd.write({"PROJECT.md": None, "phases/01-catalogue/": "", "phases/03-fines/03-01-PLAN.md": "# Plan"})
    assert gsd.found("--consistency") == ["C001 1-3", "C004 03-fines/03-01-PLAN.md", "W007 3"]


def test_the_strict_policy_raises_every_cross_check_and_nothing_else(gsd):
    usual, strict = (
        {rule["code"]: rule["severity"] for rule in run_json("rules", "--policy", name).json}
        for name in ("gsd", "gsd-strict")
    )
    # X043 describes the run, and no fault of the files.
    raised = {code for code in usual if code.startswith("X") and usual[code] == "info"} - {"X043"}
    assert strict == usual | dict.fromkeys(raised, "warning")
    assert gsd.write({"ROADMAP.md": "# Roadmap"}).check(policy="gsd-strict").json["status"] == "degraded"


def test_an_edited_copy_changes_the_result_and_skips_only_what_looks_outside(gsd, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(Path(BUNDLED_FOLDER) / "gsd", copy / "gsd")
    policy = shutil.copy(Path(BUNDLED_FOLDER) / "gsd.yaml", copy)
    for name, old, new in [
        ("directories.yaml", r"\d{2,}", r"\d{3,}"),
        ("project.yaml", "unrecognised-file\n    severity: warning", "unrecognised-file\n    severity: error"),
        ("context.yaml", "default: 0.60", "default: 0.20"),
    ]:
        fill(copy / "gsd", {name: (copy / "gsd" / name).read_text(encoding="utf-8").replace(old, new)})
    gsd.write({"phases/01-catalogue/": "", "IDEAS.md": ""})

    def verdicts(policy):
        findings = gsd.check(policy=policy).findings + gsd.check(*context(3, 10), policy=policy).findings
        return [(finding["code"], finding["severity"]) for finding in findings]

    assert verdicts("gsd") == [("W019", "warning")]
    assert verdicts(policy) == [("W019", "error"), ("W005", "warning"), ("CTX001", "warning")]
    notices = gsd.check(policy=policy).json["notices"]
    assert [notice.split()[0] for notice in notices if "skipped" in notice] == ["I002"]


def test_started_in_a_subfolder_it_finds_the_project(gsd, monkeypatch):
    gsd.write({"phases/07-holds/": ""})
    monkeypatch.chdir(gsd.planning / "phases")
    assert run_json().codes == ["W007"]


def test_the_example_project_has_three_warnings_and_one_repair(gsd):
    shutil.copytree(EXAMPLE, gsd.root, dirs_exist_ok=True)
    assert gsd.found() == ["I001 02-loans/02-01-PLAN.md", "W002 4", "W007 5", "W008 workflow.nyquist_validation"]
    assert (gsd.check().json["repairable_count"], run().status) == (1, 0)


def test_a_commands_name_wins_over_a_folders_even_after_options(gsd, monkeypatch):
    monkeypatch.chdir(gsd.root)
    (gsd.root / "rules").mkdir()
    assert run("--policy", "gsd", "--format=json", "rules").json == run_json("rules", "--policy", "gsd").json
    assert "the command `rules` must come first" in run("--no-audit", "rules").err
    assert run_json("--no-audit", "./rules").json["status"] == "healthy"


def test_a_rule_of_another_bundled_policy_is_explained_unless_a_policy_is_named(gsd):
    assert run_json("explain", "TP11", gsd.root).json["policy"] == "task-plan"
    assert "there is no rule `TP11` in gsd" in run("explain", "TP11", "--policy", "gsd").err
