"""The rules about drift together, and their repairs, on a project that is half way through its second phase."""

import pytest

PASSED = "---\nstatus: passed\n---\n"
ROADMAP = """\
# Roadmap

- [x] **Phase 1: Catalogue** - list the books
- [ ] **Phase 2: Loans** - lend them

### Phase 1: Catalogue
- [x] 01-01-PLAN.md — cards

### Phase 2: Loans
**Plans:** 1/2 plans executed
- [x] 02-01-PLAN.md — desk
- [ ] 02-02-PLAN.md — slips

| Phase | Plans Complete | Status |
|---|---|---|
| 1. Catalogue | 1/1 | Complete |
| 2. Loans     | 1/2 | In Progress |
"""
STATE = """\
---
current_phase: 2
status: executing
progress:
  completed_phases: 1
  total_plans: 3
  completed_plans: 2
---

## Current Position

Phase: 2 of 2 (Loans)
Plan: 2 of 2 in current phase
Status: In progress
Last activity: 2026-02-03 — the desk is built
"""
REQUIREMENTS = """\
- [x] **CARD-01**: Find a book
- [ ] **LOAN-01**: Borrow it

| Requirement | Phase | Status |
|---|---|---|
| CARD-01 | Phase 1 | Complete |
| LOAN-01 | Phase 2 | Pending |
"""
TEXTS = {"ROADMAP.md": ROADMAP, "STATE.md": STATE, "REQUIREMENTS.md": REQUIREMENTS}
LOANS_FINISHED = {"phases/02-loans/02-02-SUMMARY.md": "Slips.", "phases/02-loans/02-VERIFICATION.md": PASSED}


@pytest.fixture
def library(gsd):
    catalogue = {f"phases/01-catalogue/01-01-{kind}.md": "Cards." for kind in ("PLAN", "SUMMARY")}
    loans = {f"phases/02-loans/02-{name}.md": "Loans." for name in ("01-PLAN", "01-SUMMARY", "02-PLAN")}
    return gsd.write(TEXTS | catalogue | loans | {"phases/01-catalogue/01-VERIFICATION.md": PASSED})


def cross_checks(project, *arguments):
    return sorted(code for code in project.check(*arguments).codes if code.startswith("X"))


def changed(name, old, new):
    assert old in TEXTS[name]
    return TEXTS[name].replace(old, new)


def test_a_project_that_agrees_with_its_disk_has_no_drift(library):
    assert cross_checks(library) == []


@pytest.mark.parametrize(
    ("name", "old", "new", "code"),
    [
        ("ROADMAP.md", "1/2 | In Progress", "2/2 | Complete", "X007"),
        ("ROADMAP.md", "[ ] 02-02", "[x] 02-02", "X016"),
        ("ROADMAP.md", "02-02-PLAN", "03-02-PLAN", "X017"),
        ("ROADMAP.md", "— cards", "— cards\n- [ ] 02-01-PLAN.md", "X018"),
        ("ROADMAP.md", "### Phase 2: Loans", "### Phase 2: Reading groups", "X021"),
        ("ROADMAP.md", "| 2. Loans", "| 1. Loans", "X022"),
        ("STATE.md", "current_phase: 2", "current_phase: 2\ncurrent_phase_name: Catalogue", "X024"),
        ("STATE.md", "status: executing", "status: verifying", "X028"),
        ("STATE.md", "completed_plans: 2", "completed_plans: 7", "X012"),
        ("STATE.md", "Phase: 2 of 2 (Loans)", "<<<<<<< ours\nPhase: 1\n=======\nPhase: 2\n>>>>>>> theirs", "X001"),
    ],
)
def test_one_cause_gives_one_finding(library, name, old, new, code):
    assert cross_checks(library.write({name: changed(name, old, new)})) == [code]


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("ROADMAP.md", "[x] 02-01", "[ ] 02-01"),
        ("ROADMAP.md", "1/2 plans", "0/2 plans"),
        ("ROADMAP.md", "1/2 | In Progress", "0/2 | Not started"),
        ("ROADMAP.md", "[x] **Phase 1", "[ ] **Phase 1"),
        ("STATE.md", "completed_plans: 2", "completed_plans: 0"),
        ("STATE.md", "Plan: 2 of 2", "Plan: 2 of 4"),
        ("STATE.md", "Status: In progress\n", "Status: In progress\n" * 5),
        ("REQUIREMENTS.md", "[x] **CARD", "[ ] **CARD"),
        ("REQUIREMENTS.md", "1 | Complete", "1 | Not started"),
    ],
)
def test_a_safe_repair_gives_back_the_exact_file(library, name, old, new, mark, line_end):
    library.write({name: (mark + changed(name, old, new).replace("\n", line_end)).encode()})
    assert cross_checks(library, "--repair") == []
    assert library.read(name) == mark + TEXTS[name].replace("\n", line_end)


