from sarif_pydantic import Sarif

from policy_check.report import github_sarif
from policy_check.report.formats import rendered
from support.reports import RULES, WAIVER, finding, report


def read(report):
    return Sarif.model_validate_json(rendered(report, "github-sarif")).runs[0]


def test_a_waived_finding_opens_no_alert(project):
    run = read(report(project, finding(), waived=[finding(code="N2", waiver=WAIVER)]))
    assert [result.rule_id for result in run.results] == ["N1"]


def test_every_result_has_a_line_and_a_path_in_the_repository(project):
    outside = (project.parent / "agent.md").as_posix()
    run = read(report(project, finding(), finding(line=None), finding(path=None, line=None), finding(path=outside)))
    places = [result.locations[0].physical_location for result in run.results]
    assert [(place.artifact_location.uri, place.region.start_line) for place in places] == [
        ("notes/a.md", 3),
        ("notes/a.md", 1),
        (".", 1),
        (".", 1),
    ]
    assert run.results[3].message.text.startswith(f"{outside}:3: ")


def test_an_alert_is_matched_by_its_fingerprint_wherever_its_line_is(project):
    run = read(report(project, finding(), finding(line=9), finding(fingerprint="f" * 16)))
    first, moved, other = (result.partial_fingerprints["primaryLocationLineHash"] for result in run.results)
    assert first == moved != other


def test_a_code_that_two_policies_have_gets_two_ids(project):
    rules = [*RULES, RULES[0]._replace(policy="other")]
    run = read(report(project, finding(), finding(policy="other"), finding(code="N2"), rules=rules))
    assert [rule.id for rule in run.tool.driver.rules] == ["sample/N1", "N2", "N3", "other/N1"]
    assert [result.rule_id for result in run.results] == ["sample/N1", "other/N1", "N2"]


def test_past_the_limit_the_least_serious_findings_are_left_out_with_a_notice(project, monkeypatch):
    monkeypatch.setattr(github_sarif, "MAX_RESULTS", 2)
    run = read(report(project, *(finding(severity=severity) for severity in ("info", "warning", "error"))))
    assert [result.level for result in run.results] == ["error", "warning"]
    assert "1 finding left out" in run.invocations[0].toolExecutionNotifications[0]["message"]["text"]


def test_a_long_description_is_cut_to_the_limit_and_stays_whole_as_help(project):
    (rule,) = read(report(project, rules=[RULES[0]._replace(description="word " * 300)])).tool.driver.rules
    assert len(rule.full_description.text) <= 1024 < len(rule.help.text)
