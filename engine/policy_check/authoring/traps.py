"""The mistakes that `lint` finds by knowing the forms of a policy's values."""

from __future__ import annotations

from collections.abc import Iterator

from policy_check.authoring.forms import COMPARISONS, Form, Inference, field_of
from policy_check.base.errors import did_you_mean
from policy_check.expr import nodes
from policy_check.policy.compiler import Compilation
from policy_check.policy.places import PolicyError
from policy_check.policy.rules import clauses_of

JSON_STEPS = ("set", "unset", "set_in_line", "unset_in_line", "wrap_in_line")
MARKDOWN_SUFFIXES = (".md", ".markdown")


def traps(compilation: Compilation) -> Iterator[PolicyError]:
    inference = Inference(compilation)
    for key in inference.definitions:
        inference.form_of(key)
    yield from _merging_findings(compilation, inference)
    for rule in compilation.settings.rules.values():
        for check in rule.checks:
            item = field_of(inference.form_of(check.key).items, "item")
            for name in check.repairs:
                if not compilation.settings.repairs[name].together:
                    inference.applied(f"repair {name} remedy", item)
    for node, operands in inference.seen:
        if problem := _problem_of(node, operands):
            culprit, message, hint = problem
            if culprit.span:
                yield compilation.definitions.lower.error_at(culprit.span, message, hint)


def _problem_of(node: nodes.Node, operands: list[Form]) -> tuple[nodes.Node, str, str] | None:
    match node, operands:
        case nodes.Select(key=key, optional=False), [Form(fields=fields)] if fields is not None and key not in fields:
            hint = did_you_mean(key, fields) or f"the fields are {', '.join(fields)}"
            return node, f"there is no field `{key}` here", hint
        case nodes.Binary(operator, left, right), [one, other] if operator in COMPARISONS:
            for quotient, form, limit in ((left, one, other), (right, other, one)):
                if form.may_be_truncated and type(limit.constant) is float and not limit.constant.is_integer():
                    problem = "dividing integers drops the fraction, but the result is compared with a double"
                    return quotient, problem, "write `double(a) / double(b)`"
        case nodes.MapOf([(nodes.Constant("name"), nodes.Constant(step)), (nodes.Constant("path"), path), *_]), _:
            file = operands[3]
            is_markdown = file.path_of == "markdown" or str(file.constant).lower().endswith(MARKDOWN_SUFFIXES)
            if step in JSON_STEPS and is_markdown:
                return path, f"`{step}` edits JSON, but this is a Markdown file", "use one of the steps for text"
    return None


def _merging_findings(compilation: Compilation, inference: Inference) -> Iterator[PolicyError]:
    """Findings of a rule with one path and one subject are reported as one."""
    for place, rule in zip(compilation.outline.rules, compilation.settings.rules.values(), strict=True):
        for clause, check in zip(clauses_of(place), rule.checks, strict=True):
            if clause.items and not clause.find("subject") and not clause.find("on"):
                finding = inference.form_of(check.key).items
                item, at = field_of(finding, "item"), field_of(finding, "at")
                if not (item.document and (at.document or at.path_of)):
                    problem = "without a `subject`, the findings of this `for` in one file are reported as one"
                    yield clause.items.key_error(
                        problem, "name each with `subject`, or write `subject: ''` if that is meant"
                    )
