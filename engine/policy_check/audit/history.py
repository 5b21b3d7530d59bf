"""Finding recorded runs, and describing them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from policy_check.audit.chain import Run
from policy_check.audit.index import term
from policy_check.audit.ledger import Ledger, path_bytes, reading
from policy_check.audit.recorded_tree import RecordedTree
from policy_check.audit.reports import report_of
from policy_check.audit.setups import stored_jobs, stored_policy
from policy_check.base.errors import UsageError
from policy_check.report.model import Report
from policy_check.tree import paths

NEWEST_FIRST = "ORDER BY time DESC, number DESC"
OLDEST_FIRST = "ORDER BY time, number"
LATEST = "latest"
"""Stands for the id of the newest run."""

_AMBIGUOUS_SHOWN = 5


class RunFilter(NamedTuple):
    """The runs that meet every condition given."""

    target: str | None = None
    """A folder, which need not exist any more."""
    code: str | None = None
    """The code or name of a rule that raised a finding."""
    policy: str | None = None
    """`NAME` or `NAME@VERSION` of any layer."""
    since: float | None = None
    before: float | None = None

    def condition(self) -> tuple[str, list[Any]]:
        """The SQL condition and its arguments."""
        conditions = {
            "target = ?": self.target and path_bytes(real_target(self.target)),
            mentions("report"): self.code and term("rule", self.code),
            mentions("setup"): self.policy and term("policy", self.policy),
            "time >= ?": self.since,
            "time < ?": self.before,
        }
        given = {condition: value for condition, value in conditions.items() if value is not None}
        return " AND ".join(given) or "1", list(given.values())


def mentions(column: str) -> str:
    """The condition that a run's setup or report has a term."""
    return f"EXISTS (SELECT 1 FROM terms WHERE content = runs.{column} AND instr(terms, ?))"


def real_target(folder: str) -> str:
    """Resolves a folder. A path of another operating system, from an imported run, is left as it is."""
    is_foreign = not os.path.isabs(folder) and (folder.startswith("/") or folder[1:3] == ":/")
    return folder if is_foreign else paths.from_native(os.path.realpath(os.path.expanduser(folder)))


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
        return summary | {"files": RecordedTree(ledger.fetch, run).files()}


def select(ledger: Ledger, selection: RunFilter, limit: int | None = None) -> list[Run]:
    condition, arguments = selection.condition()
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
            "commit": run.git_commit,
            "engine": run.engine,
            "status": run.status,
            "counts": {"errors": run.errors, "warnings": run.warnings, "info": run.info},
            **setup(run.setup),
        }
        for run in runs
    ]
