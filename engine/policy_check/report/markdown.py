"""Markdown in GitHub's dialect, for a job's summary or a comment on a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from policy_check.report import wording
from policy_check.report.model import SEVERITIES, Finding, Report
from policy_check.report.printable import printable, without_commands

# The colon and the dot would make a link of a bare address.
SPECIAL = re.compile(r"[\\`*_~\[\]<>&|#$]|:(?=//)|(?<=www)\.", re.IGNORECASE)
# No escape keeps GitHub from notifying whoever is mentioned, but a code span does.
MENTIONS = re.compile(r"((?:@[A-Za-z0-9][\w./-]*)+)")


def as_markdown(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## policy-check: {escaped(report.status)}"
    yield f"{wording.tally(report)} ({escaped(wording.policy_versions(report))})"
    failures = [(escaped(codes), escaped(cause)) for cause, codes in wording.failures_by_cause(report).items()]
    yield table(wording.FAILURES_HEADING, ("Rules", "Cause"), failures)
    for severity in SEVERITIES:
        rows = [_row(finding, _fix(finding)) for finding in report.of_severity(severity)]
        yield table(wording.HEADINGS[severity], ("Rule", "Where", "Finding", "Fix"), rows)
    waived = [_row(finding, escaped(finding.waiver["reason"])) for finding in report.waived if finding.waiver]
    yield table("Waived", ("Rule", "Where", "Finding", "Reason"), waived)
    repairs = [[*map(escaped, row)] for row in wording.repair_rows(report)]
    yield table("Repairs", ("Outcome", "Repair", "Where", "Note"), repairs)
    for change in report.changes_planned:
        yield _fenced(f"{change['path']}: {change['summary']}\n{change.get('diff', '')}", "diff")
    yield from (_fenced(text, "text") for text in report.texts)
    yield from (f"**Note:** {escaped(notice)}" for notice in report.notices)


def _row(finding: Finding, last: str) -> Sequence[str]:
    return (
        f"**{escaped(finding.code)}** {escaped(finding.rule)}",
        escaped(finding.position),
        escaped(finding.message),
        last,
    )


def _fix(finding: Finding) -> str:
    return escaped(finding.fix or "") + (" *(repairable)*" if finding.repairable else "")


def table(heading: str, columns: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    lines = (f"| {' | '.join(cells)} |" for cells in (columns, ["---"] * len(columns), *rows))
    return "\n".join([f"### {heading}", "", *lines]) if rows else ""


def escaped(text: str) -> str:
    """Escapes text, and puts it on one line. The result is not safe at the start of a line."""
    pieces = MENTIONS.split(printable(text))
    return "".join(f"`{piece}`" if at % 2 else SPECIAL.sub(r"\\\g<0>", piece) for at, piece in enumerate(pieces))


def _fenced(text: str, language: str) -> str:
    fence = "`" + max(["``", *re.findall("`+", text)], key=len)
    lines = printable(text.replace("\r\n", "\n"), keep_lines=True).rstrip("\n")
    return f"{fence}{language}\n{without_commands(lines)}\n{fence}"
