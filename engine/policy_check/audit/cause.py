"""Why two runs differ in a finding: each run's policies are tried on the other run's inputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from policy_check.audit.chain import Run
from policy_check.audit.contents import Fetch
from policy_check.audit.policy_changes import Change, changes_between, stamp_of
from policy_check.audit.recorded_tree import RecordedTree
from policy_check.audit.replay import evaluate_again
from policy_check.authoring.catalogue import explanation_of
from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.job import Job
from policy_check.policy.model import Location, Policy, Rule, flag_of, rule_named
from policy_check.policy.places import place_of
from policy_check.report.comparison import Identity, could_tell, identity
from policy_check.report.model import Finding, Report
from policy_check.tree import paths
from policy_check.tree.protocol import Facts, GitAnswer
from policy_check.tree.recording import Question

# By whether the new policy shows the difference on the old inputs, and the old one on the new; None if unknown.
_CAUSES: dict[tuple[bool | None, bool | None], str] = {
    (True, False): "policy",
    (True, None): "policy",
    (None, False): "policy",
    (False, True): "project",
    (False, None): "project",
    (None, True): "project",
    (True, True): "either",
    (False, False): "both",
    (None, None): "unknown",
}


class Side(NamedTuple):
    run: Run
    jobs: Sequence[Job]

    def job_like(self, job: Job) -> Job:
        """Its job with the same policy; or else with a layer in common; or else its first."""
        names = {layer.name for layer in job.policy.layers if layer.version}

        def likeness(own: Job) -> tuple[bool, bool]:
            return own.policy.name == job.policy.name, any(layer.name in names for layer in own.policy.layers)

        return max(self.jobs, key=likeness)


class FindingChange(NamedTuple):
    """A finding in two runs. It is None in a run that does not have it."""

    before: Finding | None
    after: Finding | None

    @property
    def finding(self) -> Finding:
        finding = self.after or self.before
        assert finding
        return finding


class Trials:
    """Finds the cause of each difference between two runs. Each trial is evaluated once, when it is first needed."""

    def __init__(self, fetch: Fetch, before: Side, now: Side) -> None:
        self._fetch, self._before, self._now = fetch, before, now
        self._results: dict[tuple[str, Run], tuple[Report, dict[Identity, Finding]] | None] = {}
        old, new = ({job.policy.digest for job in side.jobs} for side in (before, now))
        self.policy_changed = old != new
        self.changed_inputs = _changed_inputs(fetch, before, now)

    def cause_of(self, *differences: FindingChange) -> str:
        """Of several differences, a trial need show only one."""
        before, now = self._before, self._now

        def shows(policy_of: Side, inputs_of: Side) -> bool | None:
            answers = {self._shows(policy_of, inputs_of, difference) for difference in differences}
            return True if True in answers else None if None in answers else False

        if self.policy_changed:
            if self.changed_inputs:
                return _CAUSES[shows(now, before), shows(before, now)]
            return "clock" if shows(now, before) is False and shows(before, now) else "policy"
        if before.run.engine != now.run.engine and shows(before, before):
            return "engine"
        left_alone = shows(before, before._replace(run=before.run._replace(time=now.run.time)))
        return "clock" if left_alone or (left_alone is None and not self.changed_inputs) else "project"

    def _shows(self, policy_of: Side, inputs_of: Side, difference: FindingChange) -> bool | None:
        """Whether these policies, on these inputs, give the finding as the later run has it. None if unknown."""
        key = policy_of.run.setup, inputs_of.run
        if key not in self._results:
            self._results[key] = self._evaluate(policy_of, inputs_of)
        if (result := self._results[key]) is None:
            return None
        report, by_identity = result
        found, (before, after) = by_identity.get(identity(difference.finding)), difference
        if found is None:
            return after is None if could_tell(report, difference.finding) else None
        if before and after:
            return (found.severity, set(found.items)) == (after.severity, set(after.items))
        return after is not None

    def _evaluate(self, policy_of: Side, inputs_of: Side) -> tuple[Report, dict[Identity, Finding]] | None:
        jobs = [inputs_of.job_like(job)._replace(policy=job.policy) for job in policy_of.jobs]
        try:
            report = evaluate_again(self._fetch, inputs_of.run, jobs)
        except PolicyCheckError:
            return None
        return report, {identity(finding): finding for finding in report.findings}


def explain_rule(fetch: Fetch, differences: Sequence[FindingChange], before: Side | None, now: Side) -> dict[str, Any]:
    """The differences are findings of one rule in the run `now`, which is given with that rule's job alone."""
    policy, rule = rule_named([now.jobs[0].policy], differences[0].finding.code)
    earlier = before and before.job_like(now.jobs[0])
    trials = Trials(fetch, Side(before.run, [earlier]), now) if before and earlier else None
    return {
        "policy": stamp_of(policy),
        "rule": explanation_of(policy, rule),
        "settings": list(_settings(policy, rule, earlier.policy if earlier else None)),
        "cause": trials.cause_of(*differences) if trials else "first-run",
        "policy_changed": bool(trials and trials.policy_changed),
        "project_changed": bool(trials and trials.changed_inputs),
        "policy_changes": _changes_to(rule, earlier.policy, policy)
        if earlier and earlier.policy.digest != policy.digest
        else [],
        "changed_inputs": trials.changed_inputs if trials else [],
    }


