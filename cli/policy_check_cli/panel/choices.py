"""Which repairs a page is about, and what its reader can choose among."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from starlette.datastructures import QueryParams

from policy_check.evaluate.job import Job
from policy_check.repair.request import RepairRequest
from policy_check.report.model import Finding, Report
from policy_check.report.wording import needs_unsafe_repair

MAX_CHOICES = 200
"""Each one that is ticked lengthens the page's address."""

_FLAGS = re.compile(r"`?(?<![\w-])--[a-z][a-z-]*(?: --[a-z][a-z-]*)*`?")
_REPAIR_FLAGS = {"repair", "unsafe_repairs", "dry_run"}


class Choice(NamedTuple):
    """The query of a page. Without `chosen`, every repair is meant."""

    unsafe: bool = False
    mode: Sequence[str] = ()
    """A policy's flags that are switched on for this page."""
    chosen: bool = False
    finding: Sequence[str] = ()
    item: Sequence[str] = ()

    @classmethod
    def from_query(cls, query: QueryParams) -> Choice:
        return cls(
            "unsafe" in query, query.getlist("mode"), "chosen" in query, query.getlist("finding"), query.getlist("item")
        )

    def request(self, *, plan_id: str | None = None) -> RepairRequest:
        """A dry run, unless it is to apply a plan."""
        request = RepairRequest(repair=True, unsafe_repairs=self.unsafe, dry_run=plan_id is None, plan_id=plan_id)
        if not self.chosen:
            return request
        return request._replace(fingerprints=frozenset(self.finding), scope_items=frozenset(self.item))

    @property
    def label(self) -> str:
        notes = [*(name.replace("_", " ") for name in self.mode), *["unsafe"] * self.unsafe]
        return f"Repair ({', '.join(notes)})" if notes else "Repair"


class Offer(NamedTuple):
    """One box to tick: a finding, or an item of a scope that is repaired as a whole."""

    key: str
    """`finding` or `item`, as in the query."""
    value: str
    findings: list[Finding]


def offers(report: Report, jobs: Sequence[Job], choice: Choice) -> list[Offer]:
    found: dict[tuple[str, str], list[Finding]] = {}
    for finding in report.findings:
        if finding.repairable and (choice.unsafe or not needs_unsafe_repair(finding)):
            found.setdefault(_box(finding, jobs), []).append(finding)
    return [Offer(*box, findings) for box, findings in found.items()]


def choice_of(findings: Sequence[Finding], jobs: Sequence[Job], modes: Sequence[str]) -> Choice:
    """The choice of just these findings' repairs."""
    boxes = dict.fromkeys(_box(finding, jobs) for finding in findings)
    values = {key: [value for own, value in boxes if own == key] for key in ("finding", "item")}
    return Choice(any(map(needs_unsafe_repair, findings)), modes, True, values["finding"], values["item"])


def with_buttons(advice: str, jobs: Sequence[Job]) -> Iterator[str | tuple[str, str, Choice]]:
    """The pieces of a text, with the label, page and query of a button in the place of each run of flags."""
    switches = {name: job.policy.modes[name] for job in jobs for name in switches_of(job)}
    position = 0
    for flags in _FLAGS.finditer(advice):
        names = [flag.removeprefix("--").replace("-", "_") for flag in flags[0].strip("`").split()]
        if not set(names) <= switches.keys() | _REPAIR_FLAGS:
            continue
        checks = [name for name in names if name in switches and not switches[name].repairs]
        choice = Choice("unsafe_repairs" in names, checks)
        yield advice[position : flags.start()]
        if len(checks) == len(names):
            yield f"Check ({', '.join(checks).replace('_', ' ')})", "/", choice
        else:
            yield choice.label, "/repair", choice
        position = flags.end()
    yield advice[position:]


def switches_of(job: Job) -> list[str]:
    """The policy's modes that need no value."""
    options = job.policy.options
    return [n for n, mode in job.policy.modes.items() if n in options and not options[n].placeholder and not mode.needs]


def _box(finding: Finding, jobs: Sequence[Job]) -> tuple[str, str]:
    by_item = any(job.policy.name == finding.policy and job.policy.repairing.unit in job.policy.names for job in jobs)
    return ("item", finding.scope) if by_item and finding.scope else ("finding", finding.fingerprint)
