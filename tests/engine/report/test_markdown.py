from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from policy_check.report.formats import rendered
from support.reports import MARKUP, finding, report, report_quoting

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def shape(report):
    """The kinds of the blocks, and of whatever in them is not text."""
    tokens = PARSER.parse(rendered(report, "markdown"))
    return [each.type for token in tokens for each in token.children or [token] if each.type != "text"]


def test_findings_are_in_a_table_for_their_severity(project):
    assert rendered(report(project, finding(repairable=True)), "markdown").splitlines() == [
        "## policy-check: degraded",
        "",
        "0 errors, 1 warning, 0 info (sample 1.2.3)",
        "",
        "### Warnings",
        "",
        "| Rule | Where | Finding | Fix |",
        "| --- | --- | --- | --- |",
        "| **N1** open-items | notes/a.md:3 | a.md has 2 open items | Close some. *(repairable)* |",
    ]


def test_markup_adds_nothing_to_the_document(project):
    assert shape(report_quoting(f"{MARKUP}\n```\n# x\n", project)) == shape(report_quoting("plain", project))


def test_a_message_reads_as_it_was_written(tmp_path):
    @given(st.text("ab @`*_[]()<>&|\\~!#:/;", min_size=1).map(str.strip).filter(bool))
    def check(message):
        tokens = PARSER.parse(rendered(report(tmp_path, finding(message=message)), "markdown"))
        cell = [token for token in tokens if token.type == "inline"][-2]
        assert {each.type for each in cell.children} <= {"text", "code_inline"}
        assert "".join(each.content for each in cell.children) == message

    check()


def test_nobody_is_mentioned_and_no_address_becomes_a_link(project):
    text = rendered(report(project, finding(message="ask @team/core at https://a.test or www.b.test")), "markdown")
    assert r"ask `@team/core` at https\://a.test or www\.b.test" in text
