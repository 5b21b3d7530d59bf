"""Choosing which findings a page shows."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from policy_check.report.groups import groups_of
from policy_check.report.model import SEVERITIES, Finding
from policy_check.snapshot.excerpts import excerpts
from policy_check.tree.disk import DiskTree
from policy_check_cli.panel.checks import ShownCheck

PAGE_SIZE = 50
WAIVED = "waived"


class Filters(NamedTuple):
    """The filters in the page's address. An empty one lets every finding through."""

    severity: str = ""
    code: str = ""
    text: str = ""
    repairable: str = ""

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Filters:
        filters = cls(*(query.get(name, "").strip() for name in cls._fields))
        return filters if filters.severity in (*SEVERITIES, WAIVED) else filters._replace(severity="")

    def admit(self, finding: Finding) -> bool:
        searched = f"{finding.code} {finding.rule} {finding.position} {finding.subject} {finding.message}".casefold()
        return (
            self.severity in ("", WAIVED, finding.severity)
            and self.code in ("", finding.code)
            and (finding.repairable or not self.repairable)
            and all(word in searched for word in self.text.casefold().split())
        )


class Listing:
    """One page of the findings that pass the filters, the most serious first."""

    def __init__(self, check: ShownCheck, query: Mapping[str, str]) -> None:
        report = check.report
        self.filters = Filters.from_query(query)
        findings = report.waived if self.filters.severity == WAIVED else report.findings
        by_severity = sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))
        findings = [finding for group in groups_of(by_severity) for finding in group.findings]
        self.counts_by_rule = Counter((finding.code, finding.rule) for finding in findings)
        admitted = list(filter(self.filters.admit, findings))
        self.total = len(admitted)
        self.pages = max(1, math.ceil(self.total / PAGE_SIZE))
        self.page = next((number for number in range(1, self.pages + 1) if str(number) == query.get("page")), 1)
        self.start = (self.page - 1) * PAGE_SIZE
        self.findings = admitted[self.start : self.start + PAGE_SIZE]
        positions = [(finding.path, finding.line) for finding in self.findings if finding.path and finding.line]
        self.changed_paths = set(filter(check.has_changed, {path for path, _ in positions}))
        self.excerpts = excerpts(DiskTree(), check.folder, [at for at in positions if at[0] not in self.changed_paths])

    @property
    def other_pages(self) -> dict[str, int]:
        pages = {"First": 1, "Previous": self.page - 1, "Next": self.page + 1, "Last": self.pages}
        return {label: page for label, page in pages.items() if page != self.page and 1 <= page <= self.pages}
