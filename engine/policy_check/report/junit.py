"""JUnit XML: a suite for each policy, with a test case for each finding and for each rule that found nothing."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from policy_check.report.model import Failure, Finding, PolicyStamp, Report
from policy_check.report.printable import printable
from policy_check.report.repository import Repository
from policy_check.report.wording import message_and_fix

COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def as_junit(report: Report) -> str:
    root = Element("testsuites", name="policy-check")
    root.extend([_suite(report, policy) for policy in report.policies])
    for element in (root, *root):
        element.attrib |= {total: str(len(element.findall(f".//{tag}"))) for total, tag in COUNTED.items()}
    for element in root.iter():
        # XML has no way at all to write most control characters.
        element.attrib = {name: printable(value) for name, value in element.items()}
        element.text = element.text and printable(element.text, keep_lines=True)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(report: Report, policy: PolicyStamp) -> Element:
    suite = Element("testsuite", name=policy.name)
    properties = SubElement(suite, "properties")
    for name, value in {"version": policy.version, "digest": policy.digest, "run": report.run_id}.items():
        SubElement(properties, "property", name=name, value=value)
    suite.extend(list(_cases(report, policy.name)))
    return suite


def _cases(report: Report, policy: str) -> Iterator[Element]:
    repository = Repository(report.target)
    findings = [finding for finding in (*report.findings, *report.waived) if finding.policy == policy]
    failures = [failure for failure in report.failures if failure.policy == policy]
    yield from (_finding_case(finding, repository) for finding in findings)
    yield from map(_failure_case, failures)
    mentioned = {finding.code for finding in findings} | {failure.code for failure in failures}
    for rule in report.rules:
        if rule.policy == policy and rule.code not in mentioned:
            yield _case(policy, rule.code, rule.name)


def _finding_case(finding: Finding, repository: Repository) -> Element:
    # CI services track a test by its name, so the name has the same parts as the fingerprint.
    case = _case(finding.policy, finding.code, finding.rule, finding.scope, finding.path, finding.subject)
    if finding.path:
        case.set("file", repository.path_of(finding).as_posix())
    if finding.line:
        case.set("line", str(finding.line))
    text = "\n".join(filter(None, [finding.position, *message_and_fix(finding)]))
    if finding.waiver:
        SubElement(case, "skipped", message=finding.waiver["reason"])
    elif finding.severity == "info":
        SubElement(case, "system-out").text = text
    else:
        SubElement(case, "failure", type=finding.severity, message=finding.message).text = text
    return case


def _failure_case(failure: Failure) -> Element:
    case = _case(failure.policy, failure.code or "output", "evaluation", failure.scope)
    SubElement(case, "error", message=failure.message)
    return case


def _case(policy: str, code: str, *words: str | None) -> Element:
    return Element("testcase", classname=f"{policy}.{code}", name=" ".join(filter(None, dict.fromkeys((code, *words)))))
