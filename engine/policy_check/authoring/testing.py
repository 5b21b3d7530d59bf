"""Running the examples of a policy's rules and patterns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import starmap
from typing import Any, NamedTuple

from policy_check.authoring.catalogue import outline_of
from policy_check.authoring.examples import Example
from policy_check.authoring.repair_examples import repair_problems
from policy_check.base.errors import PolicyCheckError
from policy_check.base.limits import REGEX_SECONDS
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.findings import applicable_repair
from policy_check.expr.regexes import compiled
from policy_check.policy.model import Policy, Rule
from policy_check.policy.places import Place, place_of
from policy_check.report.model import Finding

KINDS = ("flags", "passes")


class ExampleResult(NamedTuple):
    policy: str
    code: str
    where: str
    about: str
    problems: list[str]
    checks: tuple[str, ...] = ()
    """The checks that fired, and the repairs that ran, if all was as expected."""
    repairs: tuple[str, ...] = ()


def run_examples(policy: Policy, only: Collection[str] = ()) -> list[ExampleResult]:
    """Runs the examples of the rules with these codes; or of every rule and pattern."""
    outline = outline_of(policy)
    as_written = _without_overrides(policy)
    results = [] if only else [*_pattern_results(as_written, outline["patterns"])]
    for rule, amended, written in zip(as_written.rules, policy.rules, outline.rules, strict=True):
        if rule.code in only or not only:
            results += _results(as_written, rule, written, outline["fixtures"], is_amendment=False)
            excepting = rule._replace(checks=amended.checks)
            with_exceptions = as_written._replace(rules=tuple(excepting if r is rule else r for r in as_written.rules))
            for amendment in outline.amendments_of(written):
                results += _results(with_exceptions, excepting, amendment, outline["fixtures"], is_amendment=True)
    return results


def coverage_of(policy: Policy, results: list[ExampleResult], only: Collection[str] = ()) -> dict[str, dict[str, Any]]:
    """How many rules, checks and repairs a passing example has exercised, and which are left."""
    fired = {key for result in results for key in result.checks}
    repaired = {name for result in results for name in result.repairs}
    rules = [rule for rule in policy.rules if rule.code in only or not only]
    repairs = [name for rule in rules for check in rule.checks for name in check.repairs] if only else policy.repairs
    is_covered = {
        "rules": {rule.code: any(check.key in fired for check in rule.checks) for rule in rules},
        "checks": {
            f"{r.code} #{number}": check.key in fired for r in rules for number, check in enumerate(r.checks, 1)
        },
        "repairs": {name: name in repaired for name in repairs},
    }
    return {
        noun: {"covered": sum(each.values()), "total": len(each), "missing": [name for name in each if not each[name]]}
        for noun, each in is_covered.items()
    }


def _without_overrides(policy: Policy) -> Policy:
    """Examples state what a rule's author meant, with the defaults; a team's thresholds and waivers do not apply."""
    return policy._replace(
        params={name: p._replace(value=p.default, locked_at=None) for name, p in policy.params.items()},
        rules=tuple(
            rule._replace(
                severity=place_of(policy, rule.location).get("severity"),
                set_at=None,
                checks=tuple(check._replace(exemption=None) for check in rule.checks),
            )
            for rule in policy.rules
        ),
        repairs={name: repair._replace(off_at=None) for name, repair in policy.repairs.items()},
        path_overrides=(),
        waivers=(),
    )


def _pattern_results(policy: Policy, patterns: Mapping[str, Place]) -> Iterator[ExampleResult]:
    for name, place in patterns.items():
        for key, problem in (("matches", "does not match"), ("rejects", "matches")):
            for example in place.each(key):
                pattern = compiled(policy.patterns[name])
                found = (pattern.fullmatch if place.get("whole") else pattern.search)(
                    example.value, timeout=REGEX_SECONDS
                )
                problems = [] if bool(found) == (key == "matches") else [f"the pattern {problem} {example.value!r}"]
                yield ExampleResult(policy.name, name, example.where, "", problems)


def _results(
    policy: Policy, rule: Rule, written: Place, fixtures: dict[str, Place], *, is_amendment: bool
) -> Iterator[ExampleResult]:
    examples = written.find("examples")
    for kind in KINDS:
        places = examples.each(kind) if examples else []
        if not places and not is_amendment:
            yield ExampleResult(policy.name, rule.code, written.where, "", [f"the rule has no example that it {kind}"])
        for place in places:
            result = ExampleResult(policy.name, rule.code, place.where, place.get("about", ""), [])
            yield _run_example(result, policy, rule, Example(place, fixtures), flagged=kind == "flags")


def _run_example(
    result: ExampleResult, policy: Policy, rule: Rule, example: Example, *, flagged: bool
) -> ExampleResult:
    try:
        job = example.job(policy, rule)
        outcome = Evaluation(job, example.tree()).check([rule])
    except (PolicyCheckError, OSError, ValueError) as error:
        return result._replace(problems=[f"the example cannot be run: {error}"])
    problems = [*(f"not evaluated: {failure.message}" for failure in outcome.failures), *outcome.notices]
    problems = problems or _differences(outcome.findings, _expected(example, outcome.findings) if flagged else [])
    if flagged and not problems and (example.place.has("repaired") or any(check.repairs for check in rule.checks)):
        problems = list(repair_problems(job, rule, example))
    if problems:
        return result._replace(problems=problems)
    occurrences = [(match.environment, each) for match in outcome.matches for each in match.occurrences]
    return result._replace(
        checks=tuple(occurrence.check.key for _, occurrence in occurrences),
        repairs=tuple(filter(None, starmap(applicable_repair, occurrences))),
    )


def _expected(example: Example, findings: list[Finding]) -> list[str]:
    """Without `subjects`, one finding with any subject."""
    if example.place.has("subjects"):
        return [str(subject) for subject in example.place.words("subjects")]
    return [findings[0].subject if findings else "any"]


def _differences(findings: list[Finding], subjects: list[str]) -> list[str]:
    expected = Counter(subjects)
    problems = []
    for finding in findings:
        expected[finding.subject] -= 1
        if expected[finding.subject] < 0:
            problems.append(f"extra finding `{finding.subject}`: {finding.message}")
    return problems + [f"missing finding `{subject}`" for subject in expected.elements()]