def test_no_repair_takes_a_finished_phase_back(library):
    library.write({"phases/01-catalogue/01-01-SUMMARY.md": None, "phases/01-catalogue/01-VERIFICATION.md": None})
    assert "X008" in cross_checks(library, "--repair", "--unsafe-repairs")
    assert (library.read("ROADMAP.md"), library.read("REQUIREMENTS.md")) == (ROADMAP, REQUIREMENTS)
    assert "completed_phases: 1" in library.read("STATE.md")


def test_a_safe_repair_leaves_finishing_the_current_phase_to_gsd(library):
    assert cross_checks(library.write(LOANS_FINISHED), "--repair") == ["X015", "X026"]
    assert "- [ ] **Phase 2" in library.read("ROADMAP.md")
    assert "| 2/2 | In Progress |" in library.read("ROADMAP.md")
    assert library.read("STATE.md") == STATE


def test_unsafe_repairs_finish_a_verified_phase_in_all_three_files(library):
    assert cross_checks(library.write(LOANS_FINISHED), "--repair", "--unsafe-repairs") == []
    assert "- [x] **Phase 2" in library.read("ROADMAP.md")
    assert "| LOAN-01 | Phase 2 | Complete |" in library.read("REQUIREMENTS.md")
    assert "completed_phases: 2" in library.read("STATE.md")


@pytest.mark.parametrize(
    "files",
    [
        {"ROADMAP.md": changed("ROADMAP.md", "| Complete |", "| Pending sign-off |")},
        {"ROADMAP.md": changed("ROADMAP.md", "| Complete |", "| In progress (blocked by the printer) |")},
        {"ROADMAP.md": ROADMAP + "\n- [ ] Phase 1: Catalogue training for the staff\n"},
        {
            "ROADMAP.md": changed("ROADMAP.md", "| Complete |", "| In Progress |").replace("[x] **", "[ ] **"),
            "phases/01-catalogue/01-UAT.md": "---\nstatus: diagnosed\n---\n",
        },
        {"REQUIREMENTS.md": changed("REQUIREMENTS.md", "Complete", "Pending human check")},
    ],
)
def test_no_safe_repair_finishes_what_its_owner_holds_open(library, files):
    assert cross_checks(library.write(files), "--repair") != []
    assert {name: library.read(name) for name in files} == files


def test_only_an_unsafe_repair_meets_a_requirement_that_nobody_verified(library):
    pending = changed("REQUIREMENTS.md", "[x]", "[ ]").replace("Complete", "Pending")
    library.write({"REQUIREMENTS.md": pending, "phases/01-catalogue/01-VERIFICATION.md": None})
    assert "X010" in cross_checks(library, "--repair")
    library.check("--repair", "--unsafe-repairs")
    assert library.read("REQUIREMENTS.md") == REQUIREMENTS


@pytest.mark.parametrize(
    ("files", "position"),
    [
        ({}, "Phase: 2 of 2 (Loans)\nPlan: 2 of 2 in current phase\nStatus: In progress\n"),
        (
            {"phases/02-loans/02-01-SUMMARY.md": None, "ROADMAP.md": "- [x] Phase 1: Catalogue\n### Phase 2: Loans"},
            "Phase: 2 of 2 (Loans)\nPlan: 1 of 2 in current phase\nStatus: Ready to execute\n",
        ),
        (
            LOANS_FINISHED | {"ROADMAP.md": "- [x] Phase 1: Catalogue\n- [x] Phase 2: Loans\n- [ ] Phase 3: Fines"},
            "Phase: 2 of 3 (Loans)\nPlan: 2 of 2 in current phase\nStatus: Phase complete\n",
        ),
    ],
)
def test_a_new_state_stands_on_a_phase_that_has_a_directory(library, files, position):
    assert cross_checks(library.write(files | {"STATE.md": None}), "--repair") == []
    assert position in library.read("STATE.md")
