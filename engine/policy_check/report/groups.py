"""Grouping findings for a reader: by rule, and within a rule by their advice."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from policy_check.report.model import Finding


class Group(NamedTuple):
    """Findings of one rule and one severity."""

    findings: Sequence[Finding]

    @property
    def is_background(self) -> bool:
        return _is_background(self.findings[0])

    def by_fix(self) -> dict[str | None, list[Finding]]:
        found: dict[str | None, list[Finding]] = {}
        for finding in self.findings:
            found.setdefault(finding.fix, []).append(finding)
        return found


def groups_of(findings: Iterable[Finding]) -> list[Group]:
    """In the order of their first findings, with the notes on finished or future work last."""
    found: dict[object, list[Finding]] = {}
    for finding in sorted(findings, key=_is_background):
        found.setdefault((finding.policy, finding.code, finding.severity, _is_background(finding)), []).append(finding)
    return list(map(Group, found.values()))


def _is_background(finding: Finding) -> bool:
    """An error or a warning counts towards the status, so it is never put aside."""
    return finding.background and finding.severity == "info"
