"""How the gsd policy reads ids, ranges, marks and statuses. Each rule's own examples are in the policy."""

import pytest


def directories(*names):
    return {f"phases/{name}/": "" for name in names}


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("### Phase 07: Holds", "7"),
        ("## PHASE SL-03a.02 (INSERTED) — Holds", "3A.2"),
        ("#### 🚧 **Phase 2.10**：Holds", "2.10"),
        ("* [X] Phase 2-01 - Holds", "2-1"),
        ("### Phase\u00a07", "7"),
        ("# Phase 7: Holds", None),
        ("### Phase 7 retrospective", None),
        ("### After Phase 7: Holds", None),
        ("### Phase 7th: Holds", None),
    ],
)
def test_a_declaration_starts_with_the_word_and_an_id(gsd, line, key):
    assert gsd.write({"ROADMAP.md": line}).subjects("W006") == ([key] if key else [])


@pytest.mark.parametrize(
    ("files", "key"),
    [
        ({}, "2"),
        ({"config.json": '{"phase_id_convention": "milestone-prefixed"}'}, "2-1"),
        ({"milestones/v1-ROADMAP.md": "| Phase |\n|---|\n| 2-01 |"}, "2-1"),
    ],
)
def test_a_hyphen_belongs_to_the_id_only_if_the_project_says_so(gsd, files, key):
    assert gsd.write(directories("02-01-desk", "02-01-kiosk") | files).subjects("W023") == [key]


@pytest.mark.parametrize(
    ("files", "covered"),
    [
        ({"MILESTONES.md": "Phases 2-3, 5 & 7–8"}, [2, 3, 5, 7, 8]),
        ({"MILESTONES.md": "**Phases completed:** 2.1-3b (8 plans)"}, [2, 3]),
        ({"MILESTONES.md": "Phases: 3 (`6-8`)"}, [6, 7, 8]),
        ({"MILESTONES.md": "Phases completed: 4 phases, 6 plans"}, []),
        ({"MILESTONES.md": "Phases 2-3, 7 tasks"}, [2, 3]),
        ({"MILESTONES.md": "Phases 2 — 2026-01-05"}, [2]),
        ({"MILESTONES.md": "Phases 2-3, 5 — 8 plans"}, [2, 3, 5]),
        ({"MILESTONES.md": "## v2.0 Kiosk (in progress)\nPhases 2-3\n## v1.0 Desk\nPhases 4-5"}, [4, 5]),
        ({"ROADMAP.md": "- ✅ v1.2 Export — Phase 7"}, [7]),
        ({"ROADMAP.md": "- ✅ v1.2 Export — Phase 7.1"}, []),
        ({"ROADMAP.md": "Phases 2-3 shipped in May"}, [2, 3]),
        ({"ROADMAP.md": "✅ See v1.0 for Phases 2-3"}, []),
        ({"ROADMAP.md": "<summary>📋 v1 (Phases 2-3)</summary>", "milestones/v1.0-ROADMAP.md": ""}, [2, 3]),
        ({"ROADMAP.md": "📋 v1.1 (Phases 2-3)", "milestones/v1.10-ROADMAP.md": ""}, []),
        ({"ROADMAP.md": "| Phase | Status |\n|-|-|\n| 2-4. Desk | Complete |\n| 5-6. Kiosk | Pending |"}, [2, 3, 4]),
    ],
)
def test_a_shipped_range_covers_its_directories(gsd, files, covered):
    numbers = range(2, 9)
    gsd.write({f"phases/0{number}-work/PLAN.md": "" for number in numbers} | files)
    assert gsd.subjects("W007") == [str(number) for number in numbers if number not in covered]


@pytest.mark.parametrize(
    ("roadmap", "due"),
    [
        ("### ✅ v1.0 Desk\n### Phase 1: A\n## Phase 2: B", []),
        ("### ✅ v1.0 Desk\n### Phase 1: A\n### Notes\n### Phase 2: B", ["2"]),
        ("## ✅ v1.0\n<details><summary>v1.1 in progress</summary>\n- [x] Phase 1: A\n</details>", ["1"]),
        ("<details><summary>v1 ✅</summary>\n<details><summary>More</summary>\n### Phase 1: A\n</details>", []),
        ("## ✅ Done\n### Phase 1: A", ["1"]),
    ],
)
def test_a_phase_takes_the_nearest_mark(gsd, roadmap, due):
    assert gsd.write({"ROADMAP.md": roadmap}).subjects("W006") == due


