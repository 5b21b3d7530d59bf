"""Records a run. Every check imports this module, so keep it light. A failure here never fails the check."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from policy_check.audit.chain import Run
from policy_check.audit.contents import sha256
from policy_check.audit.index import store, version_warnings
from policy_check.audit.inputs import FileDigest, inputs_content
from policy_check.audit.ledger import Ledger, path_bytes, writing
from policy_check.audit.origin import with_origin
from policy_check.audit.reports import report_content
from policy_check.audit.setups import setup_content
from policy_check.base.errors import PolicyCheckError
from policy_check.base.folders import cache_folder, state_folder
from policy_check.base.limits import MEBIBYTE
from policy_check.base.version import VERSION
from policy_check.evaluate.job import Job
from policy_check.report.model import Report
from policy_check.tree.protocol import Stamp, Tree
from policy_check.tree.recording import Answers, RecordingTree, Refusal

NOT_RECORDED = "this run was not recorded: {}"
LARGE_LEDGER_BYTES = 500 * MEBIBYTE

_ABOUT_PATHS = ("facts", "listing", "read", "open")


def record_run(report: Report, jobs: Sequence[Job], tree: RecordingTree, *, repeats: bool = True) -> Report:
    """Records the run, and returns the report with the ledger's notices added.

    Without `repeats`, a run is left out if the target's latest one had the same policies, inputs and result.
    """
    try:
        notices = _record(report, jobs, tree, repeats)
    except PolicyCheckError as error:
        notices = [NOT_RECORDED.format(error)]
    return report._replace(notices=[*report.notices, *notices])


def record_again(report: Report, earlier_id: str, jobs: Sequence[Job], tree: Tree) -> Report | None:
    """As `record_run`, for a run with an earlier one's inputs and result. Returns None if the ledger lacks that one."""
    commit = tree.git(report.target, "head", None).value
    try:
        with writing() as ledger:
            earlier = next(ledger.runs("WHERE id = ?", [earlier_id]), None)
            if earlier is None:
                return None
            run = earlier._replace(id=report.run_id, time=tree.host.now, git_commit=commit)
            ledger.append(with_origin(run, tree, None))
            notices = _version_warnings(ledger, jobs)
            size, limit = ledger.size(), ledger.size_limit()
        notices += _keep_to_size(size, limit)
    except PolicyCheckError as error:
        notices = [NOT_RECORDED.format(error)]
    return report._replace(notices=[*report.notices, *notices])


def _record(report: Report, jobs: Sequence[Job], tree: RecordingTree, repeats: bool) -> list[str]:
    stamps = {question[1]: answer for question, answer in tree.answers.items() if type(answer) is Stamp}
    answers = _without_own_files(tree.base, tree.answers) | _digests(tree, report.target, stamps)
    setup = setup_content(jobs)
    inputs = inputs_content(tree.host, answers)
    # A repair reads through a tree of its own, so what it opened is not among the stamps.
    is_private = bool(stamps) or (report.was_repairing and _has_private_source(jobs))
    result = report_content(report, private=is_private)
    run = Run(
        id=report.run_id,
        time=tree.host.now,
        target=report.target,
        git_commit=tree.git(report.target, "head", None).value,
        engine=VERSION,
        status=report.status,
        errors=len(report.errors),
        warnings=len(report.warnings),
        info=len(report.info),
        setup=setup.key,
        inputs=inputs.key,
        report=result.key,
    )
    found = (
        question[1]
        for question, answer in answers.items()
        if question[0] in _ABOUT_PATHS and type(answer) is not Refusal
    )
    policy_files = (text.path for job in jobs for text in job.policy.texts)
    run = with_origin(run, tree.base, chain(found, policy_files))
    with writing() as ledger:
        if repeats or not _is_repeat(ledger, run):
            for content in (setup, inputs, result):
                store(ledger, content)
            ledger.append(run)
        notices = _version_warnings(ledger, jobs)
        size, limit = ledger.size(), ledger.size_limit()
    return notices + _keep_to_size(size, limit)


def _keep_to_size(size: int, limit: int | None) -> list[str]:
    if size <= (limit or LARGE_LEDGER_BYTES):
        return []
    from policy_check.audit.size_limit import handle_overgrowth

    return handle_overgrowth(size, limit)


def _is_repeat(ledger: Ledger, run: Run) -> bool:
    latest = ledger.runs("WHERE target = ? ORDER BY time DESC LIMIT 1", [path_bytes(run.target)])
    return any((each.setup, each.inputs, each.report) == (run.setup, run.inputs, run.report) for each in latest)


def _version_warnings(ledger: Ledger, jobs: Sequence[Job]) -> list[str]:
    return list(version_warnings(ledger, (layer for job in jobs for layer in job.policy.layers)))


def _has_private_source(jobs: Sequence[Job]) -> bool:
    sources = (name.source for job in jobs for name in job.policy.names.values() if name.source and not name.internal)
    return any(source.private or source.kind == "records" for source in sources)


def _digests(tree: RecordingTree, target: str, stamps: dict[str, Stamp]) -> Answers:
    if not stamps:
        return {}
    from policy_check.audit.file_digests import file_digests

    return {("open", path): digest for path, digest in file_digests(tree.base, target, stamps, tree.roots).items()}


def _without_own_files(tree: Tree, answers: Answers) -> Answers:
    """Keeps only digests of our own files. Inside the target, the ledger would otherwise store itself."""
    own = tuple(f"{tree.real_path(folder)}/" for folder in (state_folder(), cache_folder()))
    kept = dict(answers)
    for question, answer in answers.items():
        if type(answer) is bytes and question[1].startswith(own):
            del kept[question]
            kept["open", question[1]] = FileDigest(len(answer), sha256(answer))
    return kept
