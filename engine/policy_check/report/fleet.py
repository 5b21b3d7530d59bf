"""The results of many projects, and the formats that they are written in."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from policy_check.report import markdown, wording
from policy_check.report.comparison import compare
from policy_check.report.formats import json_text
from policy_check.report.model import SEVERITIES, Finding, Report, failing_severities
from policy_check.report.printable import counted, printable, without_commands

FleetFormat = Literal["text", "json", "markdown", "html"]
UNCHECKED = "unchecked"
COULD_NOT_RUN = 2
MAX_OVERRIDES_NAMED = 3


class ProjectResult(NamedTuple):
    """A project's report, or why there is none."""

    report: Report | None
    error: str | None = None

    @property
    def status(self) -> str:
        return self.report.status if self.report else UNCHECKED

    @property
    def findings(self) -> Sequence[Finding]:
        return self.report.findings if self.report else ()

    @property
    def problem(self) -> str | None:
        """Why the project was not checked, or not wholly."""
        return next((failure.message for failure in self.report.failures), None) if self.report else self.error

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(finding.severity for finding in self.findings)
        waived = len(self.report.waived) if self.report else 0
        return {"errors": counts["error"], "warnings": counts["warning"], "info": counts["info"], "waived": waived}

    def exit_status(self, fail_on: str) -> int:
        return self.report.exit_status(fail_on) if self.report else COULD_NOT_RUN

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "error": self.problem,
            "counts": self.counts,
            "rules": dict(Counter(finding.code for finding in self.findings)),
            "policies": [policy._asdict() for policy in self.report.policies] if self.report else [],
        }


class Row(NamedTuple):
    target: str
    result: ProjectResult
    compared: ProjectResult | None = None
    overrides: Sequence[Mapping[str, Any]] = ()
    waivers: Sequence[Mapping[str, Any]] = ()


class Fleet:
    def __init__(self, rows: Sequence[Row], fail_on: str) -> None:
        self.rows, self.fail_on = rows, fail_on
        self.is_comparing = any(row.compared for row in rows)
        parents = [posixpath.dirname(row.target).split("/") for row in rows]
        self._shared_depth = next(
            (n for n, names in enumerate(zip(*parents, strict=False)) if len(set(names)) > 1), min(map(len, parents))
        )

    def exit_status(self) -> int:
        return max(row.result.exit_status(self.fail_on) for row in self.rows)

    def name(self, row: Row) -> str:
        """The project's path, without the folders that all of them are in."""
        return "/".join(row.target.split("/")[self._shared_depth :])

    def turns_red(self, row: Row) -> bool:
        """Whether the project passes now, and would fail under the other policy."""
        return bool(
            row.compared and row.compared.exit_status(self.fail_on) and not row.result.exit_status(self.fail_on)
        )

    def failing_rules(self, row: Row) -> dict[str, int]:
        """How many findings of each rule would fail under the other policy, and are new or worse there."""
        if not (row.result.report and row.compared and row.compared.report):
            return {}
        failing = failing_severities(self.fail_on)
        worse = compare(row.result.report, row.compared.report).worse
        return dict(Counter(finding.code for finding in worse if finding.severity in failing))

    def summary(self) -> str:
        statuses = Counter(row.result.status for row in self.rows)
        summary = (
            f"{counted(len(self.rows), 'project')}: {', '.join(f'{n:,} {status}' for status, n in statuses.items())}."
        )
        others = (row.compared.report for row in self.rows if row.compared and row.compared.report)
        other = next(map(wording.policy_versions, others), "the other policy")
        return (
            f"{summary} Under {other}, {sum(map(self.turns_red, self.rows)):,} would turn red."
            if self.is_comparing
            else summary
        )

    def header(self) -> list[str]:
        columns = ["Project", "Status", "Errors", "Warnings", "Info", "Waived", "Policy", "Overrides", "Waivers"]
        return columns + ["Compared"] * self.is_comparing

    def cells(self, row: Row) -> list[str]:
        report = row.result.report
        counts = [f"{count:,}" if report else "-" for count in row.result.counts.values()]
        policy = wording.policy_versions(report) if report else "-"
        cells = [self.name(row), row.result.status, *counts, policy, _overrides(row), _waivers(row)]
        return cells + [self._outlook(row)] * self.is_comparing

    def problems(self) -> list[tuple[str, str]]:
        """Each project that could not be checked, or not wholly, with the cause."""
        found = []
        for row in self.rows:
            if row.result.problem:
                found.append((self.name(row), row.result.problem))
            elif row.compared and row.compared.problem:
                found.append((f"{self.name(row)}, under the other policy", row.compared.problem))
        return found

    def chart(self) -> tuple[list[Finding], list[dict[str, tuple[str, int]]]]:
        """A finding for each rule that fired, the most serious and widespread first; and each row's tone and count."""
        cells = []
        for row in self.rows:
            counts = Counter(finding.code for finding in row.result.findings)
            cells.append({f.code: (f.severity, counts[f.code]) for f in _least_serious_first(row.result.findings)})
        rules = {f.code: f for f in _least_serious_first([f for row in self.rows for f in row.result.findings])}
        spread = Counter(code for own in cells for code in own)
        return sorted(rules.values(), key=lambda f: (SEVERITIES.index(f.severity), -spread[f.code], f.code)), cells

    def to_json(self) -> dict[str, Any]:
        return {"targets": [self._row_json(row) for row in self.rows]}

    def rendered(self, format_name: str) -> str:
        if format_name == "json":
            return json_text(self.to_json())
        if format_name == "html":
            from policy_check.report.html import page

            return page("fleet.html", fleet=self)
        table = [self.header(), *map(self.cells, self.rows)]
        return _as_markdown(self, table) if format_name == "markdown" else _as_text(self, table)

    def _row_json(self, row: Row) -> dict[str, Any]:
        run = row.result.report and row.result.report.run_id
        found = {
            "target": row.target,
            **row.result.to_json(),
            "run": run,
            "overrides": row.overrides,
            "waivers": row.waivers,
        }
        if row.compared:
            found["compared"] = {
                **row.compared.to_json(),
                "turns_red": self.turns_red(row),
                "failing": self.failing_rules(row),
            }
        return found

    def _outlook(self, row: Row) -> str:
        rules = ", ".join(
            code if count == 1 else f"{code} ({count:,})" for code, count in self.failing_rules(row).items()
        )
        status = f"{row.compared.status if row.compared else UNCHECKED}{', turns red' if self.turns_red(row) else ''}"
        return f"{status}: {rules}" if rules else status


