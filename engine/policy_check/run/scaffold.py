"""Writing the files with which a repository makes a policy its own: overrides, a baseline, a copy."""

from __future__ import annotations

import json
import os
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from policy_check.base.errors import PolicyCheckError, UsageError
from policy_check.evaluate.baseline import BASELINE_FILE, updated_baseline
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.job import Job
from policy_check.policy.loading import load_policy
from policy_check.policy.model import Policy
from policy_check.policy.patterns import PATTERN
from policy_check.policy.texts import BUNDLED, OVERRIDE_FILE, DiskReader, TreeReader, display, is_bundled, resolve
from policy_check.run.discovery import Project
from policy_check.tree.disk import DiskTree
from policy_check.tree.links import refuse_diversion
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import Tree

COPIES_FOLDER = ".policy"
"""Holds a folder for each policy that was copied into the project."""

HEADER = """\
# This repository's changes to its policies. Remove a line's `# ` to use it.
# `policy-check config` shows every effective value, and `policy-check rules` lists the rules.
format: 1
policies:
"""

EXAMPLES = """\
    rules:
      # error, warning, info or off, by a rule's code or name.
      # {code}: {severity}
    paths:
      # Changes for some paths only.
      # - {{match: 'archive/**', rules: {{{code}: off}}}}
    waivers:
      # Findings that are accepted for now. They are still counted.
      # - {{rule: {code}, subject: example, reason: why it is accepted, until: 2099-01-01}}
"""


class Baseline(NamedTuple):
    policy: str
    path: str
    accepted: int
    locked: int


def write_override_file(project: Project, references: Sequence[str]) -> list[Path]:
    """Also copies each policy that lies outside the project into it, since an override file cannot name one there."""
    jobs = project.jobs(references)
    folder = Path(jobs[0].target if Path(project.start).is_relative_to(jobs[0].target) else project.start)
    reader = DiskReader(project.root if os.path.lexists(Path(project.root, ".git")) else folder.as_posix())
    text = HEADER
    copies: dict[Path, bytes] = {}
    for policy in (job.policy for job in jobs):
        reference = policy.name if is_bundled(policy.path) else _reference(Path(policy.path), folder)
        if not is_bundled(policy.path) and not reader.permits(policy.path):
            files, main = _copy_of(load_policy(policy.path, None, project.read), folder)
            copies |= files
            reference = _reference(main, folder)
        text += f"  {reference}:\n" + "".join(_section(policy))
    return _create({folder / OVERRIDE_FILE: text.encode()} | copies)


def _copy_of(policy: Policy, folder: Path) -> tuple[dict[Path, bytes], Path]:
    """The files of a copy inside the folder, and the path of its main file."""
    texts = [text for text in policy.texts if not is_bundled(text.path)]
    common = os.path.commonpath([os.path.dirname(text.path) for text in texts])
    places = {text.path: folder / COPIES_FOLDER / policy.name / os.path.relpath(text.path, common) for text in texts}
    for place in places.values():
        refuse_diversion(place, folder)
    files = {places[text.path]: text.content for text in texts}
    planned = Overlay(DiskTree())
    for place, content in files.items():
        planned.write(place.as_posix(), content)
    # A parent that is named by an absolute path would still be sought outside.
    load_policy(places[policy.path].as_posix(), None, TreeReader(planned, folder.as_posix()))
    return files, places[policy.path]


def copy_bundled_policy(name: str, folder: str) -> list[Path]:
    policy = load_policy(resolve(name, BUNDLED), None, DiskReader(folder))
    files = {Path(folder, text.path.removeprefix(BUNDLED)): text.content for text in policy.texts}
    for path in files:
        refuse_diversion(path, folder)
    return _create(files)


def write_baseline(job: Job, tree: Tree) -> Baseline:
    evaluation = Evaluation(job, tree)
    report = evaluation.report(run_id="")
    if report.failures:
        raise PolicyCheckError(
            f"no baseline was written, as a rule could not be evaluated: {report.failures[0].message}"
        )
    locked = {rule.code for rule in job.policy.rules if rule.locked_at}
    found = [*report.findings, *(f for f in report.waived if f.waiver and f.waiver["by"] == "baseline")]
    accepted = [finding for finding in found if finding.code not in locked]
    # What this run did not look at, in other modes or other parts of the target, stays accepted.
    rerun = set() if job.options or job.file else {rule.code for rule in evaluation.rules}
    text = updated_baseline(evaluation.context.snapshot, job.policy.name, rerun, accepted)
    path = Path(job.target, BASELINE_FILE)
    unfinished = _create({path.with_name(f"{path.name}.{os.getpid()}"): text.encode()})[0]
    unfinished.replace(path)
    return Baseline(job.policy.name, path.as_posix(), len(accepted), len(found) - len(accepted))


def _section(policy: Policy) -> Iterator[str]:
    yield "    params:\n"
    for parameter in policy.params.values():
        if parameter.type.type != PATTERN and not parameter.locked_at and parameter.name not in policy.steering_params:
            yield from (f"      # {line}\n" for line in textwrap.wrap(parameter.description, width=110))
            yield f"      # {parameter.name}: {json.dumps(parameter.value, ensure_ascii=False)}\n\n"
    if rule := next((rule for rule in reversed(policy.rules) if not rule.locked_at), None):
        yield EXAMPLES.format(code=rule.code, severity=rule.severity)


def _reference(file: Path, folder: Path) -> str:
    # On Windows no relative path leads to another drive.
    is_near = file.anchor == folder.anchor
    path = f"./{Path(os.path.relpath(file, folder)).as_posix()}" if is_near else file.as_posix()
    return json.dumps(path, ensure_ascii=False)


def _create(files: Mapping[Path, bytes]) -> list[Path]:
    for path in files:
        if os.path.lexists(path):
            raise UsageError(f"{display(path.as_posix())} exists already", "nothing was written")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    return list(files)
