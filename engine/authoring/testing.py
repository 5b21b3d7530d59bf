"""Running the examples of a policy's rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from policy_check.engine.authoring.examples import Example
from policy_check.engine.authoring.repair_examples import repair_problems
from policy_check.engine.errors import PolicyCheckError
from policy_check.engine.evaluate.evaluation import Evaluation
from policy_check.engine.policy.layers import LayerReader
from policy_check.engine.policy.model import Policy, Rule
from policy_check.engine.policy.outline import Outline
from policy_check.engine.policy.places import Place, place_of
from policy_check.engine.policy.recompiling import reader_of
from policy_check.engine.report.model import Finding

KINDS = ("flags", "passes")


class ExampleResult(NamedTuple):
    policy: str
    code: str
    where: str
    about: str
    problems: list[str]


def run_examples(policy: Policy) -> list[ExampleResult]:
    fixtures = Outline(LayerReader(reader_of(policy.texts)).layers(policy.path, policy.override_file))["fixtures"]
    as_written = _without_overrides(policy)
    return [result for rule in as_written.rules for result in _results(as_written, rule, fixtures)]


def _without_overrides(policy: Policy) -> Policy:
    """Examples state what a rule's author meant, with the defaults; a team's thresholds and waivers do not apply."""
    return policy._replace(
        params={name: p._replace(value=p.default, locked_at=None) for name, p in policy.params.items()},
        rules=tuple(
            r._replace(severity=place_of(policy, r.location).get("severity"), set_at=None) for r in policy.rules
        ),
        repairs={name: repair._replace(off_at=None) for name, repair in policy.repairs.items()},
        path_overrides=(),
        waivers=(),
    )


def _results(policy: Policy, rule: Rule, fixtures: dict[str, Place]) -> Iterator[ExampleResult]:
    written = place_of(policy, rule.location)
    examples = written.find("examples")
    for kind in KINDS:
        places = examples.each(kind) if examples else []
        if not places:
            yield ExampleResult(policy.name, rule.code, written.where, "", [f"the rule has no example that it {kind}"])
        for place in places:
            example = Example(place, fixtures)
            problems = _problems(policy, rule, example, flagged=kind == "flags")
            if kind == "flags" and not problems and (place.has("repaired") or any(c.repairs for c in rule.checks)):
                problems = list(repair_problems(example.job(policy, rule), rule, example))
            yield ExampleResult(policy.name, rule.code, place.where, place.get("about", ""), problems)


def _problems(policy: Policy, rule: Rule, example: Example, *, flagged: bool) -> list[str]:
    try:
        job, tree = example.job(policy, rule), example.tree()
        outcome = Evaluation(job, tree).check([rule])
    except (PolicyCheckError, OSError, ValueError) as error:
        return [f"the example cannot be run: {error}"]
    if outcome.failures or outcome.notices:
        return [*(f"not evaluated: {failure.message}" for failure in outcome.failures), *outcome.notices]
    if flagged and not example.place.has("subjects"):
        return _differences(outcome.findings, [finding.subject for finding in outcome.findings[:1]] or ["any"])
    return _differences(outcome.findings, [str(subject) for subject in example.place.words("subjects") if flagged])


def _differences(findings: list[Finding], subjects: list[str]) -> list[str]:
    expected = Counter(subjects)
    problems = []
    for finding in findings:
        expected[finding.subject] -= 1
        if expected[finding.subject] < 0:
            problems.append(f"extra finding `{finding.subject}`: {finding.message}")
    return problems + [f"missing finding `{subject}`" for subject in expected.elements()]
