"""Moving the directories of shipped phases, and mending front matter."""

import pytest

SUMMARY = "01-shelves/01-01-SUMMARY.md"
ARCHIVED = f"milestones/v1.0-phases/{SUMMARY}"


@pytest.fixture
def shipped(gsd):
    """Phase 1 shipped with v1.0, whose archive has phase 2 only."""
    return gsd.write(
        {
            "ROADMAP.md": "- ✅ v1.0 Desk - Phases 1-2\n\n- [ ] Phase 3: Fines\n\n### Phase 3: Fines\n",
            "MILESTONES.md": "## v1.0 Desk\n",
            "milestones/v1.0-ROADMAP.md": "### Phase 1: Shelves\n### Phase 2: Loans\n",
            "milestones/v1.0-phases/02-loans/02-01-SUMMARY.md": "# Loans\n",
            f"phases/{SUMMARY}": "See .planning/phases/01-shelves/01-CONTEXT.md\n",
        }
    )


def is_in_place(project):
    return (project.planning / "phases" / SUMMARY).exists()


def test_a_directory_that_was_left_behind_is_moved_safely(shipped):
    text = shipped.read(f"phases/{SUMMARY}")
    assert shipped.found("--repair") == []
    assert (is_in_place(shipped), shipped.read(ARCHIVED)) == (False, text)


def test_an_identical_copy_is_dropped_safely(shipped):
    text = shipped.read(f"phases/{SUMMARY}")
    assert shipped.write({ARCHIVED: text}).found("--repair") == []
    assert (is_in_place(shipped), shipped.read(ARCHIVED)) == (False, text)


@pytest.mark.parametrize("difference", [{ARCHIVED: "Another text\n"}, {"phases/01-shelves/notes/sketch.txt": "Mine"}])
def test_a_directory_that_differs_from_its_copy_is_never_dropped(shipped, difference):
    shipped.write({ARCHIVED: shipped.read(f"phases/{SUMMARY}")} | difference)
    assert shipped.found("--repair", "--unsafe-repairs") == ["X050 01-shelves"]
    assert is_in_place(shipped)


@pytest.mark.parametrize(
    "doubt",
    [
        {"research/ideas.md": "As in `.planning/phases/01-shelves/`."},
        {"HANDOFF.json": '{"last": ".planning\\\\phases\\\\01-shelves"}'},
        {"phases/03-fines/03-CONTEXT.md": "[Shelves](../01-shelves/01-01-SUMMARY.md)"},
        {"milestones/v1.0-ROADMAP.md": "# v1.0\n"},
    ],
    ids=["path", "windows path", "link", "only a range"],
)
def test_a_move_that_breaks_a_path_or_takes_a_guess_is_unsafe(shipped, doubt):
    shipped.write(doubt).check("--repair")
    assert is_in_place(shipped)
    shipped.check("--repair", "--unsafe-repairs")
    assert not is_in_place(shipped)
    assert shipped.read(ARCHIVED)


def test_a_directory_outside_the_roadmap_is_reported_with_its_milestone(gsd):
    state = "## Earlier: v0.9 Pilot (complete)\n\nAll 3 phases (6-8) shipped.\n"
    finding = gsd.write({"STATE.md": state, "phases/07-labels/07-SUMMARY.md": "# Labels\n"}).only()
    assert (finding["code"], "v0.9" in finding["message"], finding["repairable"]) == ("W007", True, True)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_mending_front_matter_changes_no_other_byte(gsd, line_end):
    before = "\ufeff---\nstatus: blocked: no keys\nstopped_at: 'Desk'\n\n# State\rPhase: 1".replace("\n", line_end)
    after = before.replace("blocked: no keys", "'blocked: no keys'").replace("'Desk'", f"'Desk'{line_end}---")
    assert gsd.write({"STATE.md": before}).subjects("X014", "--repair") == []
    assert gsd.read("STATE.md") == after


def test_broken_front_matter_is_a_warning_only_while_gsd_will_act_on_it(gsd):
    def severities():
        return [finding["severity"] for finding in gsd.check().findings if finding["code"] == "X014"]

    gsd.write({"phases/01-catalogue/01-01-PLAN.md": "---\ngoal: a: b\n---\n"})
    assert severities() == ["warning"]
    gsd.write({"phases/01-catalogue/01-01-SUMMARY.md": "# Done\n", "ROADMAP.md": "- [x] Phase 1: Catalogue\n"})
    assert severities() == ["info"]
