"""Answering a route that a policy declares: an ordinary run, and a reply that the policy makes of its report."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from policy_check.base.errors import AccessError, PolicyCheckError, UsageError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.expr.values import plain
from policy_check.policy.model import Output, Route
from policy_check.policy.values import checked
from policy_check.repair.commit.journal import read_journal
from policy_check.repair.commit.store import History
from policy_check.repair.errors import RepairError
from policy_check.repair.request import RepairRequest
from policy_check.report.model import Report
from policy_check.run.api import run
from policy_check.tree import paths
from policy_check.tree.protocol import Tree

Json = dict[str, Any]


def reply_to(job: Job, tree: Tree, route: Route, given: Mapping[str, Any]) -> Json:
    """Raises AccessError for a file outside the target, and PolicyCheckError for a bad input or a failed run."""
    if missing := [name for name in route.inputs if name not in given]:
        raise UsageError(f"the request has no `{missing[0]}`")
    inputs = {name: checked(f"`{name}`", given[name], wanted) for name, wanted in route.inputs.items()}
    if route.file:
        job = _narrowed(job, tree, _value(_root(job, tree), route.file, inputs))
    before = _itemised_findings(job, tree) if route.repairs else []
    report = _require_complete(run([job], tree, Scheduler(), RepairRequest(repair=route.repairs)))
    repair = _repair(before, report) if route.repairs else None
    root, findings = _root(job, tree), [finding.to_json() for finding in report.findings]
    return {key: _output(root, output, findings, inputs, repair) for key, output in route.reply.items()}


def failure_reply(job: Job, tree: Tree, route: Route, error: PolicyCheckError) -> Any:
    return _value(_root(job, tree), route.failure, str(error)) if route.failure else {"error": str(error)}


def _narrowed(job: Job, tree: Tree, file: Any) -> Job:
    """Returns the job for one file, as if the user had named it on the command line."""
    if not isinstance(file, str) or "\0" in file:
        raise UsageError("the file to check must be a path")
    path = tree.real_path(paths.locate(job.target, file))
    if not paths.contains(paths.locate(job.target, job.file or "."), path):
        raise AccessError(f"{file} is outside the target")
    if not os.path.isfile(path):
        raise UsageError(f"{file}: no such file")
    folder, name = paths.split(path)
    return job._replace(target=folder, file=name)


def _require_complete(report: Report) -> Report:
    """Raises if a rule or a repair failed, since a reply cannot show that and would look like a pass."""
    if report.failures:
        raise PolicyCheckError(f"could not evaluate: {report.failures[0].message}")
    if errors := [attempt["error"] for attempt in report.repairs_performed if not attempt["success"]]:
        raise RepairError(errors[0])
    return report


def _itemised_findings(job: Job, tree: Tree) -> list[Json]:
    evaluation = Evaluation(job, tree)
    return [
        {**match.finding.to_json(), "occurrences": [plain(occurrence.details) for occurrence in match.occurrences]}
        for match in evaluation.check(evaluation.rules).matches
    ]


def _repair(before: list[Json], after: Report) -> Json:
    remaining = {finding.fingerprint for finding in after.findings}
    stored = History(after.target).run(after.run_id)
    changes = (change for unit in stored.units() for change in read_journal(unit).changes)
    return {
        "run": after.run_id,
        "performed": list(after.repairs_performed),
        "mended": [finding for finding in before if finding["fingerprint"] not in remaining],
        "backups": {
            paths.relative_to(after.target, path): stored.backup(old.content).as_posix()
            for path, old, _ in changes
            if old and old.kind == "file"
        },
    }


def _output(root: Environment, output: Output, findings: list[Json], *arguments: Any) -> Any:
    if output.scope is None:
        return _value(root, output.key, findings, *arguments)
    by_scope: dict[str | None, list[Json]] = defaultdict(list)
    for finding in findings:
        by_scope[finding["scope"]].append(finding)
    values = (_value(item, output.key, by_scope[item.id], *arguments) for item in root.within(output.scope))
    return [value for value in values if value is not None]


def _root(job: Job, tree: Tree) -> Environment:
    return Evaluation(job, tree).root


def _value(environment: Environment, key: str, *arguments: Any) -> Any:
    with environment.fresh_budget():
        return plain(environment.call(key, *arguments))
