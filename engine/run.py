"""A run: the library's entry point, and what the command line calls."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from policy_check.engine.discovery import Project, StrPath, configured
from policy_check.engine.evaluate.evaluation import Evaluation
from policy_check.engine.evaluate.job import Job
from policy_check.engine.repair.pending import pending_notice
from policy_check.engine.repair.request import NO_REPAIRS, RepairRequest
from policy_check.engine.report.model import Report, combined
from policy_check.engine.snapshot.disk import DiskTree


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
) -> Report:
    """Check a folder against policies, each a bundled name or a file, as the command line does.

    `params` are what `--set` sets; `options` are a policy's own flags, with `_` for `-`.
    Raises PolicyCheckError if the check cannot run.
    """
    references = [policy] if isinstance(policy, str | os.PathLike) else policy
    jobs = Project(path, allow_paths).jobs(references, allow_env)
    return run(configured(jobs, params or {}, options or {}), RepairRequest(repair, unsafe_repairs, dry_run, backup_to))


def run(jobs: Sequence[Job], request: RepairRequest = NO_REPAIRS) -> Report:
    run_id = os.urandom(6).hex()
    if not request.is_wanted(jobs):
        return _checked(jobs, run_id)
    from policy_check.engine.repair.command import run_with_repairs

    return run_with_repairs(jobs, request, run_id, lambda: _checked(jobs, run_id))


def _checked(jobs: Sequence[Job], run_id: str) -> Report:
    report = combined([Evaluation(job, DiskTree()).report(run_id) for job in jobs])
    pending = filter(None, map(pending_notice, {job.target for job in jobs}))
    return replace(report, notices=[*pending, *report.notices])
