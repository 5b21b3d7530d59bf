"""A run with repairs, from the backup to the report."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from policy_check.engine.diversion import refuse_diversion
from policy_check.engine.evaluate.effort import PLAIN, Effort
from policy_check.engine.evaluate.evaluation import Evaluation
from policy_check.engine.evaluate.job import Job
from policy_check.engine.evaluate.options import check_choices
from policy_check.engine.repair.approval import PlanChangedError, disk_at_time_of, plan_id_of
from policy_check.engine.repair.destinations import Destination, OnOverlay, on_disk
from policy_check.engine.repair.errors import RepairError, failing_as
from policy_check.engine.repair.full_backup import MANIFEST, FullBackup
from policy_check.engine.repair.loop import Loop
from policy_check.engine.repair.preview import preview
from policy_check.engine.repair.request import RepairRequest
from policy_check.engine.repair.units import setting
from policy_check.engine.report.model import Report
from policy_check.engine.report.printable import counted
from policy_check.engine.snapshot import paths
from policy_check.engine.snapshot.disk import DiskTree


def run_with_repairs(
    jobs: Sequence[Job], request: RepairRequest, effort: Effort, run_id: str, check: Callable[[], Report]
) -> Report:
    """`check` reports on the target as it is at that moment."""
    targets = sorted({job.target for job in jobs})
    if len(targets) > 1:
        raise RepairError(f"these policies check different folders: {', '.join(targets)}", "repair one at a time")
    for job in jobs:
        check_choices(Evaluation(job, DiskTree()).root)
    backup = None if request.backup_to is None else _full_backup(jobs, request.backup_to)
    if request.dry_run:
        return _dry_run(jobs, request, check())
    with on_disk(targets[0], run_id, disk_at_time_of(request.plan_id)) as disk:
        if request.plan_id is not None:
            _require_same_plan(jobs, request, OnOverlay(disk.tree))
        if backup is not None:
            files = counted(backup.make(), "file")
            disk.notices.append(f"copied and verified {files} from {backup.root} to {backup.folder}")
        attempts, notices = _repair(jobs, request, disk, effort)
        report = check()
    notices = [*report.notices, *disk.notices, *notices]
    return report._replace(was_repairing=True, repairs_performed=attempts, notices=notices)


def _dry_run(jobs: Sequence[Job], request: RepairRequest, untouched: Report) -> Report:
    draft = OnOverlay(DiskTree())
    attempts, notices = _repair(jobs, request, draft)
    with failing_as("cannot show the plan"):
        changes = preview(draft.tree, untouched.target)
    return untouched._replace(
        was_repairing=True,
        repairs_planned=attempts,
        changes_planned=changes,
        plan_id=plan_id_of(draft.tree),
        notices=[*untouched.notices, *notices],
    )


def _require_same_plan(jobs: Sequence[Job], request: RepairRequest, draft: OnOverlay) -> None:
    _repair(jobs, request, draft)
    if plan_id_of(draft.tree) != request.plan_id:
        raise PlanChangedError


def _repair(
    jobs: Sequence[Job], request: RepairRequest, destination: Destination, effort: Effort = PLAIN
) -> tuple[list[dict[str, object]], list[str]]:
    attempts, notices = [], []
    for job in jobs:
        loop = Loop(job, destination, request, effort)
        loop.run()
        attempts += [attempt.to_json() for attempt in loop.attempts]
        notices += loop.notices
    if not attempts and not notices:
        notices.append("there was nothing to repair")
    return attempts, notices


def _full_backup(jobs: Sequence[Job], folder: str | os.PathLike[str]) -> FullBackup:
    """With several policies, of the folder that holds all their roots."""
    refuse_diversion(folder, jobs[0].target)
    roots, manifest = [], MANIFEST
    for job in jobs:
        evaluation = Evaluation(job, DiskTree())
        declared = setting(evaluation.root, "backup_root", default=".")
        root = evaluation.tree.real_path(paths.locate(job.target, declared))
        evaluation.context.snapshot.access.require(root)
        roots.append(root)
        manifest = setting(evaluation.root, "backup_manifest", default=manifest)
    return FullBackup(os.path.commonpath(roots), folder, manifest)
