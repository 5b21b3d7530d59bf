import json

import pytest

from support.disks import linux_only, posix_only

UNTIDY = {
    "PROJECT.md": "## What This Is\n## Requirements\n",
    "ROADMAP.md": "# Bücher\n- [x] Phase 1: Catalogue\n```\n### Phase 8: Example\n```\n",
    "STATE.md": "---\ncurrent_phase: 1\n---\nStatus: Executing\nSee Phase 4\n",
    "phases/02-loans/02-01-PLAN.md": "---\ndepends_on: [02-01]\n---\n",
}


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-8", "\r"), ("utf-16", "\r\n")])
def test_findings_do_not_depend_on_how_the_files_were_saved(gsd, encoding, line_end):
    plain = gsd.write(UNTIDY).check()
    assert sorted(plain.codes) == ["I001", "W001", "W002", "W006", "W007", "W011", "X005"]
    gsd.write({name: text.replace("\n", line_end).encode(encoding) for name, text in UNTIDY.items()})
    assert gsd.check().findings == plain.findings


def test_an_undecodable_file_is_named_and_still_checked(gsd):
    result = gsd.write({"STATE.md": "Café\nSee Phase 4\n".encode("latin-1")}).check()
    assert sorted(result.codes) == ["U001", "W002"]
    (message,) = [finding["message"] for finding in result.findings if finding["code"] == "U001"]
    assert "STATE.md" in message
    assert "UTF-8" in message


@posix_only
@pytest.mark.parametrize(
    "name",
    [
        *("PROJECT.md", "ROADMAP.md", "STATE.md", "REQUIREMENTS.md", "MILESTONES.md", "active-workstream"),
        *("milestones/v1-ROADMAP.md", "phases/01-catalogue/01-01-SUMMARY.md", "phases/01-catalogue/RESEARCH.md"),
    ],
)
@pytest.mark.parametrize("leads_to", ["itself", "outside"])
def test_an_unreadable_path_is_one_finding_and_the_other_rules_run(gsd, name, leads_to):
    gsd.write({"config.json": None, "MILESTONES.md": "## v1", "STATE.md": "Phase: 1", "phases/999-ideas/": ""})
    outside, link = gsd.root.parent / "secret.md", gsd.planning / name
    outside.write_text("### Phase 77: Secret")
    link.unlink(missing_ok=True)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(link if leads_to == "itself" else outside)
    is_core = name in ("PROJECT.md", "ROADMAP.md", "STATE.md")
    assert set(gsd.found()) == {f"{'X048' if is_core else 'U001'} {name}", "W003 config.json"}
    assert gsd.run().status == is_core


@pytest.mark.parametrize("name", ["PROJECT.md", "ROADMAP.md", "STATE.md", "REQUIREMENTS.md"])
@pytest.mark.parametrize("left", ["", "\ufeff \r\n", "\0" * 64])
def test_an_emptied_file_is_one_finding(gsd, name, left):
    gsd.write({"STATE.md": "Phase: 1", "phases/01-catalogue/01-CONTEXT.md": "# Context"})
    assert gsd.write({name: left}).found() == [f"X040 {name}"]


@posix_only
def test_a_phase_directory_that_cannot_be_listed_leaves_the_others_checked(gsd):
    gsd.write({"phases/01-catalogue/PLAN.md": "# Plan", "STATE.md": "Phase: 1"})
    (gsd.planning / "phases/999-ideas").symlink_to(gsd.root.parent)
    assert gsd.found() == ["I001 01-catalogue/PLAN.md", "U001 phases/999-ideas"]


@posix_only
def test_phases_that_cannot_be_listed_at_all_are_never_a_pass(gsd):
    (gsd.planning / "phases").symlink_to(gsd.root.parent)
    result = gsd.run()
    assert result.status == 2
    assert ".planning/phases cannot be listed" in result.out


def test_a_config_that_cannot_be_read_is_an_error_that_no_repair_overwrites(gsd):
    finding = gsd.write({"config.json": None, "config.json/": ""}).only("--repair")
    assert (finding["code"], finding["repairable"]) == ("E005", False)


@pytest.mark.parametrize("value", [None, True, 1.5, "text", [1], {"a": [1]}, 10**30])
def test_no_setting_of_any_type_stops_a_rule(gsd, value):
    names = ["model_profile", "workflow", "models", "git", "context_window", "phase_naming", "phase_id_convention"]
    names += ["branching_strategy", "phase_branch_template", "milestone_branch_template"]
    for inner in (value, dict.fromkeys([*names, "planning", "nyquist_validation"], value)):
        gsd.write({"config.json": json.dumps(dict.fromkeys(names, inner)), "phases/02-01-loans/": ""})
        assert gsd.subjects("W007") == ["2"]


@pytest.mark.parametrize("value", ["", "[1, [2]]", "{a: b}", "9" * 30, "-1", "a: b"])
def test_no_front_matter_value_of_any_type_stops_a_rule(gsd, value):
    keys = ["status", "current_phase", "milestone", "state_head", "progress", "wave", "depends_on"]
    text = "\n".join(["---", *(f"{key}: {value}" for key in keys), "---"])
    gsd.write(dict.fromkeys(["STATE.md", "phases/02-loans/02-01-PLAN.md", "phases/02-loans/VERIFICATION.md"], text))
    assert gsd.subjects("W007") == gsd.subjects("W007", "--consistency") == ["2"]


@linux_only
def test_a_name_that_is_not_utf_8_is_reported_like_any_other(gsd):
    assert sorted(gsd.write({"phases/01-caf\udce9/PLAN.md": "# Plan", "STATE.md": "Phase: 1"}).check().codes) == [
        "I001",
        "W005",
    ]
