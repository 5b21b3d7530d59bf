from policy_check.report.formats import rendered
from support.reports import CONTROLS, FAILURE, WAIVER, finding, report, report_quoting


def test_findings_and_failures_are_annotations_with_paths_from_the_repository(tmp_path):
    (tmp_path / ".git").write_text("gitdir: elsewhere")
    findings = finding(message="2 open"), finding(severity="info", path=None, line=None, fix=None)
    text = rendered(report(tmp_path / "web", *findings, failures=[FAILURE], waived=[finding(waiver=WAIVER)]), "github")
    assert text.splitlines() == [
        "::error title=Could not be evaluated%3A N3::no such key: owner",
        "::warning file=web/notes/a.md,line=3,title=N1 open-items::notes/a.md:3: 2 open%0AFix: Close some.",
        "::notice title=N1 open-items::a.md has 2 open items",
        "policy-check: 0 errors, 1 warning, 1 info, 1 waived",
    ]


def test_a_name_cannot_add_a_property_or_end_them(project):
    text = rendered(report(project, finding(path="a,line=9::%0A", line=None, message="100%", fix=None)), "github")
    assert text.splitlines()[0] == ("::warning file=a%2Cline=9%3A%3A%250A,title=N1 open-items::a,line=9::%250A: 100%25")


def test_no_text_starts_a_command_of_its_own(project):
    *commands, last = rendered(report_quoting(CONTROLS, project), "github").splitlines()
    assert [line.split(" ")[0] for line in commands] == ["::error", "::warning", "::notice", "::notice"]
    assert last == "policy-check: 0 errors, 1 warning, 0 info, 1 waived"


def test_past_ten_of_a_level_every_rule_is_still_shown_and_the_last_annotation_lists_the_rest(project):
    many = [finding(message=f"number {number}", fix=None) for number in range(12)]
    *commands, _ = rendered(report(project, *many, finding(code="N9", rule="rare")), "github").splitlines()
    assert len(commands) == 10
    assert "title=N9 rare" in commands[1]
    assert commands[-1].startswith("::warning title=4 more::N1 open-items: notes/a.md:3: number 8%0A")
    assert commands[-1].endswith("number 11")