def policy_changes(before: Side, now: Side) -> list[Change]:
    pairs = ((before.job_like(job).policy, job.policy) for job in now.jobs)
    return [
        {"kind": kind, **change}
        for old, new in pairs
        if old.digest != new.digest
        for kind, changes in changes_between(old, new).items()
        for change in changes
    ]


def _settings(policy: Policy, rule: Rule, earlier: Policy | None) -> Iterator[dict[str, Any]]:
    """The severity and each parameter that the rule reads, where each was set, and what it was before."""

    def setting(name: str, value: Any, previous: Any, set_at: Location | None) -> dict[str, Any]:
        changed = previous is not None and previous != value
        return {"name": name, "value": value, "previous": previous, "changed": changed, **_origin(policy, set_at)}

    severities = {other.code: other.severity for other in earlier.rules} if earlier else {}
    values = {name: parameter.value for name, parameter in earlier.params.items()} if earlier else {}
    yield setting("severity", rule.severity, severities.get(rule.code), rule.set_at or rule.location)
    for name in rule.params:
        yield setting(name, policy.params[name].value, values.get(name), policy.params[name].set_at)


def _origin(policy: Policy, location: Location | None) -> dict[str, Any]:
    if location is None:
        return {"layer": "--set", "version": None, "file": None, "line": None}
    layers = {layer.path: layer for layer in policy.layers}
    included_by = {text.path: text.referrer for text in policy.texts}
    path = location.path
    while path not in layers:
        path = str(included_by[path])
    line = place_of(policy, location).line
    return {"layer": layers[path].name, "version": layers[path].version, "file": location.path, "line": line}


def _changes_to(rule: Rule, old: Policy, new: Policy) -> list[Change]:
    """To the rule as it is written, to the definitions that it reads, and to the waivers and overrides of paths."""
    changes = changes_between(old, new)
    own = [change for change in changes["rules"] if change["name"] == rule.code]
    read = {name for change in own for name in change["reads"]}
    relevant = {
        "rules": [change for change in own if change["change"] == "added" or change["keys"]],
        "definitions": [change for change in changes["definitions"] if change["name"] in read and change["keys"]],
        "settings": [
            change
            for change in changes["settings"]
            if rule.code in change["name"].split() or change["name"].startswith("override ")
        ],
    }
    return [{"kind": kind, **change} for kind, found in relevant.items() for change in found]


def _changed_inputs(fetch: Fetch, before: Side, now: Side) -> list[str]:
    """The paths, variables and flags that both runs asked about, with different answers."""
    old, new = (_portable_answers(fetch, side.run) for side in (before, now))
    changed = {
        name for question in old.keys() & new.keys() for name in _differing(question, old[question], new[question])
    }
    # A policy's own files may lie in the target, and a change to them is not one of the project.
    for side in (before, now):
        texts = (paths.relative_to(side.run.target, text.path) for job in side.jobs for text in job.policy.texts)
        changed.difference_update(texts)
    old_flags, new_flags = _flags(before), _flags(now)
    flags = [flag_of(name) for name in new_flags | old_flags if old_flags.get(name) != new_flags.get(name)]
    return [*flags, *sorted(changed)]


def _flags(side: Side) -> dict[str, Any]:
    options = {name: value for job in side.jobs for name, value in job.options.items()}
    return {"only": [code for job in side.jobs for code in job.only], "base": side.jobs[0].base} | options


def _portable_answers(fetch: Fetch, run: Run) -> dict[Question, Any]:
    """A run's answers without what differs between two checkouts of one commit: their place, and files' times."""

    def portable(answer: Any) -> Any:
        match answer:
            case Facts():
                return answer.kind, answer.size if answer.kind == "file" else 0
            case GitAnswer():
                return repr(answer).replace(run.target, ".")
            case str():
                return paths.relative_to(run.target, answer)
        return answer

    return {
        (method, paths.relative_to(run.target, subject), *rest): portable(answer)
        for (method, subject, *rest), answer in RecordedTree(fetch, run).answers.items()
    }


def _differing(question: Question, old: Any, new: Any) -> list[str]:
    match question, old, new:
        case _ if old == new:
            return []
        case ("listing", folder), dict(), dict():
            return [paths.join(folder, name).removeprefix("./") for name, _ in old.items() ^ new.items()]
        case ("git", _, asked, *_), _, _:
            return [f"git's answer to `{asked}`"]
    return [question[1]]
