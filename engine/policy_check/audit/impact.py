"""What going from one policy to another would have done to recorded runs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from policy_check.audit.chain import Run
from policy_check.audit.history import NEWEST_FIRST, RunFilter, mentions
from policy_check.audit.index import term
from policy_check.audit.ledger import Ledger, reading
from policy_check.audit.replay import evaluate_again, job_using
from policy_check.audit.restoring import job_with, rebased, restored_job
from policy_check.audit.setups import stored_jobs
from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.job import Job
from policy_check.policy.model import Policy
from policy_check.report.comparison import compare


def impact_of(old: Policy, new: Policy, selection: RunFilter, limit: int | None) -> dict[str, Any]:
    """Replays each run under both policies. Its child policy, overrides and `--set` values stay in force."""
    names = [old.name, new.name]
    with reading() as ledger:

        @cache
        def jobs(setup: str) -> list[Job]:
            job = job_using(ledger, setup, names)
            if job is None:
                raise PolicyCheckError(f"it did not use {new.name}")
            recorded = restored_job(ledger.fetch, job).policy
            return [job_with(job, rebased(recorded, names, policy)) for policy in (old, new)]

        def impact_on(run: Run) -> dict[str, Any]:
            impact: dict[str, Any] = {"id": run.id, "time": run.when, "target": run.target, "project": run.project_name}
            impact |= {"before": None, "after": None, "gained": [], "lost": [], "regraded": []}
            try:
                return impact | _impact(ledger, run, *jobs(run.setup))
            except PolicyCheckError as error:
                return impact | {"not_evaluated": [{"code": None, "message": str(error)}]}

        runs = list(_distinct_runs(ledger, names, selection))
        impacts = {run.id: impact_on(run) for run in runs[: limit or None]}
        # A busy project must not push a quiet one past the limit.
        projects = [impacts.get(run.id) or impact_on(run) for run in _standing(ledger, runs)]
        return {"projects": projects, "runs": list(impacts.values()), "more": len(runs) > len(impacts)}


def _standing(ledger: Ledger, runs: list[Run]) -> list[Run]:
    """The run that tells each project's status: its newest whole check, or else its newest run."""

    @cache
    def is_partial(setup: str) -> bool:
        jobs = stored_jobs(ledger.fetch, setup)
        return any(job["options"] or job["file"] or job.get("only") or job.get("base") for job in jobs)

    chosen: dict[str, Run] = {}
    for run in sorted(runs, key=lambda run: is_partial(run.setup)):
        chosen.setdefault(run.project_name, run)
    return [chosen[name] for name in sorted(chosen)]


def _distinct_runs(ledger: Ledger, names: list[str], selection: RunFilter) -> Iterator[Run]:
    """The runs, newest first, except those with the same setup and inputs as a newer one."""
    condition, arguments = selection.condition(ledger)
    used = " OR ".join(mentions("setup") for _ in names)
    seen = set()
    for run in ledger.runs(
        f"WHERE ({used}) AND {condition} {NEWEST_FIRST}", [*(term("policy", name) for name in names), *arguments]
    ):
        if (run.setup, run.inputs) not in seen:
            seen.add((run.setup, run.inputs))
            yield run


def _impact(ledger: Ledger, run: Run, old: Job, new: Job) -> dict[str, Any]:
    before, after = (evaluate_again(ledger.fetch, run, [job]) for job in (old, new))
    difference = compare(before, after)
    failures = dict.fromkeys((failure.code, failure.message) for failure in (*before.failures, *after.failures))
    return {
        "before": before.status,
        "after": after.status,
        "gained": [finding.to_json() for finding in difference.gained],
        "lost": [finding.to_json() for finding in difference.lost],
        "regraded": [
            {**now.to_json(), "old_severity": was.severity}
            for was, now in difference.changed
            if was.severity != now.severity
        ],
        "not_evaluated": [{"code": code, "message": message} for code, message in failures],
    }
