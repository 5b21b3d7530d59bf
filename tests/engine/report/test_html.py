from html.parser import HTMLParser

from policy_check.report.formats import rendered
from support.reports import DIGEST, FAILURE, MARKUP, finding, report, report_quoting


class Page(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(rendered(report, "html"))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, sorted(dict(attrs))))

    def handle_data(self, data):
        self.texts.append(data)


def test_a_page_has_the_findings_their_rule_and_the_policy(project):
    expected = {"degraded", "notes/a.md:3", "a.md has 2 open items", "A note has unticked boxes.", DIGEST}
    assert expected <= set(Page(report(project, finding())).texts)


def test_a_page_refers_to_no_other_file(project):
    page = Page(report_quoting("plain", project))
    assert not [tag for tag, attributes in page.elements if tag == "script" or {"src", "href"} & set(attributes)]
    assert not [text for text in page.texts if "url(" in text or "@import" in text]


def test_markup_adds_nothing_to_the_page(project):
    page = Page(report_quoting(MARKUP, project))
    assert page.elements == Page(report_quoting("plain", project)).elements
    assert MARKUP in page.texts


def test_a_rule_with_many_findings_starts_folded(project):
    page = Page(report(project, *[finding()] * 21, finding(code="N3")))
    assert ["open" in attributes for tag, attributes in page.elements if tag == "details"] == [False, True]


def test_an_incomplete_run_is_not_called_clear(project):
    assert "No findings" in Page(report(project)).texts
    assert "No findings" not in Page(report(project, failures=[FAILURE])).texts
