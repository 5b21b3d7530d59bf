"""`--base`: counting only the findings that a change adds, under the policies of the commit that it started from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from policy_check.audit.policy_changes import changes_between
from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.baseline import BASELINE_FILE, read_baseline
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.execution import Executor
from policy_check.evaluate.job import Job
from policy_check.evaluate.waivers import waived_by_base
from policy_check.policy.loading import load_policy
from policy_check.policy.model import Policy
from policy_check.policy.parameters import with_params
from policy_check.policy.texts import display, is_bundled
from policy_check.report.comparison import compare
from policy_check.report.model import Finding, Report
from policy_check.run.discovery import Project
from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree import paths
from policy_check.tree.git import GitError
from policy_check.tree.merge_base import merge_base_tree
from policy_check.tree.protocol import Tree, kind_at

_NAMES_SHOWN = 8


class Gate:
    """Takes the jobs of the working copy. `jobs` are those to run in their place, with the base's policies.

    `named` says that the caller chose the policies, so that the base's override file does not.
    """

    def __init__(self, reference: str, proposed: Sequence[Job], tree: Tree, *, named: bool) -> None:
        self._tree = tree
        self._base = merge_base_tree(proposed[0].target, reference, tree)
        self._label = f"the merge base with {reference} ({self._base.commit[:10]})"
        self._notices: list[str] = []
        for job in proposed:
            # The baseline decides nothing here, but a change that breaks it would stop every later check.
            read_baseline(Snapshot(tree, job.target))
        policies = self._deciding_policies(proposed, named)
        wanted = [each for each in policies if not proposed[0].options or _knows_options(each, proposed)]
        self.jobs = [self._job(policy, proposed) for policy in wanted or [job.policy for job in proposed]]
        self._notices += self._changes_to_the_rules(proposed)

    def judge(self, report: Report, jobs: Sequence[Job], executor: Executor) -> Report:
        """Checks the base, and returns the report with the findings that the base has too as waived."""
        new = [finding for job in jobs for finding in self._added(report, job, executor)]
        old = {finding.fingerprint for finding in report.findings} - {finding.fingerprint for finding in new}
        notices = [f"only what {self._label} does not have counts", *self._notices, *self._untracked_among(new, report)]
        return waived_by_base(report, jobs, old)._replace(notices=[*notices, *report.notices])

    def _added(self, report: Report, job: Job, executor: Executor) -> list[Finding]:
        own = [finding for finding in report.findings if finding.policy == job.policy.name]
        target = self._base.former_path(job.target)
        if not own or kind_at(self._base, target) != "folder":
            return own
        before = Evaluation(job._replace(target=target), self._base, executor=executor).report(report.run_id)
        if before.failures:
            self._notices.append(
                f"the base could not be checked in full, so old findings may count: {before.failures[0].message}"
            )
        renames = {
            paths.relative_to(target, old): paths.relative_to(job.target, new)
            for old, new in self._base.renames.items()
            if old != target
        }
        # A waiver of the old path does not cover a renamed finding, which is still not new.
        before = before._replace(findings=[*before.findings, *before.waived], failures=())
        return compare(before, report._replace(findings=own), renames).worse

    def _deciding_policies(self, proposed: Sequence[Job], named: bool) -> list[Policy]:
        first = proposed[0]
        override_folder = paths.split(first.policy.override_file or first.target)[0]
        start = self._base.former_path(max(first.target, override_folder, key=len))
        while kind_at(self._base, start) != "folder":
            start = paths.split(start)[0]
        try:
            project = Project(start, first.allowed_paths, self._base)
            return (not named and project.policies(())) or [self._as_in_base(job, project) for job in proposed]
        except GitError:
            raise
        except PolicyCheckError as error:
            # Otherwise no change could mend them.
            cause = error.message.partition("\n")[0]
            self._notices.append(f"the base's policies do not load, so this change's decided: {cause}")
            return [job.policy for job in proposed]

    def _as_in_base(self, job: Job, project: Project) -> Policy:
        """A policy that the base lacks is read from the working copy, but its overrides are still the base's."""
        path = job.policy.path
        if is_bundled(path) or kind_at(self._base, self._base.former_path(path)):
            return load_policy(self._base.former_path(path), project.override_file, project.read)
        texts = {text.path: text.content for text in job.policy.texts}

        def read(file: str, referrer: str | None) -> bytes:
            is_new = file in texts and not is_bundled(file) and kind_at(self._base, file) is None
            return texts[file] if is_new else project.read(file, referrer)

        return load_policy(path, project.override_file, read)

    def _job(self, policy: Policy, proposed: Sequence[Job]) -> Job:
        like = next((job for job in proposed if job.policy.name == policy.name), proposed[0])
        settings = {
            name: parameter.value
            for job in proposed
            for name, parameter in job.policy.params.items()
            if parameter.set_at is None and name in policy.params
        }
        options = {name: value for job in proposed for name, value in job.options.items() if name in policy.options}
        return like._replace(policy=with_params(policy, settings), options=options, base=self._base.commit)

    def _changes_to_the_rules(self, proposed: Sequence[Job]) -> Iterator[str]:
        files = {text.path for job in (*proposed, *self.jobs) for text in job.policy.texts if not is_bundled(text.path)}
        if edited := [display(path) for path in sorted(files) if self._is_edited(path)]:
            effects = _listed(list(_effects(self.jobs, proposed)))
            yield (
                f"this change edits {_listed(edited)}{f' ({effects})' if effects else ''};"
                " where the base has a policy or overrides, they decide until it is merged"
            )
        for target in dict.fromkeys(job.target for job in proposed):
            path = paths.join(target, BASELINE_FILE)
            if self._is_edited(path, paths.join(self._base.former_path(target), BASELINE_FILE)):
                yield f"this change edits {display(path)}; no baseline accepts a finding that the base does not have"

    def _is_edited(self, path: str, former_path: str | None = None) -> bool:
        return _content(self._base, former_path or path) != _content(self._tree, path)

    def _untracked_among(self, findings: Sequence[Finding], report: Report) -> Iterator[str]:
        places = {paths.locate(report.target, finding.path) for finding in findings if finding.path}
        untracked = sorted(path for path in self._base.untracked if {path, paths.split(path)[0]} & places)
        if untracked:
            yield f"untracked files count as a part of this change: {_listed([display(path) for path in untracked])}"


def _knows_options(policy: Policy, jobs: Sequence[Job]) -> bool:
    return any(job.options.keys() & policy.options.keys() for job in jobs)


def _effects(deciding: Sequence[Job], proposed: Sequence[Job]) -> Iterator[str]:
    old, new = ({job.policy.name: job.policy for job in jobs} for jobs in (deciding, proposed))
    yield from (f"{name} {'removed' if name in old else 'added'}" for name in sorted(old.keys() ^ new.keys()))
    for name in sorted(old.keys() & new.keys()):
        if old[name].version != new[name].version:
            yield f"{name} {old[name].version} -> {new[name].version}"
        for change in (change for found in changes_between(old[name], new[name]).values() for change in found):
            if isinstance(change["old"], str) and change["change"] == "changed" and change["old"] != change["new"]:
                yield f"{change['name']} {change['old']} -> {change['new']}"
            elif change["keys"] or not change["reads"]:
                yield f"{change['name']} {change['change']}"


def _content(tree: Tree, path: str) -> bytes | None:
    try:
        return tree.read(path).replace(b"\r\n", b"\n")
    except OSError:
        return None


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
