"""SARIF as GitHub's code scanning reads it, which differs from the standard in what it ignores and refuses."""

from __future__ import annotations

from collections import Counter

from policy_check.report.formats import json_text
from policy_check.report.model import SEVERITIES, Finding, Report
from policy_check.report.printable import counted
from policy_check.report.repository import Repository
from policy_check.report.sarif import Json, sarif_log

MAX_RESULTS = 25_000
MAX_DESCRIPTION_LENGTH = 1024


def as_github_sarif(report: Report) -> str:
    """Leaves out waived findings, since GitHub ignores `suppressions` and would open an alert for each."""
    findings = sorted(report.findings, key=lambda finding: SEVERITIES.index(finding.severity))
    notices = list(report.notices)
    if len(findings) > MAX_RESULTS:
        left_out = counted(len(findings) - MAX_RESULTS, "finding")
        notices.append(f"{left_out} left out, the least serious first: GitHub takes {MAX_RESULTS:,} results at most")
    repository = Repository(report.target)
    placed = [_placed(finding, repository) for finding in findings[:MAX_RESULTS]]
    log = sarif_log(report._replace(findings=placed, waived=(), notices=notices))
    (run,) = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    uses = Counter(rule["id"] for rule in rules)
    for rule in rules:
        if uses[rule["id"]] > 1:
            rule["id"] = f"{rule['properties']['tags'][0]}/{rule['id']}"
        rule["fullDescription"] = _shortened(rule["fullDescription"])
    for finding, result in zip(placed, run["results"], strict=True):
        result["ruleId"] = rules[result["ruleIndex"]]["id"]
        # GitHub matches alerts by this key alone. Its own hash of the line would merge the findings on one line.
        result["partialFingerprints"]["primaryLocationLineHash"] = f"{finding.fingerprint}:1"
        del result["suppressions"]
    return json_text(log)


def _placed(finding: Finding, repository: Repository) -> Finding:
    """GitHub needs a line, and a path in the repository."""
    if repository.path_of(finding).is_absolute():
        return finding._replace(path=None, line=1, message=f"{finding.position}: {finding.message}")
    return finding._replace(line=max(finding.line or 1, 1))


def _shortened(message: Json) -> Json:
    """Cuts between words, so that no escape is cut in half."""
    if len(message["text"]) <= MAX_DESCRIPTION_LENGTH:
        return message
    return {"text": message["text"][:MAX_DESCRIPTION_LENGTH].rpartition(" ")[0] + "…"}
