"""What changed between two runs, and why a run differs from the one before it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from policy_check.audit.cause import FindingChange, Side, Trials, policy_changes
from policy_check.audit.chain import Run
from policy_check.audit.history import LATEST, NEWEST_FIRST, run_named, summaries
from policy_check.audit.ledger import Ledger, reading
from policy_check.audit.projects import ProjectHistory, history_of_run, wanted_history
from policy_check.audit.replay import in_base
from policy_check.audit.reports import report_of
from policy_check.audit.restoring import restored_job
from policy_check.audit.setups import StoredJob, stored_jobs, stored_policy
from policy_check.base.errors import UsageError
from policy_check.report.comparison import compare, identity
from policy_check.report.model import Report


def diff_runs(old: str, new: str) -> dict[str, Any]:
    """The findings `gained`, `lost` and `changed` from one run to another, each with its cause, and the `cause`."""
    with reading() as ledger:
        return _changes(ledger, run_named(ledger, old), run_named(ledger, new))


def explain_run(name: str, target: str | None = None, top: str | None = None) -> dict[str, Any]:
    """Compares a run with the one before it, as `diff_runs` does.

    If both have the same status, `turned` is the same comparison at the run where the project got that status.
    `latest` is the newest run of the target, or else of the current project, whose folder is `top`.
    """
    with reading() as ledger:
        run = _latest(ledger, wanted_history(ledger, target, top)) if name == LATEST else run_named(ledger, name)
        earlier = _earlier(ledger, run)
        previous = next(earlier, None)
        explanation = _changes(ledger, previous, run) | {"turned": None}
        if previous and previous.status == run.status:
            for older in earlier:
                if older.status != run.status:
                    return explanation | {"turned": _changes(ledger, older, previous)}
                previous = older
        return explanation


def runs_like(ledger: Ledger, run: Run, job: StoredJob, condition: str = "", *arguments: Any) -> Iterator[Run]:
    """The project's runs before this one, newest first, that had a layer of the job's policy and the same flags."""
    layers, kind = _layer_names(ledger, job), _kind(job)

    @cache
    def is_alike(setup: str) -> bool:
        others = stored_jobs(ledger.fetch, setup)
        return any(_kind(other) == kind and _layer_names(ledger, other) & layers for other in others)

    project, names = history_of_run(ledger, run).condition()
    earlier = ledger.runs(f"WHERE {project} AND time < ? {condition} {NEWEST_FIRST}", [*names, run.time, *arguments])
    return (each for each in earlier if is_alike(each.setup))


def side_of(ledger: Ledger, run: Run) -> Side:
    return Side(run, [restored_job(ledger.fetch, job) for job in stored_jobs(ledger.fetch, run.setup)])


def _latest(ledger: Ledger, history: ProjectHistory | None) -> Run:
    if history is None:
        return run_named(ledger, LATEST)
    condition, names = history.condition()
    for run in ledger.runs(f"WHERE {condition} {NEWEST_FIRST} LIMIT 1", names):
        return run
    raise UsageError("no run of this project is recorded", "name one that `policy-check audit list` shows")


def _earlier(ledger: Ledger, run: Run) -> Iterator[Run]:
    """The runs on the same branch, and then those from before its first one, on any branch."""
    job = stored_jobs(ledger.fetch, run.setup)[0]
    oldest = run
    if run.branch:
        for oldest in runs_like(ledger, run, job, "AND branch = ?", run.branch):
            yield oldest
    yield from runs_like(ledger, oldest, job)


def _kind(job: StoredJob) -> tuple[object, ...]:
    return job["file"], sorted(job["options"]), job.get("only", [])


def _layer_names(ledger: Ledger, job: StoredJob) -> set[str]:
    return {layer["name"] for layer in stored_policy(ledger.fetch, job["policy"])["layers"] if layer["version"]}


def _changes(ledger: Ledger, old: Run | None, new: Run) -> dict[str, Any]:
    after = report_of(ledger.fetch, new)
    runs = {"run": summaries(ledger, [new])[0], "previous_run": old and summaries(ledger, [old])[0]}
    if old is None:
        gained = [finding.to_json() | {"cause": "first-run"} for finding in after.findings]
        unchanged = {"policy_changed": False, "project_changed": False, "policy_changes": [], "changed_inputs": []}
        return runs | {"gained": gained, "lost": [], "changed": [], "cause": "first-run"} | unchanged
    sides = side_of(ledger, old), side_of(ledger, new)
    trials = Trials(ledger.fetch, *sides)
    is_mixed = bool(sides[0].jobs[0].base) != bool(sides[1].jobs[0].base)
    found = _differences(report_of(ledger.fetch, old), after, ignore_base=is_mixed)
    listed = {kind: [_described(each, trials.cause_of) for each in found[kind]] for kind in found}
    return {
        **runs,
        **listed,
        "cause": _overall({finding["cause"] for findings in listed.values() for finding in findings}),
        "policy_changed": trials.policy_changed,
        "project_changed": bool(trials.changed_inputs),
        "policy_changes": policy_changes(*sides),
        "changed_inputs": trials.changed_inputs,
    }


def _differences(old: Report, new: Report, *, ignore_base: bool) -> dict[str, list[FindingChange]]:
    """With `ignore_base`, a finding that only --base kept from counting in one of the runs is no difference."""
    comparison = compare(old, new)
    ignored = in_base(old) | in_base(new) if ignore_base else set()
    return {
        "gained": [FindingChange(None, finding) for finding in comparison.gained if identity(finding) not in ignored],
        "lost": [FindingChange(finding, None) for finding in comparison.lost if identity(finding) not in ignored],
        "changed": [FindingChange(*pair) for pair in comparison.changed],
    }


def _described(difference: FindingChange, cause_of: Callable[[FindingChange], str]) -> dict[str, Any]:
    before, after = difference
    former = {"old_severity": before.severity, "old_items": list(before.items)} if before and after else {}
    return difference.finding.to_json() | former | {"cause": cause_of(difference)}


def _overall(causes: set[str]) -> str:
    if {"policy", "project"} <= causes:
        return "both"
    telling = ("both", "policy", "project", "either", "clock", "engine", "unknown")
    return next((cause for cause in telling if cause in causes), "none")
