from policy_check import Failure, Finding, Report
from policy_check.report.comparison import compare


def finding(code="A", path="a", subject="", severity="warning", items=(), scope=None):
    return Finding(code, "rule", severity, subject, "", None, False, path, 1, "", {}, "policy", scope, items=items)


def report(*findings, failures=()):
    return Report("", "", [], findings=findings, failures=failures)


def test_what_is_gained_rises_or_lists_a_further_item_is_worse():
    old = report(finding("A"), finding("B"), finding("C", items=("x",)), finding("D", items=("x", "y")), finding("E"))
    new = report(
        finding("B", severity="error"),
        finding("C", items=("y",)),
        finding("D", items=("x",)),
        finding("E"),
        finding("F"),
    )
    comparison = compare(old, new)
    assert [each.code for each in comparison.worse] == ["B", "C", "F"]
    assert [after.code for _, after in comparison.changed] == ["B", "C", "D"]
    assert (comparison.gained, comparison.lost) == ([finding("F")], [finding("A")])


def test_an_old_finding_without_items_covers_any():
    assert compare(report(finding()), report(finding(items=("x",)))).is_empty


def test_a_rule_that_was_not_evaluated_gains_and_loses_nothing():
    failed = report(failures=[Failure("policy", "A", None, "")])
    assert compare(failed, report(finding())).is_empty
    assert compare(report(finding()), failed).is_empty


def test_findings_follow_a_renamed_folder():
    old = report(finding("A", "p/1-a/x.md", "1-a/x.md"), finding("B", "p/1-a", "1"), finding("C", "p", items=("1-a",)))
    new = report(finding("A", "p/2-b/x.md", "2-b/x.md"), finding("B", "p/2-b", "2"), finding("C", "p", items=("2-b",)))
    assert compare(old, new, {"p/1-a": "p/2-b"}).is_empty
    assert len(compare(old, new).worse) == 3


def test_a_rename_covers_no_further_finding():
    new = report(finding(path="b", subject="1"), finding(path="b", subject="2"))
    assert compare(report(finding(subject="2")), new, {"a": "b"}).gained == [new.findings[0]]
