"""A run: the library's entry point, and what the command line calls."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from policy_check.engine.discovery import Project, StrPath, configured
from policy_check.engine.evaluate.effort import USUAL, Effort
from policy_check.engine.evaluate.evaluation import Evaluation
from policy_check.engine.evaluate.job import Job
from policy_check.engine.repair.pending import pending_notice
from policy_check.engine.repair.request import NO_REPAIRS, RepairRequest
from policy_check.engine.report.model import Report, combined
from policy_check.engine.snapshot.recording import RecordingTree


def check(
    path: StrPath | None = None,
    policy: StrPath | Sequence[StrPath] = (),
    *,
    params: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    allow_paths: Sequence[StrPath] = (),
    allow_env: Sequence[str] = (),
    repair: bool = False,
    unsafe_repairs: bool = False,
    dry_run: bool = False,
    backup_to: StrPath | None = None,
    audit: bool = True,
    processes: int | None = None,
    cache: bool = True,
) -> Report:
    """Check a folder against policies, each a bundled name or a file, as the command line does.

    `params` are what `--set` sets; `options` are a policy's own flags, with `_` for `-`.
    `processes` is `--jobs`, and without `cache` no remembered results are used.
    With `audit`, the run is recorded in the ledger. Raises PolicyCheckError if the check cannot run.
    """
    references = [policy] if isinstance(policy, str | os.PathLike) else policy
    jobs = Project(path, allow_paths).jobs(references, allow_env)
    request = RepairRequest(repair, unsafe_repairs, dry_run, backup_to)
    return run(configured(jobs, params or {}, options or {}), request, audit=audit, effort=Effort(processes, cache))


def run(
    jobs: Sequence[Job], request: RepairRequest = NO_REPAIRS, *, audit: bool = True, effort: Effort = USUAL
) -> Report:
    tree = RecordingTree()
    report = _performed(jobs, request, tree, effort)
    if not audit:
        return report
    from policy_check.engine.audit.recorder import recorded

    return recorded(report, jobs, tree)


def _performed(jobs: Sequence[Job], request: RepairRequest, tree: RecordingTree, effort: Effort) -> Report:
    """Only the check that is reported reads `tree`: after repairs, it has the state that they left."""
    run_id = os.urandom(6).hex()
    if not request.is_wanted(jobs):
        return _checked(jobs, tree, effort, run_id)
    from policy_check.engine.repair.command import run_with_repairs

    return run_with_repairs(jobs, request, effort, run_id, lambda: _checked(jobs, tree, effort, run_id))


def _checked(jobs: Sequence[Job], tree: RecordingTree, effort: Effort, run_id: str) -> Report:
    report = combined([Evaluation(job, tree, effort=effort).report(run_id) for job in jobs])
    pending = filter(None, map(pending_notice, {job.target for job in jobs}))
    return report._replace(notices=[*pending, *report.notices])
