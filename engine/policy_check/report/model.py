"""What a run found. This is the library's public result, and the source of every output format.

These are named tuples only because dataclasses would slow every start by a tenth: read them by name.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

SEVERITIES = ("error", "warning", "info")
"""In order, the most serious first."""

REPAIR_KEYS = ("repairs_performed", "repairs_planned", "changes_planned")
"""These keys are in the JSON form only when their lists are not empty."""

REPORT_KEYS = (
    *("status", "errors", "warnings", "info", "repairable_count"),
    *REPAIR_KEYS,
    *("waived", "failures", "notices", "run", "policies"),
)


class Finding(NamedTuple):
    code: str
    rule: str
    severity: str
    subject: str
    message: str
    fix: str | None
    repairable: bool
    path: str | None
    line: int | None
    fingerprint: str
    details: Mapping[str, Any]
    policy: str
    scope: str | None
    waiver: Mapping[str, Any] | None = None
    """Why the finding does not count, if it does not."""
    items: tuple[str, ...] = ()
    """The names that it lists. It counts as new when it gains one."""
    background: bool = False
    """Whether it is about finished or future work."""
    repair: Mapping[str, Any] | None = None
    """The `name` and `description` of the repair that applies, and whether it is `safe`. It is not in the JSON form."""

    @property
    def position(self) -> str:
        return position_text(self.path, self.line)

    def to_json(self) -> dict[str, Any]:
        fields = self._asdict() | {"items": list(self.items), "repair": None}
        return {key: value for key, value in fields.items() if value or key not in self._field_defaults}


class Failure(NamedTuple):
    """A rule or an output that could not be evaluated. A run with one cannot pass."""

    policy: str
    code: str | None
    scope: str | None
    message: str


class PolicyStamp(NamedTuple):
    name: str
    version: str
    digest: str


class RuleStamp(NamedTuple):
    policy: str
    code: str
    name: str
    severity: str
    description: str = ""


class Report(NamedTuple):
    run_id: str
    target: str
    policies: Sequence[PolicyStamp]
    rules: Sequence[RuleStamp] = ()
    """The rules that were on. They are not in the JSON form."""
    findings: Sequence[Finding] = ()
    waived: Sequence[Finding] = ()
    failures: Sequence[Failure] = ()
    notices: Sequence[str] = ()
    repairs_performed: Sequence[Mapping[str, Any]] = ()
    repairs_planned: Sequence[Mapping[str, Any]] = ()
    changes_planned: Sequence[Mapping[str, Any]] = ()
    """What a dry run would do to each path. A `diff` quotes the file, so it must not be stored."""
    plan_id: str | None = None
    """A digest of the planned changes. It is not in the JSON form."""
    was_repairing: bool = False
    """Whether repairs were asked for, if only as a dry run."""
    outputs: Mapping[str, Any] = {}
    """The keys that modes add to the JSON form."""
    texts: Sequence[str] = ()
    """The text that modes print."""
    quiet: bool = False
    """Whether the text form is only `texts`."""
    special_status: str | None = None
    seconds_by_rule: Mapping[str, float] = {}

    @property
    def errors(self) -> list[Finding]:
        return self.of_severity("error")

    @property
    def warnings(self) -> list[Finding]:
        return self.of_severity("warning")

    @property
    def info(self) -> list[Finding]:
        return self.of_severity("info")

    @property
    def status(self) -> str:
        if self.special_status:
            return self.special_status
        if self.errors:
            return "broken"
        if self.failures:
            return "incomplete"
        return "degraded" if self.warnings else "healthy"

    @property
    def repairable_count(self) -> int:
        """Counts errors and warnings, but not information."""
        return sum(finding.repairable for finding in self.findings if finding.severity != "info")

    def of_severity(self, severity: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]

    def rules_involved(self) -> list[RuleStamp]:
        """Returns `rules`, and any other rule that has a finding. A report read from the ledger has no `rules`."""
        known = {(rule.policy, rule.code): rule for rule in self.rules}
        for each in (*self.findings, *self.waived):
            known.setdefault((each.policy, each.code), RuleStamp(each.policy, each.code, each.rule, each.severity))
        return list(known.values())

    def exit_status(self, fail_on: str = "error") -> int:
        """0 for a pass; 1 with a finding at or above `fail_on`, which may be `never`; 2 if a rule could not run.

        A repair that could not be written gives 2 as well. One whose files were in use gives 2 in place of a pass.
        """
        blocked = {attempt.get("blocked") for attempt in self.repairs_performed}
        if self.failures or "unwritable" in blocked:
            return 2
        failing = failing_severities(fail_on)
        if any(finding.severity in failing for finding in self.findings):
            return 1
        return 2 if "in_use" in blocked else 0

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "errors": [finding.to_json() for finding in self.errors],
            "warnings": [finding.to_json() for finding in self.warnings],
            "info": [finding.to_json() for finding in self.info],
            "repairable_count": self.repairable_count,
            **{key: list(getattr(self, key)) for key in REPAIR_KEYS if getattr(self, key)},
            **self.outputs,
            "waived": [finding.to_json() for finding in self.waived],
            "failures": [failure._asdict() for failure in self.failures],
            "notices": list(self.notices),
            "run": {"id": self.run_id, "target": self.target},
            "policies": [policy._asdict() for policy in self.policies],
        }


def position_text(path: str | None, line: int | None) -> str:
    """`path:line`, or as much of it as is known."""
    return f"{path}:{line}" if path and line else path or ""


def failing_severities(fail_on: str) -> tuple[str, ...]:
    """The severities at or above a level, which may be `never`."""
    return () if fail_on == "never" else SEVERITIES[: SEVERITIES.index(fail_on) + 1]


def combined(reports: Sequence[Report]) -> Report:
    """Merges the reports of several policies into one."""
    merged: dict[str, Any] = {}
    for name in Report._fields:
        values = [getattr(report, name) for report in reports]
        if isinstance(values[0], Mapping):
            merged[name] = {key: item for value in values for key, item in value.items()}
        elif isinstance(values[0], list | tuple):
            merged[name] = [item for value in values for item in value]
        else:
            merged[name] = next(filter(None, values), values[0])
    return Report(**merged)
