"""What going from one policy to another would have done to recorded runs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from policy_check.audit.chain import Run
from policy_check.audit.history import NEWEST_FIRST, RunFilter, mentions
from policy_check.audit.index import term
from policy_check.audit.ledger import Ledger, reading
from policy_check.audit.recorded_tree import RecordedTree
from policy_check.audit.replay import evaluated, job_using
from policy_check.audit.restoring import job_with, rebased, restored_job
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

        runs = _distinct_runs(ledger, names, selection)
        impacts = []
        for run in islice(runs, limit or None):
            impact = {"id": run.id, "time": run.when, "target": run.target, "gained": [], "lost": [], "regraded": []}
            try:
                impacts.append(impact | _impact(ledger, run, *jobs(run.setup)))
            except PolicyCheckError as error:
                impacts.append(impact | {"not_evaluated": [{"code": None, "message": str(error)}]})
        return {"runs": impacts, "more": next(runs, None) is not None}


def _distinct_runs(ledger: Ledger, names: list[str], selection: RunFilter) -> Iterator[Run]:
    """The runs, newest first, except those with the same setup and inputs as a newer one."""
    condition, arguments = selection.condition()
    used = " OR ".join(mentions("setup") for _ in names)
    seen = set()
    for run in ledger.runs(
        f"WHERE ({used}) AND {condition} {NEWEST_FIRST}", [*(term("policy", name) for name in names), *arguments]
    ):
        if (run.setup, run.inputs) not in seen:
            seen.add((run.setup, run.inputs))
            yield run


def _impact(ledger: Ledger, run: Run, old: Job, new: Job) -> dict[str, Any]:
    tree = RecordedTree(ledger.fetch, run)
    before, after = evaluated([old], tree, run.id), evaluated([new], tree, run.id)
    difference = compare(before, after)
    failures = dict.fromkeys((failure.code, failure.message) for failure in (*before.failures, *after.failures))
    return {
        "gained": [finding.to_json() for finding in difference.gained],
        "lost": [finding.to_json() for finding in difference.lost],
        "regraded": [
            {**now.to_json(), "old_severity": was.severity}
            for was, now in difference.changed
            if was.severity != now.severity
        ],
        "not_evaluated": [{"code": code, "message": message} for code, message in failures],
    }
