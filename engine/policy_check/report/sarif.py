"""SARIF 2.1.0, which code scanning services and editors read."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from urllib.parse import quote

from policy_check.base.version import VERSION
from policy_check.report.formats import json_text
from policy_check.report.model import Failure, Finding, Report, RuleStamp
from policy_check.report.printable import printable
from policy_check.report.repository import Repository
from policy_check.report.wording import message_and_fix

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {"error": "error", "warning": "warning", "info": "note", "off": "none"}
ROOT = "%SRCROOT%"
FINGERPRINT = "policyCheck/v1"
PROPERTIES = ("policy", "scope", "subject", "repairable", "details")

Json = dict[str, Any]


def as_sarif(report: Report) -> str:
    return json_text(sarif_log(report))


def sarif_log(report: Report) -> Json:
    repository = Repository(report.target)
    rules = report.rules_involved()
    indexes = {(rule.policy, rule.code): index for index, rule in enumerate(rules)}
    policies = [policy._asdict() for policy in report.policies]
    run = {
        "tool": {"driver": {"name": "policy-check", "version": VERSION, "rules": [_rule(rule) for rule in rules]}},
        "invocations": [_invocation(report)],
        "originalUriBaseIds": {ROOT: {"uri": _uri(repository.root).rstrip("/") + "/"}},
        "results": [
            _result(finding, indexes[finding.policy, finding.code], repository.path_of(finding))
            for finding in (*report.findings, *report.waived)
        ],
        "properties": {"runId": report.run_id, "status": report.status, "policies": policies},
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(rule: RuleStamp) -> Json:
    title = rule.name.replace("-", " ").capitalize()
    description = _message(rule.description or title)
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": _message(title),
        "fullDescription": description,
        "help": description,
        "defaultConfiguration": {"level": LEVELS[rule.severity]},
        "properties": {"tags": [rule.policy]},
    }


def _result(finding: Finding, rule_index: int, path: Path) -> Json:
    artifact = {"uri": _uri(path)} | ({} if path.is_absolute() else {"uriBaseId": ROOT})
    region = {"region": {"startLine": finding.line}} if finding.line and finding.line > 0 else {}
    waivers = [finding.waiver] if finding.waiver else []
    return {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": LEVELS[finding.severity],
        "message": _message("\n".join(message_and_fix(finding))),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, **region}}],
        "fingerprints": {FINGERPRINT: finding.fingerprint},
        "partialFingerprints": {FINGERPRINT: finding.fingerprint},
        # SARIF wants this on every result or on none.
        "suppressions": [{"kind": "external", "status": "accepted", "justification": w["reason"]} for w in waivers],
        "properties": {name: getattr(finding, name) for name in PROPERTIES},
    }


def _invocation(report: Report) -> Json:
    notices = [{"level": "note", "message": _message(notice)} for notice in report.notices]
    return {
        "executionSuccessful": not report.failures,
        "toolExecutionNotifications": [*map(_notification, report.failures), *notices],
    }


def _notification(failure: Failure) -> Json:
    return {
        "level": "error",
        "message": _message(failure.message),
        **({"associatedRule": {"id": failure.code}} if failure.code else {}),
        "properties": {"policy": failure.policy, "scope": failure.scope},
    }


def _message(text: str) -> Json:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    text = printable(text, keep_lines=True)
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", r"\]\(")}


def _uri(path: Path) -> str:
    try:
        return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    except UnicodeEncodeError:
        # No file has such a name, but a rule can give any text as a path.
        return _uri(Path(printable(path.as_posix())))
