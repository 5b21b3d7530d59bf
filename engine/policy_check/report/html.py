"""One page that needs no other file and runs no script. The panel is made of the same parts."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import Any

from policy_check.report import wording
from policy_check.report.markup import Content, Html, joined, tag
from policy_check.report.model import SEVERITIES, Finding, Report, RuleStamp

OUTCOME_TONES = {"done": "good", "planned": "info"}
DIFF_CLASSES = {"+": "added", "-": "removed", "@": "hunk", "\\": "hunk"}
# A rule with more findings than this starts folded, so that it does not bury the others.
MAX_FINDINGS_UNFOLDED = 20


def as_html(report: Report) -> str:
    style = style_sheet()
    body = [summary(report), messages(report), repairs(report), _findings(report), _waived(report), footer(report)]
    return Template(_resource("page.html")).substitute(
        title=joined(f"{report.status} · {folder_name(report.target)}"),
        style=style,
        style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        body="\n".join(body),
    )


def style_sheet() -> str:
    return _resource("page.css")


def folder_name(path: str) -> str:
    return path.rpartition("/")[2] or path


def status_pill(status: str) -> Html:
    return tag(f"span.pill.{wording.STATUS_TONES.get(status, 'error')}", status)


def summary(report: Report) -> Html:
    counts = [(wording.HEADINGS[severity], severity, len(report.of_severity(severity))) for severity in SEVERITIES]
    counts.append(("Repairable", "good", sum(finding.repairable for finding in report.findings)))
    tiles = (
        tag(f"div.{tone if count else 'none'}", tag("dt", label), tag("dd", f"{count:,}"))
        for label, tone, count in counts
    )
    return tag(
        "header.summary",
        tag("div.title", tag("h1", folder_name(report.target)), status_pill(report.status)),
        tag("p.muted", tag("code", report.target), f" · {wording.policy_versions(report)}"),
        tag("dl.counts", tiles),
    )


def messages(report: Report) -> Html:
    """What could not be evaluated, the notices, and what the modes say."""
    failures = (
        tag("p.banner.error", tag("strong", f"{wording.FAILURES_HEADING}: {codes}"), "\n", cause)
        for cause, codes in wording.failures_by_cause(report).items()
    )
    notices = (tag("p.banner.info", notice) for notice in report.notices)
    return joined([failures, notices, (tag("pre.card.text", text) for text in report.texts)])


def repairs(report: Report) -> Html:
    rows = [
        tag(
            "li",
            tag(
                "div.line",
                tag(f"span.pill.{OUTCOME_TONES.get(outcome, 'error')}", outcome),
                tag("strong", name),
                tag("code.where", path),
            ),
            tag("p.muted", note) if note else None,
        )
        for outcome, name, path, note in wording.repair_rows(report)
    ]
    return _section("Repairs", [tag("ul.card.rows", rows), *map(_change, report.changes_planned)] if rows else [])


def finding_row(finding: Finding, *more: Content) -> Html:
    return tag(
        "li.finding",
        tag(
            "div.line",
            tag(f"span.pill.{finding.severity}", finding.code, title=finding.severity),
            tag("span.muted", finding.rule),
            tag("span.pill.good", "repairable") if finding.repairable else None,
            tag("code.where", finding.position),
        ),
        tag("p.message", finding.message),
        tag("p.muted", "Fix: ", finding.fix) if finding.fix else None,
        tag("p.muted", "Waived: ", finding.waiver["reason"]) if finding.waiver else None,
        more,
    )


def all_clear(report: Report) -> Html:
    if report.failures:
        return tag("div.card.empty", tag("strong", "No findings, but the check is not complete"))
    return tag(
        "div.card.empty.good", tag("strong", "No findings"), tag("p.muted", "Nothing here needs your attention.")
    )


def footer(report: Report) -> Html:
    stamps = (tag("p", f"{each.name} {each.version} ", tag("code", each.digest)) for each in report.policies)
    return tag("footer", tag("p", "Run ", tag("code", report.run_id)), stamps)


def _findings(report: Report) -> Html:
    if not report.findings:
        return all_clear(report)
    rules = {(rule.policy, rule.code): rule for rule in report.rules_involved()}
    return joined(
        _section(wording.HEADINGS[severity], [*_groups(report.of_severity(severity), rules)]) for severity in SEVERITIES
    )


def _groups(findings: Sequence[Finding], rules: Mapping[tuple[str, str], RuleStamp]) -> Iterator[Html]:
    by_rule: dict[RuleStamp, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(rules[finding.policy, finding.code], []).append(finding)
    for rule, own in by_rule.items():
        yield _folded([tag("strong", rule.code), " ", rule.description or rule.name], own)


def _waived(report: Report) -> Html:
    heading = "Findings that a waiver or the baseline accepts"
    return _section("Waived", [_folded(heading, report.waived)] if report.waived else [])


def _folded(heading: Content, findings: Sequence[Finding]) -> Html:
    return tag(
        "details.card",
        tag("summary", tag("span", heading), tag("span.pill", f"{len(findings):,}")),
        tag("ul.rows", map(finding_row, findings)),
        open=len(findings) <= MAX_FINDINGS_UNFOLDED,
    )


def _change(change: Mapping[str, Any]) -> Html:
    # The first two lines of a diff only name the file again.
    lines = [line.removesuffix("\r") for line in change.get("diff", "").split("\n")[2:-1]]
    spans = [tag(f"span.{DIFF_CLASSES.get(line[:1], 'same')}", line) for line in lines]
    return tag(
        "div.card.change",
        tag("div.line", tag("code", change["path"]), tag("span.muted", change["summary"])),
        tag("pre.lines", spans) if spans else None,
    )


def _section(heading: str, content: Sequence[Html]) -> Html:
    return tag("section", tag("h2", heading), content) if content else Html()


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
