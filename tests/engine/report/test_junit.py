from junitparser import Error, Failure, JUnitXml, Skipped

from policy_check.report.formats import rendered
from support.reports import DIGEST, FAILURE, MARKUP, WAIVER, finding, report, report_quoting


def read(report):
    (suite,) = JUnitXml.fromstring(rendered(report, "junit").encode())
    return suite


def outcomes(suite):
    return {case.name: [type(result) for result in case.result] for case in suite}


def test_each_rule_that_finds_nothing_is_a_test_that_passes(project):
    suite = read(report(project))
    assert outcomes(suite) == {"N1 open-items": [], "N2 banned-word": [], "N3 no-owner": []}
    assert {each.name: each.value for each in suite.properties()}["digest"] == DIGEST


def test_a_finding_fails_a_waived_one_is_skipped_and_a_failure_is_an_error(project):
    waived = [finding(subject="b.md", waiver=WAIVER)]
    suite = read(
        report(project, finding(), finding(subject="c.md", severity="info"), waived=waived, failures=[FAILURE])
    )
    assert outcomes(suite) == {
        "N1 open-items notes/a.md a.md": [Failure],
        "N1 open-items notes/a.md c.md": [],
        "N1 open-items notes/a.md b.md": [Skipped],
        "N3 evaluation": [Error],
        "N2 banned-word": [],
    }
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (5, 1, 1, 1)
    assert next(iter(suite)).result[0].text == "notes/a.md:3\na.md has 2 open items\nFix: Close some."


def test_markup_stays_text(project):
    assert next(iter(read(report_quoting(MARKUP, project)))).result[0].message == MARKUP
