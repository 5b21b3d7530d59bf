"""Finding recorded runs, and describing them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from policy_check.audit.chain import Run
from policy_check.audit.index import term
from policy_check.audit.ledger import Ledger, reading
from policy_check.audit.projects import history_named
from policy_check.audit.recorded_tree import RecordedTree
from policy_check.audit.reports import report_of
from policy_check.audit.setups import stored_jobs, stored_policy
from policy_check.base.errors import UsageError
from policy_check.report.model import Report

NEWEST_FIRST = "ORDER BY time DESC, number DESC"
OLDEST_FIRST = "ORDER BY time, number"
LATEST = "latest"
"""Stands for the id of the newest run."""

_AMBIGUOUS_SHOWN = 5


class RunFilter(NamedTuple):
    """The runs that meet every condition given."""

    target: str | None = None
    """A project's name, or the folder of any of its checkouts, which need not exist any more."""
    code: str | None = None
    """The code or name of a rule that raised a finding."""
    policy: str | None = None
    """`NAME` or `NAME@VERSION` of any layer."""
    since: float | None = None
    before: float | None = None

    def condition(self, ledger: Ledger) -> tuple[str, list[Any]]:
        """The SQL condition and its arguments."""
        conditions = {
            mentions("report"): self.code and term("rule", self.code),
            mentions("setup"): self.policy and term("policy", self.policy),
            "time >= ?": self.since,
            "time < ?": self.before,
        }
        given = {condition: value for condition, value in conditions.items() if value is not None}
        project, names = history_named(ledger, self.target).condition() if self.target else ("1", [])
        return " AND ".join([project, *given]), [*names, *given.values()]


def mentions(column: str) -> str:
    """The condition that a run's setup or report has a term."""
    return f"EXISTS (SELECT 1 FROM terms WHERE content = runs.{column} AND instr(terms, ?))"


def list_runs(selection: RunFilter, limit: int | None = None) -> list[dict[str, Any]]:
    """The newest runs first, each with its time, status, counts and policies."""
    with reading() as ledger:
        return summaries(ledger, select(ledger, selection, limit))


def recorded_report(name: str) -> Report:
    with reading() as ledger:
        return report_of(ledger.fetch, run_named(ledger, name))


def record_of(name: str) -> dict[str, Any]:
    """Everything about a run but its report: when and where, each layer and parameter, and the files that it read."""
    with reading() as ledger:
        run = run_named(ledger, name)
        (summary,) = summaries(ledger, [run])
        policies = [stored_policy(ledger.fetch, job["policy"]) for job in stored_jobs(ledger.fetch, run.setup)]
        for brief, policy in zip(summary["policies"], policies, strict=True):
            brief |= {"params": policy["params"], "set_by_caller": policy["set_by_caller"]}
        files = RecordedTree(ledger.fetch, run).files()
        for file in files:
            file["stored"] &= not ledger.is_withheld(f"file/{file['sha256']}")
        return summary | {"files": files}


def select(ledger: Ledger, selection: RunFilter, limit: int | None = None) -> list[Run]:
    condition, arguments = selection.condition(ledger)
    return list(ledger.runs(f"WHERE {condition} {NEWEST_FIRST} LIMIT ?", [*arguments, limit or -1]))


def run_named(ledger: Ledger, name: str) -> Run:
    """Finds a run by its id, or by a prefix that only its id has."""
    hint = "`policy-check audit list` shows the runs"
    if name == LATEST:
        found = select(ledger, RunFilter(), 1)
    elif name.isascii() and name.isalnum():
        found = list(ledger.runs("WHERE id GLOB ? LIMIT ?", [f"{name.lower()}*", _AMBIGUOUS_SHOWN]))
    else:
        found = []
    if not found:
        raise UsageError(f"there is no run `{name}` in the ledger", hint)
    if len(found) > 1:
        raise UsageError(f"several runs start with `{name}`", f"give more of one: {', '.join(r.id for r in found)}")
    return found[0]


def summaries(ledger: Ledger, runs: Iterable[Run]) -> list[dict[str, Any]]:
    @cache
    def policy(key: str) -> dict[str, Any]:
        stored = stored_policy(ledger.fetch, key)
        return {
            "name": stored["name"],
            "version": stored["version"],
            "digest": stored["digest"],
            "layers": stored["layers"],
        }

    @cache
    def setup(key: str) -> dict[str, Any]:
        jobs = stored_jobs(ledger.fetch, key)
        return {
            "policies": [policy(job["policy"]) for job in jobs],
            "options": {name: value for job in jobs for name, value in job["options"].items()},
        }

    return [
        {
            "id": run.id,
            "time": run.when,
            "target": run.target,
            "project": run.project_name,
            "commit": run.git_commit,
            "branch": run.branch,
            "uncommitted": None if run.uncommitted is None else bool(run.uncommitted),
            "job": run.job,
            "engine": run.engine,
            "status": run.status,
            "counts": {"errors": run.errors, "warnings": run.warnings, "info": run.info},
            **setup(run.setup),
        }
        for run in runs
    ]
