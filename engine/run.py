"""A run: the library's entry point, and what the command line calls."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from policy_check.engine.discovery import Project, StrPath, configured
from policy_check.engine.evaluate.evaluation import Evaluation
from policy_check.engine.evaluate.job import Job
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
) -> Report:
    """Check a folder against policies, each a bundled name or a file, as the command line does.

    `params` are what `--set` sets; `options` are a policy's own flags, with `_` for `-`.
    Raises PolicyCheckError if the check cannot run.
    """
    references = [policy] if isinstance(policy, str | os.PathLike) else policy
    jobs = Project(path, allow_paths).jobs(references, allow_env)
    return run(configured(jobs, params or {}, options or {}))


def run(jobs: Sequence[Job]) -> Report:
    run_id = os.urandom(6).hex()
    return combined([Evaluation(job, DiskTree()).report(run_id) for job in jobs])