@pytest.mark.parametrize(
    ("roadmap", "due"),
    [
        ("### Phase 2.10: A\n- [ ] a plan", []),
        ("### Phase 2.1: A\n- [ ] a plan", ["2.1"]),
        ("### Phase 3: A\nNot started", []),
        ("### Phase 3: A\n- [ ] a plan\n- [x] a plan", ["3"]),
        ("### Phase 3: A\n#### Phase 4: B\nTBD", ["3"]),
        ("### Phase 3: A\n### Notes\nTBD", ["3"]),
        ("### Phase 3: A\n- [ ] Phase 4: B", ["3"]),
        ("📋 v2.0 Kiosk: Phases 3-4\n### Phase 3: A\n### Phase 3.1: B", ["3.1"]),
        ("### Phase 3: A\nTBD\n\n| Phase | Status |\n|-|-|\n| 3 | Done |", ["3"]),
    ],
)
def test_only_a_phase_that_is_shown_to_be_ahead_may_lack_its_directory(gsd, roadmap, due):
    assert gsd.write({"ROADMAP.md": roadmap} | directories("02.9-fees", "999-ideas")).subjects("W006") == due


@pytest.mark.parametrize(
    ("status", "finished"),
    [
        ("✅ **Complete**", True),
        ("v1.0 milestone complete", True),
        ("Phase 02.1 verified, see below", True),
        ("all 5 phases done", True),
        ("ready_to_ship", True),
        ("Awaiting the next milestone", True),
        ("between milestones", True),
        ("planning complete", False),
        ("plan 02 complete", False),
        ("phase 2 plan 1 complete", False),
        ("completely stuck", False),
        ("ready to plan", False),
        ("", False),
    ],
)
def test_a_ticked_phase_may_be_current_once_its_status_is_finished(gsd, status, finished):
    gsd.write({"ROADMAP.md": "- [x] Phase 1: A", "STATE.md": f"---\ncurrent_phase: 01\nstatus: {status}\n---"})
    assert gsd.subjects("W011") == ([] if finished else ["1"])


@pytest.mark.parametrize(
    ("state", "line"),
    [
        ("---\nmilestone: v1\ncurrent_phase: 2.10\n---\nPhase: 1", 3),
        ("Phase: 1\n**Current phase**: 2.10", 2),
        ("Phase: 1\n### Current Position\n| Phase | Status |\n|-|-|\n| Phase | 02.10 of 3 |", 5),
    ],
)
def test_the_current_phase_is_reported_at_its_line(gsd, state, line):
    finding = gsd.write({"STATE.md": state}).only("--only", "W002")
    assert (finding["subject"], finding["line"]) == ("2.10", line)


def test_fields_outside_the_position_section_do_not_count(gsd):
    assert gsd.write({"STATE.md": "## Current Position\n## History\nPhase: 9"}).found() == []


@pytest.mark.parametrize(
    ("names", "open_plans"),
    [
        (["PLAN.md", "SUMMARY.md"], []),
        (["02-01-PLAN.md", "02-02-PLAN.md", "02-SUMMARY.md"], ["02-01-PLAN.md", "02-02-PLAN.md"]),
        (["02-01-PLAN.md", "03-SUMMARY.md"], ["02-01-PLAN.md"]),
        (["02-01a-PLAN.md", "02-01-SUMMARY.md"], ["02-01a-PLAN.md"]),
        (["plans/02-01-PLAN.md", "02-01-SUMMARY.md"], ["plans/02-01-PLAN.md"]),
        (["02-PLAN-01.pre-bounce.md", "02-PLAN-CHECK.md", "REPLAN.md"], []),
    ],
)
def test_plans_pair_with_summaries_by_stem(gsd, names, open_plans):
    gsd.write({f"phases/02-loans/{name}": "" for name in names})
    assert gsd.subjects("I001") == [f"02-loans/{name}" for name in open_plans]


def test_a_misplaced_phase_is_told_its_milestone_as_the_roadmap_spells_it(gsd):
    gsd.write({"config.json": '{"phase_id_convention": "milestone-prefixed"}'})
    gsd.write({"ROADMAP.md": "## v2.0 Holds\n- [ ] Phase 1-04: Reminders\n"})
    assert gsd.only()["message"].endswith("stands under v2.0")


def test_a_missing_validation_file_is_reported_at_the_section_and_not_at_a_title_like_it(gsd):
    gsd.write({"phases/02-loans/02-RESEARCH.md": "# Validation architecture research\n## Validation Architecture\n"})
    assert [finding["line"] for finding in gsd.check().findings if finding["code"] == "W009"] == [2]
