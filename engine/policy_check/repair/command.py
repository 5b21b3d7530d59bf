"""A run with repairs, from the backup to the report."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.execution import Executor
from policy_check.evaluate.job import Job
from policy_check.evaluate.options import check_choices
from policy_check.repair.commit.approval import PlanChangedError, at_time_of, plan_id_of
from policy_check.repair.commit.destinations import Destination, OnOverlay, on_disk
from policy_check.repair.commit.full_backup import MANIFEST, FullBackup
from policy_check.repair.errors import RepairError, failing_as
from policy_check.repair.loop import Loop
from policy_check.repair.preview import preview
from policy_check.repair.request import RepairRequest
from policy_check.repair.units import setting
from policy_check.report.model import Report
from policy_check.report.printable import counted
from policy_check.tree import paths
from policy_check.tree.disk import DiskTree
from policy_check.tree.links import refuse_diversion
from policy_check.tree.protocol import Tree


def run_with_repairs(
    jobs: Sequence[Job],
    tree: Tree,
    request: RepairRequest,
    executor: Executor,
    run_id: str,
    check: Callable[[], tuple[Report, list[Evaluation]]],
) -> Report:
    """Repair the target, or preview that. `check` gives a report on the target as it is, and its evaluations."""
    targets = sorted({job.target for job in jobs})
    if len(targets) > 1:
        raise RepairError(f"these policies check different folders: {', '.join(targets)}", "repair one at a time")
    for job in jobs:
        check_choices(Evaluation(job, tree).root)
    backup = None if request.backup_to is None else _full_backup(jobs, tree, request.backup_to)
    if request.dry_run:
        return _dry_run(tree, request, *check())
    if not isinstance(tree, DiskTree):
        raise RepairError("only files on a disk can be repaired", "preview the repairs with --dry-run")
    with on_disk(targets[0], run_id, at_time_of(request.plan_id, tree)) as disk:
        if request.plan_id is not None:
            _require_same_plan(jobs, request, OnOverlay(disk.tree), executor)
        if backup is not None:
            files = counted(backup.make(), "file")
            disk.notices.append(f"copied and verified {files} from {backup.root} to {backup.folder}")
        attempts, notices = _repair(_afresh(jobs, disk, executor), request, disk)
        report, _ = check()
    notices = [*report.notices, *disk.notices, *notices]
    return report._replace(was_repairing=True, repairs_performed=attempts, notices=notices)


def _dry_run(tree: Tree, request: RepairRequest, untouched: Report, checked: list[Evaluation]) -> Report:
    draft = OnOverlay(tree)
    # What the check found holds until the repairs of an earlier policy change something.
    evaluations = (
        Evaluation(each.job, draft.tree, executor=each.executor) if draft.tree.changes else each for each in checked
    )
    attempts, notices = _repair(evaluations, request, draft)
    with failing_as("cannot show the plan"):
        changes = preview(draft.tree, untouched.target)
    return untouched._replace(
        was_repairing=True,
        repairs_planned=attempts,
        changes_planned=changes,
        plan_id=plan_id_of(draft.tree),
        notices=[*untouched.notices, *notices],
    )


def _require_same_plan(jobs: Sequence[Job], request: RepairRequest, draft: OnOverlay, executor: Executor) -> None:
    _repair(_afresh(jobs, draft, executor), request, draft)
    if plan_id_of(draft.tree) != request.plan_id:
        raise PlanChangedError


def _afresh(jobs: Sequence[Job], destination: Destination, executor: Executor) -> Iterator[Evaluation]:
    """Each is made only when the repairs of the job before it are done."""
    return (Evaluation(job, destination.tree, executor=executor) for job in jobs)


def _repair(
    evaluations: Iterable[Evaluation], request: RepairRequest, destination: Destination
) -> tuple[list[dict[str, object]], list[str]]:
    attempts, notices = [], []
    for evaluation in evaluations:
        loop = Loop(evaluation, destination, request)
        loop.run()
        attempts += [attempt.to_json() for attempt in loop.results.attempts]
        notices += loop.results.notices
    if not attempts and not notices:
        notices.append("there was nothing to repair")
    return attempts, notices


def _full_backup(jobs: Sequence[Job], tree: Tree, folder: str | os.PathLike[str]) -> FullBackup:
    """With several policies, the backup covers the nearest folder that holds all their roots."""
    refuse_diversion(folder, jobs[0].target)
    roots, manifest = [], MANIFEST
    for job in jobs:
        evaluation = Evaluation(job, tree)
        declared = setting(evaluation.root, "backup_root", default=".")
        root = evaluation.tree.real_path(paths.locate(job.target, declared))
        evaluation.context.snapshot.access.require(root)
        roots.append(root)
        manifest = setting(evaluation.root, "backup_manifest", default=manifest)
    return FullBackup(os.path.commonpath(roots), folder, manifest)