def _overrides(row: Row) -> str:
    names = list(dict.fromkeys(change["name"] for change in row.overrides))
    return ", ".join(names) or "-" if len(names) <= MAX_OVERRIDES_NAMED else f"{names[0]} and {len(names) - 1:,} more"


def _waivers(row: Row) -> str:
    days = [waiver["until"] for waiver in row.waivers if waiver["until"] and not waiver["expired"]]
    expired = sum(waiver["expired"] for waiver in row.waivers)
    endless = len(row.waivers) - len(days) - expired
    notes = [expired and f"{expired:,} expired", days and f"next ends {min(days)}", endless and f"{endless:,} endless"]
    return f"{len(row.waivers):,} ({', '.join(str(note) for note in notes if note)})" if row.waivers else "-"


def _least_serious_first(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -SEVERITIES.index(finding.severity))


def _as_text(fleet: Fleet, table: list[list[str]]) -> str:
    problems = (f"{printable(name)}: {printable(_on_one_line(cause))}" for name, cause in fleet.problems())
    return without_commands("\n".join([*wording.aligned(table), "", *problems, printable(fleet.summary()), ""]))


def _as_markdown(fleet: Fleet, table: list[list[str]]) -> str:
    header, *rows = ([markdown.escaped(cell) for cell in row] for row in table)
    problems = [(markdown.escaped(name), markdown.escaped(_on_one_line(cause))) for name, cause in fleet.problems()]
    blocks = [
        f"## policy-check: {markdown.escaped(fleet.summary())}",
        markdown.table("Projects", header, rows),
        markdown.table("Could not be checked", ("Project", "Cause"), problems),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _on_one_line(cause: str) -> str:
    """Drops an error's excerpt of a file, as its carets would point at nothing."""
    return " ".join(re.sub(r"\n.*\n +\^+", ";", cause).split()).rstrip(";")
