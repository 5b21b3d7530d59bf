"""Comparing the findings of two reports on the same inputs."""

from __future__ import annotations

from typing import NamedTuple

from policy_check.report.model import Finding, Report

Identity = tuple[str, str | None, str | None, str]


class Comparison(NamedTuple):
    gained: list[Finding]
    lost: list[Finding]
    regraded: list[tuple[Finding, Finding]]
    """Before and after, of a finding whose severity changed."""

    @property
    def is_empty(self) -> bool:
        return not any(self)


def identity(finding: Finding) -> Identity:
    """A fingerprint without the policy's name, so that it holds in a policy which extends or copies another."""
    return finding.code, finding.scope, finding.path, finding.subject


def compared(old: Report, new: Report) -> Comparison:
    """A finding is neither gained nor lost where the other report could not tell."""
    before, after = ({identity(finding): finding for finding in report.findings} for report in (old, new))
    return Comparison(
        gained=[finding for finding in new.findings if identity(finding) not in before and could_tell(old, finding)],
        lost=[finding for finding in old.findings if identity(finding) not in after and could_tell(new, finding)],
        regraded=[
            (before[key], after[key]) for key in after if key in before and before[key].severity != after[key].severity
        ],
    )


def could_tell(report: Report, finding: Finding) -> bool:
    """Whether the finding's rule was evaluated. A failure's code is a phrase when it covers many rules."""
    return not any(
        failure.code
        and (failure.code == finding.code or " " in failure.code)
        and failure.scope in (None, finding.scope)
        for failure in report.failures
    )
