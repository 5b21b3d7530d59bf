"""The stored form of a report. It leaves out whatever may quote a private source."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from policy_check.audit.chain import Run
from policy_check.audit.contents import Fetch, StoredContent, decoded, document, shaped
from policy_check.report.model import Failure, Finding, PolicyStamp, Report
from policy_check.report.printable import counted

WITHHELD = "the cause was not recorded, as it may quote a private source"


class StoredRepair(TypedDict):
    action: str
    success: bool
    path: NotRequired[str]
    detail: NotRequired[str]
    error: NotRequired[str]
    scope: NotRequired[str]


class StoredReport(TypedDict):
    policies: list[PolicyStamp]
    findings: list[Finding]
    waived: list[Finding]
    failures: list[Failure]
    notices: list[str]
    repairs_performed: list[StoredRepair]
    was_repairing: bool
    special_status: str | None


_RECORDS: dict[str, Any] = {"policies": PolicyStamp, "findings": Finding, "waived": Finding, "failures": Failure}


def report_content(report: Report, *, private: bool) -> StoredContent:
    """`private` is whether the run read a source of which only digests are kept."""
    if private:
        report = _without_free_text(report)
    notices = list(report.notices)
    if report.outputs or report.texts:
        notices.append("what the policy printed beside its findings was not recorded; a replay shows it")
    return document(
        "report",
        {
            "policies": [policy._asdict() for policy in report.policies],
            "findings": [finding.to_json() | {"repair": finding.repair} for finding in report.findings],
            "waived": [finding.to_json() for finding in report.waived],
            "failures": [failure._asdict() for failure in report.failures],
            "notices": notices,
            "repairs_performed": list(report.repairs_performed),
            "was_repairing": report.was_repairing and not report.repairs_planned,
            "special_status": report.special_status,
        },
    )


def stored_report(fetch: Fetch, key: str) -> StoredReport:
    what = "a run's report"
    stored = decoded(fetch(key), dict[str, Any], what)
    # The records are stored by name, but their types are checked by position.
    for name, kind in _RECORDS.items():
        defaults = kind._field_defaults
        records = shaped(stored.get(name), list[dict[str, Any]], what)
        stored[name] = [[record.get(field, defaults.get(field)) for field in kind._fields] for record in records]
    return shaped(stored, StoredReport, what)


def report_of(fetch: Fetch, run: Run) -> Report:
    return Report(run_id=run.id, target=run.target, **stored_report(fetch, run.report))


def _without_free_text(report: Report) -> Report:
    """Removes error messages and notices, which may quote any value. Findings stay: their author chose the words."""
    withheld = f"{counted(len(report.notices), 'note')} not recorded, as notes may quote a private source"
    return report._replace(
        failures=[failure._replace(message=WITHHELD) for failure in report.failures],
        notices=[withheld] if report.notices else [],
        repairs_performed=list(map(_without_error, report.repairs_performed)),
    )


def _without_error(repair: Mapping[str, Any]) -> Mapping[str, Any]:
    return {**repair, "error": WITHHELD} if "error" in repair else repair
