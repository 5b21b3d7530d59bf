"""Phrases that several formats share. They are plain text, which each format escapes in its own way."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from policy_check.report.model import Finding, Report
from policy_check.report.printable import counted, printable

HEADINGS = {"error": "Errors", "warning": "Warnings", "info": "Information"}
SEVERITY_WORDS = {"error": "Error", "warning": "Warning", "info": "Information"}
FAILURES_HEADING = "Could not be evaluated"
STATUS_TONES = {"healthy": "good", "degraded": "warning"}
"""Any other status is shown like an error."""


def aligned(rows: Iterable[Sequence[object]], indent: str = "") -> list[str]:
    """Returns the rows as lines, with their cells aligned in columns."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]


def tally(report: Report) -> str:
    counts = [counted(len(report.errors), "error"), counted(len(report.warnings), "warning")]
    counts.append(f"{len(report.info):,} info")
    if report.waived:
        counts.append(f"{len(report.waived):,} waived")
    return ", ".join(counts)


def policy_versions(report: Report) -> str:
    return ", ".join(f"{policy.name} {policy.version}" for policy in report.policies)


def message_and_fix(finding: Finding) -> list[str]:
    return [finding.message, f"Fix: {finding.fix}"] if finding.fix else [finding.message]


def repair_note(finding: Finding) -> str:
    if not finding.repairable:
        return ""
    return "repairable with --unsafe-repairs" if needs_unsafe_repair(finding) else "repairable"


def needs_unsafe_repair(finding: Finding) -> bool:
    return finding.repair is not None and not finding.repair["safe"]


def repair_advice(report: Report) -> list[str]:
    """Which flags would repair how many findings."""
    if report.was_repairing:
        return []
    unsafe = sum(map(needs_unsafe_repair, report.findings))
    safe = sum(finding.repairable for finding in report.findings) - unsafe
    flags = {"--repair": safe, "--repair --unsafe-repairs": unsafe}
    lines = [f"{counted(count, 'finding')} can be repaired with {flag}." for flag, count in flags.items() if count]
    return [*lines[:-1], f"{lines[-1]} Add --dry-run for a preview."] if lines else []


def failures_by_cause(report: Report) -> dict[str, str]:
    """Each cause, with the codes of the rules that it stopped."""
    codes_by_cause: dict[str, dict[str, None]] = defaultdict(dict)
    for failure in report.failures:
        codes_by_cause[failure.message][failure.code or "output"] = None
    return {cause: ", ".join(codes) for cause, codes in codes_by_cause.items()}


def repair_rows(report: Report) -> list[tuple[str, str, str, str]]:
    """The outcome, name, path and note of each repair that was made or planned."""

    def row(attempt: Mapping[str, Any], success: str) -> tuple[str, str, str, str]:
        outcome = success if attempt["success"] else "not done"
        return outcome, attempt["action"], attempt.get("path", ""), attempt.get("error") or attempt.get("detail", "")

    return [
        *(row(attempt, "done") for attempt in report.repairs_performed),
        *(row(attempt, "planned") for attempt in report.repairs_planned),
    ]
