import pytest


@pytest.fixture
def two_streams(gsd):
    """Neither has a STATE.md, so an E004 tells which was checked."""
    roadmap = gsd.read("ROADMAP.md")
    return gsd.write({"workstreams/desk/ROADMAP.md": roadmap, "workstreams/kiosk/ROADMAP.md": roadmap})


def checked(project, *arguments):
    return [finding["scope"] for finding in project.check(*arguments).findings if finding["code"] == "E004"]


def test_with_none_selected_the_top_level_and_every_workstream_are_checked(two_streams):
    two_streams.write({"STATE.md": None})
    assert [scope or "top" for scope in checked(two_streams)] == ["top", "desk", "kiosk"]


def test_with_one_selected_the_others_are_named(two_streams):
    (note,) = two_streams.check("--ws", "kiosk").json["info"]
    assert note["message"].endswith("Left out: the top level, desk")


@pytest.mark.parametrize("selection", [[], ["--ws", "desk"]])
def test_all_workstreams_overrules_a_selection(two_streams, selection):
    two_streams.write({"active-workstream": "kiosk"})
    assert two_streams.found("--all-workstreams", *selection) == ["E004 STATE.md", "E004 STATE.md"]


def test_all_workstreams_goes_with_another_mode(two_streams):
    two_streams.write({"active-workstream": "kiosk", "workstreams/desk/phases/07-fines/07-CONTEXT.md": "# Fines\n"})
    assert two_streams.found("--all-workstreams", "--consistency") == ["W007 7"]


def test_a_top_level_without_work_of_its_own_is_not_checked(two_streams):
    assert checked(two_streams.write({"ROADMAP.md": None})) == ["desk", "kiosk"]


def test_the_flag_wins_over_the_variable_and_that_over_the_file(two_streams, monkeypatch):
    two_streams.write({"active-workstream": "\ufeff desk\r\n"})
    assert checked(two_streams) == ["desk"]
    monkeypatch.setenv("GSD_WORKSTREAM", "kiosk")
    assert checked(two_streams) == ["kiosk"]
    assert checked(two_streams, "--ws", "desk") == ["desk"]


def test_an_unknown_workstream_in_the_variable_stops_only_a_check_of_files(gsd, monkeypatch):
    monkeypatch.setenv("GSD_WORKSTREAM", "kiosk")
    assert "GSD_WORKSTREAM: `kiosk` is unknown" in gsd.run().err
    assert gsd.check("--context", "--tokens-used", 1, "--context-window", 10).json["percent"] == 10


def test_an_active_workstream_that_is_gone_is_ignored(two_streams):
    assert two_streams.write({"active-workstream": "attic"}).found() == ["E004 STATE.md", "E004 STATE.md"]


def test_an_unknown_name_is_refused_with_a_suggestion(two_streams):
    result = two_streams.run("--ws", "kiosc")
    assert result.status == 2
    assert "did you mean `kiosk`?" in result.err


def test_the_message_names_the_workstream_and_the_subject_does_not(two_streams):
    (finding,) = two_streams.check("--ws", "kiosk").json["errors"]
    assert (finding["subject"], finding["path"]) == ("STATE.md", ".planning/workstreams/kiosk/STATE.md")
    assert "kiosk" in finding["message"]


def test_shared_files_are_reported_once(two_streams):
    two_streams.write({"config.json": None, "BACKLOG.md": "<<<<<<< a\n=======\n>>>>>>> b\n"})
    assert two_streams.found() == ["E004 STATE.md", "E004 STATE.md", "W003 config.json", "X001 BACKLOG.md"]


def test_a_repair_writes_into_each_workstream_and_not_at_the_top(two_streams):
    assert two_streams.write({"ROADMAP.md": None, "STATE.md": None}).found("--repair") == []
    assert sorted(path.parent.name for path in two_streams.planning.rglob("STATE.md")) == ["desk", "kiosk"]
