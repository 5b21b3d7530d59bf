"""A file that is named as PATH: it is either checked or refused. A draft of it may come from standard input."""

from collections.abc import Sequence
from typing import BinaryIO

from policy_check.base.errors import UsageError
from policy_check.evaluate.job import Job
from policy_check.run.discovery import DRAFT_NAME
from policy_check.tree import paths
from policy_check.tree.disk import read_whole
from policy_check.tree.protocol import Tree
from policy_check.tree.recording import Answers

_KINDS_WITHOUT_CONTENT = ("entry", "git", "env")


def named_file(jobs: Sequence[Job]) -> str | None:
    return next((paths.join(job.target, job.file) for job in jobs if job.file), None)


def has_draft(jobs: Sequence[Job]) -> bool:
    """Whether PATH was `-`."""
    return paths.split(named_file(jobs) or "/")[1] == DRAFT_NAME


def with_draft(tree: Tree, jobs: Sequence[Job], draft: BinaryIO) -> Tree:
    """The tree with the draft in the place of the named file, which need not exist."""
    from policy_check.tree.overlay import Overlay

    path = named_file(jobs)
    if path is None:
        raise UsageError("--stdin needs the name of a file as PATH")
    overlay = Overlay(tree)
    overlay.write(path, read_whole(draft, "standard input"))
    return overlay


def refuse_unchecked_file(jobs: Sequence[Job], answers: Answers) -> None:
    """Raises UsageError if the check that asked these questions passed over the named file."""
    path = named_file(jobs)
    if path is None or ("read", path) in answers or ("open", path) in answers:
        return
    sources = (declared.source for job in jobs for declared in job.policy.names.values() if declared.source)
    reads_content = any(source.kind not in _KINDS_WITHOUT_CONTENT for source in sources)
    if not reads_content and ("listing", paths.split(path)[0]) in answers:
        return
    names = " and ".join(job.policy.name for job in jobs)
    if has_draft(jobs):
        raise UsageError(f"no rule of {names} reads standard input", "name the file that it stands for, with --stdin")
    raise UsageError(f"{path} was not checked: no rule of {names} reads it", "name its folder, or another policy")
