import json
import os
import re

import pytest

SETTINGS = '{\r\n\t"model_profile": "budget",\r\n\t"response_language": "café // kept"\r\n}\r\n'


def actions(result):
    return [(entry["action"], entry["success"]) for entry in result.json.get("repairs_performed", [])]


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", text)


def test_a_created_config_raises_no_warning_of_its_own(gsd):
    assert gsd.write({"config.json": None}).found("--repair") == []
    config = json.loads(gsd.read("config.json"))
    assert gsd.read("config.json") == json.dumps(config, indent=2) + "\n"
    assert config["workflow"]["ai_integration_phase"] is True
    assert not config.keys() & {"commit_docs", "search_gitignored", "phase_branch_template"}, "they hide nested keys"


def test_the_guides_defaults_are_written_as_they_are(gsd):
    gsd.write({"config.json": None})
    assert gsd.found("--repair", "--set", "config_defaults=guide") == ["W016 workflow.ai_integration_phase"]
    assert json.loads(gsd.read("config.json"))["commit_docs"] is False


@pytest.mark.parametrize(
    "saved",
    [
        SETTINGS.encode("utf-8-sig"),
        SETTINGS.encode("utf-16"),
        SETTINGS.replace('kept"', 'kept", /* why */').encode(),
    ],
    ids=["mark", "utf-16", "comment"],
)
def test_a_slip_in_the_config_costs_no_setting(gsd, saved):
    assert gsd.write({"config.json": saved}).found() == ["E005 config.json"]
    assert gsd.found("--repair") == []
    assert gsd.read("config.json") == SETTINGS


@pytest.mark.parametrize("broken", ["", "\0\0\0", "\ufeff[]", "null"])
def test_a_config_that_holds_no_settings_is_replaced(gsd, broken):
    assert actions(gsd.write({"config.json": broken}).check("--repair")) == [("resetConfig", True)]
    assert json.loads(gsd.read("config.json"))["model_profile"] == "balanced"


KEPT = {"commit_docs": False, "model_profile": "budget", "git": {"base_branch": "trunk"}, "mode": "yolo"}
WRITTEN = json.dumps(KEPT, indent=2) + "\n"


@pytest.mark.parametrize(
    "broken",
    [
        WRITTEN.replace("false,", "false"),
        WRITTEN.replace("},", "}").replace("\n", "\r\n"),
        WRITTEN.replace('"', "'").replace("false", "False"),
        WRITTEN.replace('"', ""),
        WRITTEN.replace('"budget"', '"budget'),
        WRITTEN.removesuffix("}\n"),
        WRITTEN + "}\n",
        f"```json\n{WRITTEN}```\n",
    ],
)
@pytest.mark.parametrize("name", ["config.json", "workstreams/desk/config.json"])
def test_a_slip_of_syntax_is_mended_with_every_setting(gsd, name, broken):
    assert ("resetConfig", True) in actions(gsd.write({name: broken}).check("--repair"))
    assert json.loads(gsd.read(name)) == KEPT


@pytest.mark.parametrize(
    ("broken", "named"),
    [
        ('{\n<<<<<<< HEAD\n"mode": "yolo"\n=======\n"mode": "interactive"\n>>>>>>> fines\n}', "mode"),
        ('{"commit_docs": false "commit_docs": true}', "commit_docs"),
        ('{"git": {"base_branch": "trunk", "commit_docs": false}', "commit_docs"),
        ('{"mode": "yolo", "model_profile": "qual', "model_profile"),
        ('{"commit_docs": , "mode": "yolo"}', "commit_docs"),
        ('{"mode": "yolo"}\n{"mode": "interactive"}', "mode"),
        ('{"mode": "yolo", "context_window": NaN}', "context_window"),
        ('{"response_language": "français"}'.encode("cp1252"), "response_language"),
    ],
)
def test_a_repair_that_would_cost_a_setting_is_unsafe_and_names_it(gsd, broken, named):
    before = (gsd.write({"config.json": broken}).planning / "config.json").read_bytes()
    assert named in gsd.only("--repair")["fix"]
    assert (gsd.planning / "config.json").read_bytes() == before
    performed = gsd.check("--repair", "--unsafe-repairs").json["repairs_performed"][0]
    assert (performed["action"], named in performed["detail"]) == ("salvageConfig", True)


def test_a_mended_config_gets_its_missing_keys_in_the_same_run(gsd):
    result = gsd.write({"config.json": '{"workflow": {"research": false,}}'}).check("--repair")
    assert actions(result) == [("resetConfig", True), ("addNyquistKey", True), ("addAiIntegrationPhaseKey", True)]
    assert result.findings == []


@pytest.mark.parametrize(
    ("roadmap", "milestone"),
    [
        ("🚧 v3 Attic\n## Current Milestone: v2.1 - Kiosk (pilot)", "v2.1 Kiosk (pilot)"),
        ("🚧 soon\n<summary>🚧 v2.1: Kiosk (Phases 4-5)</summary>", "v2.1 Kiosk"),
        ("- 🚧 **v2.1** - Phases 4-5", "v2.1"),
    ],
)
def test_a_new_state_names_the_milestone_under_way(gsd, roadmap, milestone):
    gsd.write({"STATE.md": None, "ROADMAP.md": roadmap}).check("--repair")
    assert f"Milestone: {milestone}\n" in gsd.read("STATE.md")


def test_a_new_state_invents_no_milestone(gsd):
    gsd.write({"STATE.md": None, "ROADMAP.md": "- ✅ v2.0 Desk"}).check("--repair")
    assert "Milestone" not in gsd.read("STATE.md")


ENTRY = (
    "## v1.1 Kiosk (Backfilled: DATE)\n\n"
    "This entry was rebuilt from `milestones/v1.1-ROADMAP.md`. Its real date is unknown.\n\n---\n"
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"# Milestones\n\n{ENTRY}"),
        (" \n\n", f"# Milestones\n\n{ENTRY}"),
        ("# History\n\nNone yet.", f"# History\n\nNone yet.\n\n{ENTRY}"),
        ("\ufeff## v1.0 Desk\r\nText\r\n", f"\ufeff{ENTRY}\n## v1.0 Desk\nText\n".replace("\n", "\r\n")),
    ],
)
def test_a_backfill_leaves_the_existing_text_whole(gsd, before, after):
    gsd.write({"MILESTONES.md": before, "milestones/v1.1-ROADMAP.md": "# v1.1 Milestone — Kiosk"})
    assert gsd.found("--backfill") == []
    assert undated(gsd.read("MILESTONES.md")) == after


def test_a_backfill_that_would_vanish_into_an_open_fence_is_not_written(gsd):
    gsd.write({"MILESTONES.md": "```\n", "milestones/v1.1-ROADMAP.md": ""})
    assert actions(gsd.check("--backfill")) == [("backfillMilestones", False)]
    assert gsd.read("MILESTONES.md") == "```\n"


def test_the_backfill_flag_runs_no_other_repair(gsd):
    result = gsd.write({"config.json": None, "milestones/v1-ROADMAP.md": ""}).check("--backfill")
    assert (actions(result), result.codes) == ([("backfillMilestones", True)], ["W003"])


@pytest.mark.parametrize(("name", "body"), [(".lock", '{"pid": 1}'), ("STATE.md.lock", "1")])
def test_a_repair_takes_over_a_lock_that_gsd_abandoned_and_leaves_none(gsd, name, body):
    gsd.write({"config.json": None, name: body})
    os.utime(gsd.planning / name, (0, 0))
    assert gsd.check("--repair").json["repairs_performed"][0]["success"]
    assert list(gsd.planning.glob("*.lock")) == []
