"""Why a finding fired: the value of each part of its rule's conditions.

The rule is compiled again with those parts among its `details`, so they see what it sees, even on a record.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from policy_check.base.errors import PolicyCheckError, UsageError
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.job import Job
from policy_check.expr import nodes
from policy_check.expr.analysis import children, free_names, walk
from policy_check.expr.nodes import Node
from policy_check.expr.parser import parse
from policy_check.policy.compiler import compilation_of
from policy_check.policy.lowering import Clause
from policy_check.policy.model import rule_named
from policy_check.policy.outline import Outline
from policy_check.policy.patterns import with_parameters
from policy_check.policy.rules import clauses_of
from policy_check.report.model import Finding
from policy_check.tree.protocol import Tree

# Documents are summarised: showing one would read all of it.
SHOWN = """cel.bind(v, ({part}\n),
    isMap(v) ? 'a map of ' + show(v.keys().take(8)) :
    isList(v) && v.exists(x, isMap(x) || isList(x)) ? 'a list of ' + show(size(v)) : toJson(v).take(200))"""
DETAIL = "part "


class Reason(NamedTuple):
    depth: int
    text: str
    guards: tuple[str, ...]
    """What must hold for the rule to have evaluated this part."""
    key: str = ""
    """`when` or `unless`, for a whole condition."""


def finding_with(fingerprint: str, jobs: Sequence[Job], tree: Tree) -> tuple[Job, Finding]:
    for job in jobs:
        report = Evaluation(job, tree).report(run_id="")
        for finding in (*report.findings, *report.waived):
            if finding.fingerprint.startswith(fingerprint):
                return job, finding
    hint = "give the flags of the run that found it, or try `audit why` for a past one"
    raise UsageError(f"no finding has the fingerprint {fingerprint} now", hint)


def reasons_for(finding: Finding, job: Job, tree: Tree) -> list[dict[str, Any]]:
    """The parts that were evaluated, each with its value as text."""
    parts: list[Reason] = []
    probed = compilation_of(job.policy, lambda outline: _add_probes(outline, finding.code, parts)).policy()
    evaluation = Evaluation(job._replace(policy=with_parameters(probed, job.policy.params)), tree)
    _, rule = rule_named([probed], finding.code)
    scope = next((check.scope for check in rule.checks if check.scope), None)
    outcome = evaluation.check(evaluation.rules, [(scope, finding.scope)] if scope else None)
    again = next((f for f in (*outcome.findings, *outcome.waived) if f.fingerprint == finding.fingerprint), None)
    if again is None:
        cause = next((failure.message for failure in outcome.failures), "the target has changed")
        raise PolicyCheckError(f"the parts of {finding.code} cannot be evaluated one by one: {cause}")
    values = ((part, again.details.get(f"{DETAIL}{number}")) for number, part in enumerate(parts))
    return [
        {"depth": part.depth, "key": part.key or None, "expression": " ".join(part.text.split()), "value": value}
        for part, value in values
        if value is not None
    ]


def _add_probes(outline: Outline, code: str, parts: list[Reason]) -> None:
    index, rule = next((index, rule) for index, rule in enumerate(outline.rules) if rule.get("code") == code)
    probed = []
    for clause in clauses_of(rule):
        details = dict(clause.places[-1].get("details", {}))
        for part in _parts_of_clause(clause):
            guard = " && ".join(f"({guard}\n)" for guard in part.guards) or "true"
            details[f"{DETAIL}{len(parts)}"] = f"{guard} ? {SHOWN.format(part=part.text)} : null"
            parts.append(part)
        probed.append({**clause.places[-1].value, "details": details})
    outline.rules[index] = rule._replace(value={**rule.value, "checks": probed} if rule.has("checks") else probed[0])


def _parts_of_clause(clause: Clause) -> Iterator[Reason]:
    steps = {name: place.value for name, place in clause.entries("let") if isinstance(place.value, str)}
    for owner, key in product(clause.places, ("when", "unless")):
        for place in owner.each(key):
            if isinstance(place.value, str):
                yield Reason(0, place.value, (), key)
                yield from _parts_below(parse(place.value), place.value, steps, Reason(1, "", ()))


def _parts_below(node: Node, text: str, steps: dict[str, str], at: Reason) -> Iterator[Reason]:
    if isinstance(node, nodes.Name) and node.name in steps:
        written = steps.pop(node.name)
        yield from _parts_below(parse(written), written, steps, at)
    for operand, guards in _operands(node, text):
        if free_names(operand) - {"patterns"}:
            part = Reason(at.depth, _text_of(operand, text), at.guards + guards)
            yield part
            yield from _parts_below(operand, text, steps, part._replace(depth=at.depth + 1))


def _operands(node: Node, text: str) -> list[tuple[Node, tuple[str, ...]]]:
    """The operands that are worth showing, each with the conditions under which it is evaluated."""
    match node:
        case nodes.Logical(operator, operands):
            negation = "!" if operator == "||" else ""
            went_on = [f"{negation}({_text_of(operand, text)}\n)" for operand in operands]
            return [(operand, tuple(went_on[:index])) for index, operand in enumerate(operands)]
        case nodes.Conditional(condition, then, otherwise):
            test = _text_of(condition, text)
            return [(condition, ()), (then, (test,)), (otherwise, (f"!({test}\n)",))]
        case nodes.Call("orValue" | "hasValue" | "value" | "or"):
            return []
        case nodes.Unary() | nodes.Binary() | nodes.Call():
            return [(operand, ()) for operand in children(node)]
    return []


def _text_of(node: Node, text: str) -> str:
    """Spans leave out the brackets round a call's arguments or a group, so widen until the text parses to the node."""
    spans = [part.span for part in walk(node) if part.span]
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    starts = [start, *(i for i in reversed(range(start)) if text[i] == "(" and not text[i:start].strip("( \n"))]
    starts += [i for i in (text.rfind(word, 0, start) for word in ("has(", "cel.", "graph.", "optional.")) if i >= 0]
    ends = [end, *(i + 1 for i in range(end, len(text)) if text[i] == ")" and not text[end:i].strip("() \n"))]
    return next((text[i:j] for i in starts for j in ends if _parses_to(text[i:j], node)), "null")


def _parses_to(text: str, node: Node) -> bool:
    try:
        return parse(text) == node
    except PolicyCheckError:
        return False
