import html
import re

import pytest

from support.cli import run_json
from support.disks import linux_only, posix_only
from support.panel import action, client, follow
from support.policies import write
from support.repairs import contents, state
from support.shopping import shopping_project


@pytest.fixture
def panel(project):
    shopping_project(project, a="milk\ngold ring\neggs\n", b="gold bar\nsigned\n")
    return client()


def messages(page):
    return [html.unescape(text) for text in re.findall(r'<p class="message">(.*?)</p>', page.text)]


def test_viewing_writes_nothing_to_the_target(project, panel):
    before = state(project)
    for address in ("/", "/repair", "/repair?unsafe=1", "/history", "/lists/count?times=1"):
        assert panel.get(address).status_code == 200
    assert panel.get("/check").status_code == panel.get("/lists/sign").status_code == 405
    assert state(project) == before


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["gold ring is banned", "gold bar is banned", "a.txt is not signed"]),
        ("severity=warning", ["a.txt is not signed"]),
        ("code=S2&text=A.TXT+gold", ["gold ring is banned"]),
        ("severity=waived", []),
        ("text=silver&page=nonsense", []),
    ],
)
def test_filters_choose_the_findings(panel, query, expected):
    assert messages(panel.get(f"/?{query}")) == expected


def test_an_edited_override_shows_at_once(project, panel):
    changes = "{repairs: {throw_away: 'off'}, waivers: [{rule: S2, path: lists/b.txt, reason: a present}]}"
    write(project, {".policy-check.yaml": f"format: 1\npolicies:\n  policy.yaml: {changes}\n"})
    assert messages(panel.get("/?repairable=on")) == ["a.txt is not signed"]
    assert messages(panel.get("/?severity=waived")) == ["gold bar is banned"]


def test_a_broken_policy_is_explained_and_the_panel_goes_on(project, panel):
    good = (project / "policy.yaml").read_bytes()
    write(project, {"policy.yaml": good + b"rulez: []\n"})
    assert "unknown key `rulez`" in panel.get("/").text
    write(project, {"policy.yaml": good})
    assert panel.get("/").status_code == 200


def test_turning_a_page_keeps_the_run_and_checking_again_does_not(project, panel):
    write(project, {"lists/a.txt": "".join(f"gold {number}\n" for number in range(60))})
    first = panel.get("/?text=a.txt&code=S2")
    write(project, {"lists/a.txt": "signed\n"})
    second = follow(panel, first, "Next")
    assert messages(first) + messages(second) == [f"gold {number} is banned" for number in range(60)]
    assert messages(panel.post(action(second))) == []


def test_a_finding_shows_its_lines_as_text(project, panel):
    write(project, {"lists/a.txt": "<b>milk</b>\ngold <img src=x>\x1b\n"})
    page = panel.get('/?text="><i>').text + panel.get("/").text + panel.get("/repair").text
    assert '<span class="marked" data-line="2">gold &lt;img src=x&gt;\\x1b</span>' in page
    assert not re.search("<b>|<i>|<img src=x|\x1b", page)


@linux_only
def test_a_name_that_is_not_utf8_is_shown(project, panel):
    write(project, {"lists/\udcff.txt": "gold\n"})
    assert r"lists/\udcff.txt:1" in panel.get("/").text


def test_the_repair_writes_just_what_the_preview_showed_and_undo_takes_it_back(project, panel):
    before, preview = contents(project), panel.get("/repair")
    (added,) = re.findall(r'<span class="added">\+(.*?)</span>', preview.text)
    repaired = panel.post(action(preview))
    assert (project / "lists/a.txt").read_text() == f"milk\ngold ring\neggs\n{added}\n"
    assert "a.txt is not signed" not in messages(repaired)
    undone = panel.post(action(follow(panel, repaired, "Undo")))
    assert "a.txt is not signed" in messages(follow(panel, undone, "Show the findings"))
    assert contents(project) == before


def test_unsafe_repairs_are_applied_only_from_their_own_preview(project, panel):
    assert panel.post(action(panel.get("/repair")) + "&unsafe=1").status_code == 409
    assert (project / "lists/b.txt").exists()
    panel.post(action(panel.get("/repair?unsafe=1")))
    assert not (project / "lists/b.txt").exists()


@pytest.mark.parametrize(
    "edit", [{"lists/c.txt": "tea\n"}, {"lists/a.txt": "tea\n"}, {"lists/b.txt": "gold cup\nsigned\n"}]
)
def test_a_plan_that_has_changed_is_refused_and_shown_again(project, panel, edit):
    preview = panel.get("/repair?unsafe=1")
    edited = contents(write(project, edit))
    refusal = panel.post(action(preview))
    assert (refusal.status_code, contents(project)) == (409, edited)
    assert panel.post(action(refusal)).is_success


@pytest.mark.parametrize("query", ["", "plan=nan-0", "plan=1e99-0", "plan=1-0"])
def test_nothing_is_repaired_without_a_plan(project, panel, query):
    before = contents(project)
    assert panel.post(f"/repair?{query}").status_code == 409
    assert contents(project) == before


def test_undo_spares_a_later_edit(project, panel):
    repaired = panel.post(action(panel.get("/repair")))
    confirmation = follow(panel, repaired, "Undo")
    write(project, {"lists/a.txt": "later\n"})
    assert "nothing was undone" in panel.post(action(confirmation)).text
    assert (project / "lists/a.txt").read_text() == "later\n"


def damage_the_backups(home):
    (record,) = home.rglob("target.json")
    record.write_text("{")


def test_damaged_backups_of_another_target_hinder_neither_repair_nor_undo(project, home, panel):
    run_json(shopping_project(project.parent / "project2", c="tea\n"), "--repair")
    damage_the_backups(home)
    before = contents(project)
    repaired = panel.post(action(panel.get("/repair")))
    assert panel.post(action(follow(panel, repaired, "Undo"))).is_success
    assert contents(project) == before


def test_a_repair_whose_backups_are_damaged_is_still_shown_as_made(home, panel):
    repaired = panel.post(action(panel.get("/repair")))
    damage_the_backups(home)
    page = panel.get(repaired.url)
    assert (page.status_code, "this cannot be undone" in page.text) == (200, True)


def test_the_repairs_and_runs_of_another_target_are_out_of_reach(project, panel):
    other = shopping_project(project.parent / "project2", c="tea\n")
    run_id = run_json(other, "--repair").json["run"]["id"]
    assert panel.post(f"/undo?repair={run_id}").status_code == 409
    assert "signed" in (other / "lists/c.txt").read_text()
    assert run_id not in panel.get("/history").text
    assert panel.get(f"/?run={run_id}").status_code == 409


@posix_only
def test_a_file_that_has_become_a_link_out_of_the_target_is_not_shown(project, panel):
    run_id = re.search(r'name="view" value="(\w+)"', panel.get("/").text)[1]
    (project / "lists/a.txt").unlink()
    (project / "lists/a.txt").symlink_to(write(project.parent, {"private.txt": "x\nprivate\n"}) / "private.txt")
    page = panel.get(f"/?view={run_id}")
    assert "gold ring is banned" in messages(page)
    assert "private" not in page.text


def test_history_has_the_command_lines_runs_and_marks_a_change_of_policy(panel):
    assert "No runs yet" in panel.get("/history").text
    run_ids = [run_json(*flags).json["run"]["id"] for flags in ([], [], ["--set", "banned=milk"])]
    page = panel.get("/history").text
    assert re.findall(r'<li id="run-(\w+)"', page) == run_ids[::-1]
    assert page.count('<g class="policy-change">') == 1
