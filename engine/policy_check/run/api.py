"""A run: the library's entry point, and what the command line calls."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from policy_check.base.errors import UsageError
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.execution import Executor
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.repair.commit.pending import pending_notice
from policy_check.repair.request import NO_REPAIRS, RepairRequest
from policy_check.report.model import Report, combined
from policy_check.run.discovery import Project, StrPath, configured, narrowed
from policy_check.run.memory import RunMemory, StampingTree
from policy_check.run.named_file import named_file, refuse_unchecked_file
from policy_check.tree.disk import DiskTree
from policy_check.tree.protocol import Tree
from policy_check.tree.recording import RecordingTree

if TYPE_CHECKING:
    from policy_check.run.gate import Gate


def check(
    path: StrPath | None = None,
    policy: StrPath | Sequence[StrPath] = (),
    *,
    params: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    only: str | Sequence[str] = (),
    base: str | None = None,
    allow_paths: Sequence[StrPath] = (),
    allow_env: Sequence[str] = (),
    repair: bool = False,
    unsafe_repairs: bool = False,
    dry_run: bool = False,
    backup_to: StrPath | None = None,
    audit: bool = True,
    processes: int | None = None,
    cache: bool = True,
    fast_path: bool = True,
) -> Report:
    """Check a folder against policies, each a bundled name or a file, as the command line does.

    `params` are what `--set` sets; `options` are a policy's own flags, with `_` for `-`.
    With `base`, a git revision, only the findings count that the merge base with it does not have.
    `processes` is `--jobs`, and without `cache` no remembered results are used.
    Without `fast_path`, every record of a log is examined rule by rule. It is safe to call in several threads.
    With `audit`, the run is recorded in the ledger. Raises PolicyCheckError if the check cannot run.
    """
    references = [policy] if isinstance(policy, str | os.PathLike) else policy
    jobs = Project(path, allow_paths).jobs(references, allow_env)
    request = RepairRequest(repair, unsafe_repairs, dry_run, backup_to)
    executor = Scheduler(processes, remember=cache, fast_path=fast_path)
    jobs, tree, gate = configured(jobs, params or {}, options or {}), DiskTree(), None
    if base is not None:
        from policy_check.run.gate import Gate

        gate = Gate(base, jobs, tree, named=bool(references))
    jobs = narrowed(gate.jobs if gate else jobs, only.split(",") if only and isinstance(only, str) else only)
    return run(jobs, tree, executor, request, audit=audit, gate=gate)


def run(
    jobs: Sequence[Job],
    tree: Tree,
    executor: Executor,
    request: RepairRequest = NO_REPAIRS,
    *,
    audit: bool = True,
    repeats: bool = True,
    gate: Gate | None = None,
) -> Report:
    """With `audit` the run is recorded; without `repeats`, only if something has changed since the last one."""
    is_repairing = request.is_wanted(jobs)
    if gate and is_repairing:
        raise UsageError("--base cannot be combined with repairs", "repair in a run of its own")
    run_id = os.urandom(6).hex()
    remembers = isinstance(executor, Scheduler) and executor.remember and isinstance(tree, DiskTree) and not gate
    memory = RunMemory(jobs, tree, executor) if remembers and not is_repairing else None
    if memory and (earlier := memory.recall()):
        report = earlier._replace(run_id=run_id)
        if not (audit and repeats):
            return report
        from policy_check.audit.recorder import record_again

        if recorded := record_again(report, earlier.run_id, jobs, tree):
            return recorded
    # Only the check that is reported is recorded: after repairs, it has the state that they left.
    recording = StampingTree(tree) if memory else RecordingTree(tree)
    check_now = partial(_check, jobs, recording, executor, run_id)
    if is_repairing:
        from policy_check.repair.command import run_with_repairs

        if named_file(jobs):
            # If the file is to be refused, that must happen before anything is written.
            _check(jobs, RecordingTree(tree), executor, run_id)
        report = run_with_repairs(jobs, tree, request, executor, run_id, check_now)
    else:
        report, _ = check_now()
    if memory and isinstance(recording, StampingTree):
        memory.keep(report, recording)
    if gate:
        report = gate.judge(report, jobs, executor)
    if not audit:
        return report
    from policy_check.audit.recorder import record_run

    return record_run(report, jobs, recording, repeats=repeats)


def _check(
    jobs: Sequence[Job], tree: RecordingTree, executor: Executor, run_id: str
) -> tuple[Report, list[Evaluation]]:
    evaluations = [Evaluation(job, tree, executor=executor) for job in jobs]
    report = combined([evaluation.report(run_id) for evaluation in evaluations])
    if not report.failures:
        refuse_unchecked_file(jobs, tree.answers)
    pending = filter(None, map(pending_notice, {job.target for job in jobs}))
    return report._replace(notices=[*pending, *report.notices]), evaluations
