"""Why a run raised a finding that the run before it did not: each policy is tried on the other run's inputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from policy_check.audit.chain import Run
from policy_check.audit.contents import Fetch
from policy_check.audit.policy_changes import Change, changes_between, stamp_of
from policy_check.audit.recorded_tree import RecordedTree
from policy_check.audit.replay import evaluated
from policy_check.authoring.catalogue import explanation_of
from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.job import Job
from policy_check.policy.model import Location, Policy, Rule, flag_of, rule_named
from policy_check.policy.places import place_of
from policy_check.report.comparison import could_tell, identity
from policy_check.report.model import Finding
from policy_check.tree import paths
from policy_check.tree.protocol import Facts
from policy_check.tree.recording import Question

# By whether the new policy raises it on the old inputs, and the old policy on the new; None where that is unknown.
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
    job: Job


def cause_of(fetch: Fetch, findings: Sequence[Finding], before: Side | None, now: Side) -> dict[str, Any]:
    """The findings are those of one rule, in the run `now`."""
    policy, rule = rule_named([now.job.policy], findings[0].code)
    policy_changed = before is not None and before.job.policy.digest != policy.digest
    changes = _changes_to(rule, before.job.policy, policy) if before and policy_changed else []
    inputs = _changed_inputs(fetch, before, now) if before else []
    return {
        "policy": stamp_of(policy),
        "rule": explanation_of(policy, rule),
        "settings": list(_settings(policy, rule, before.job.policy if before else None)),
        "cause": _cause(fetch, findings, before, now, project_changed=bool(inputs)) if before else "first-run",
        "policy_changed": policy_changed,
        "project_changed": bool(inputs),
        "policy_changes": changes,
        "changed_inputs": inputs,
    }


def _cause(fetch: Fetch, findings: Sequence[Finding], before: Side, now: Side, *, project_changed: bool) -> str:
    def raises(policy_of: Side, inputs_of: Side) -> bool | None:
        job = inputs_of.job._replace(policy=policy_of.job.policy)
        try:
            report = evaluated([job], RecordedTree(fetch, inputs_of.run), inputs_of.run.id)
        except PolicyCheckError:
            return None
        if set(map(identity, findings)) & set(map(identity, report.findings)):
            return True
        return False if all(could_tell(report, finding) for finding in findings) else None

    if before.job.policy.digest != now.job.policy.digest:
        if project_changed:
            return _CAUSES[raises(now, before), raises(before, now)]
        return "clock" if raises(now, before) is False and raises(before, now) else "policy"
    if before.run.engine != now.run.engine and raises(before, before):
        return "engine"
    left_alone = before._replace(run=before.run._replace(time=now.run.time))
    return "clock" if raises(before, left_alone) else "project"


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
    old, new = (RecordedTree(fetch, side.run).answers for side in (before, now))
    changed = {
        name for question in old.keys() & new.keys() for name in _differing(question, old[question], new[question])
    }
    # A policy's own files may lie in the target, and a change to them is not one of the project.
    changed -= {text.path for side in (before, now) for text in side.job.policy.texts}
    flags = [flag_of(name) for name, value in now.job.options.items() if before.job.options[name] != value]
    return [*flags, *sorted(paths.relative_to(now.job.target, name) for name in changed)]


def _differing(question: Question, old: Any, new: Any) -> list[str]:
    match question, old, new:
        case _ if old == new:
            return []
        case _, Facts(kind="folder"), Facts(kind="folder"):
            # Its time follows its entries, which its listing tells better.
            return []
        case ("listing", folder), dict(), dict():
            return [paths.join(folder, name) for name, _ in old.items() ^ new.items()]
        case ("git", _, asked, *_), _, _:
            return [f"git's answer to `{asked}`"]
    return [question[1]]
