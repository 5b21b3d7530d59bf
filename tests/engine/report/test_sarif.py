from urllib.parse import unquote_to_bytes

import pytest
from sarif_pydantic import Sarif

from policy_check.report.formats import rendered
from support.reports import DIGEST, FAILURE, WAIVER, finding, report


def read(report):
    """With a library that knows nothing of ours."""
    log = Sarif.model_validate_json(rendered(report, "sarif"))
    assert log.version == "2.1.0"
    (run,) = log.runs
    return run


def location(result):
    return result.locations[0].physical_location


def test_a_result_has_its_rule_level_place_and_fingerprint(project):
    run = read(report(project, finding(), finding(code="N3", severity="info", fix=None, line=None)))
    first, second = run.results
    assert (first.rule_id, first.level, first.message.text) == (
        "N1",
        "warning",
        "a.md has 2 open items\nFix: Close some.",
    )
    assert (location(first).artifact_location.uri, location(first).region.start_line) == ("notes/a.md", 3)
    assert first.partial_fingerprints == first.fingerprints == {"policyCheck/v1": "0123456789abcdef"}
    assert (second.level, location(second).region) == ("note", None)
    assert [run.tool.driver.rules[result.rule_index].id for result in run.results] == ["N1", "N3"]


def test_a_clean_run_still_has_the_rules_and_the_policy(project):
    run = read(report(project))
    assert run.results == []
    descriptions = [rule.full_description.text for rule in run.tool.driver.rules]
    assert descriptions == ["A note has unticked boxes.", "Banned word", "No owner"]
    assert run.properties["policies"] == [{"name": "sample", "version": "1.2.3", "digest": DIGEST}]
    assert run.invocations[0].execution_successful


def test_a_report_that_was_read_back_takes_its_rules_from_its_findings(project):
    run = read(report(project, finding())._replace(rules=()))
    assert [(rule.id, rule.name) for rule in run.tool.driver.rules] == [("N1", "open-items")]


def test_a_waived_finding_is_suppressed(project):
    active, waived = read(report(project, finding(), waived=[finding(waiver=WAIVER)])).results
    assert active.suppressions == []
    assert waived.suppressions == [{"kind": "external", "status": "accepted", "justification": "agreed in review"}]


def test_a_rule_that_cannot_be_evaluated_fails_the_invocation(project):
    (invocation,) = read(report(project, failures=[FAILURE])).invocations
    (notification,) = invocation.toolExecutionNotifications
    assert not invocation.execution_successful
    assert (notification["level"], notification["associatedRule"]) == ("error", {"id": "N3"})


@pytest.mark.parametrize(("path", "uri"), [("notes/a.md", "web%20app/notes/a.md"), (None, "web%20app")])
def test_uris_start_at_the_root_of_the_repository(tmp_path, path, uri):
    (tmp_path / ".git").mkdir()
    run = read(report(tmp_path / "web app", finding(path=path)))
    artifact = location(run.results[0]).artifact_location
    assert artifact.uri == uri
    assert run.original_uri_base_ids[artifact.uri_base_id].uri == tmp_path.as_uri() + "/"


def test_without_a_repository_uris_start_at_the_current_folder_if_it_holds_the_target(project):
    uris = [
        location(read(report(at, finding())).results[0]).artifact_location.uri for at in (project / "a", project.parent)
    ]
    assert uris == ["a/notes/a.md", "notes/a.md"]


def test_a_path_outside_the_repository_is_a_file_uri(project):
    outside = project.parent / "other #1.md"
    artifact = location(read(report(project, finding(path=outside.as_posix()))).results[0]).artifact_location
    assert (artifact.uri, artifact.uri_base_id) == (outside.as_uri(), None)


def test_a_uri_keeps_the_bytes_of_any_name(project):
    uri = location(read(report(project, finding(path="é #?%\udcff.md"))).results[0]).artifact_location.uri
    assert unquote_to_bytes(uri) == b"\xc3\xa9 #?%\xff.md"
    assert not set(uri) & set(" #?")


def test_a_message_has_no_placeholder_or_link(project):
    (result,) = read(report(project, finding(message="{0} [a](b)", fix=None))).results
    assert result.message.text == r"{{0}} [a\]\(b)"
