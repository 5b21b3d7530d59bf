"""Finding what loads but cannot be meant: known traps, unused definitions, rules that can never fire."""

from __future__ import annotations

from collections.abc import Iterator

from policy_check.authoring.traps import traps
from policy_check.base.errors import PolicyCheckError
from policy_check.expr import nodes
from policy_check.expr.analysis import free_names
from policy_check.expr.budget import Budget
from policy_check.expr.compiler import Program
from policy_check.expr.nodes import Node
from policy_check.expr.runtime import Module
from policy_check.policy.compiler import Compilation, compilation_of
from policy_check.policy.lowering import Clause, Lowering
from policy_check.policy.model import DEFAULT_MODE, Policy
from policy_check.policy.places import Place, PolicyError
from policy_check.policy.rules import clauses_of

NOUNS = {
    "params": "parameter",
    "patterns": "pattern",
    "constants": "constant",
    "sources": "source",
    "views": "view",
    "functions": "function",
    "scopes": "scope",
    "state": "state",
    "options": "option",
    "repairs": "repair",
}


def lint(policy: Policy) -> list[PolicyError]:
    compilation = compilation_of(policy)
    found = [
        *compilation.definitions.warnings(),
        *traps(compilation),
        *_silent_replacements(compilation),
        *_unused(compilation),
        *_never_firing(compilation),
    ]
    # A parent's traps and leftovers are not this policy's to mend.
    own_files = {part.file.path for written in (compilation.main, compilation.layers[-1]) for part in written.parts}
    own_files.add(compilation.layers[-1].layer.path)
    distinct = {str(problem): problem for problem in found if problem.path in own_files}.values()
    return sorted(distinct, key=lambda problem: (problem.path, problem.line, problem.column))


def _silent_replacements(compilation: Compilation) -> Iterator[PolicyError]:
    definitions = compilation.definitions
    for name, place, earlier in compilation.outline.replaced_silently:
        rules = compilation.settings.rules.values()
        readers = [rule.code for rule in rules if {name, f"constants.{name}"} & definitions.reads(*rule.keys)]
        effect = f", and so changes {', '.join(readers)}" if readers else ""
        hint = f"give it another name, or say that it is meant with `replaces: [{name}]`"
        yield place.key_error(f"`{name}` replaces the definition at {earlier.where}{effect}", hint)


def _unused(compilation: Compilation) -> Iterator[PolicyError]:
    definitions, settings = compilation.definitions, compilation.settings
    roots = [key for key, definition in definitions.by_key.items() if definition.kind is None]
    used = definitions.reads(*roots)
    used |= {f"patterns.{name}" for name in definitions.parameters_read(roots, settings.params)}
    used |= {f"repairs.{name}" for rule in settings.rules.values() for c in rule.checks for name in c.repairs}
    for_children = {name for written in compilation.layers for part in written.parts for name in part.words("reserved")}
    for section, noun in NOUNS.items():
        for name, place in compilation.outline[section].items():
            is_definition = name in definitions.by_key and definitions.by_key[name].place is place
            key = name if is_definition else f"{section}.{name}"
            if key not in used and name not in for_children:
                yield place.key_error(f"the {noun} `{name}` is never used")


def _never_firing(compilation: Compilation) -> Iterator[PolicyError]:
    always: dict[str, Place] = {}
    for rule in compilation.outline.rules:
        verdicts = [_verdict(clause) for clause in clauses_of(rule)]
        for clause, verdict in zip(clauses_of(rule), verdicts, strict=True):
            if verdict is False:
                yield clause.places[-1].key_error("this can never fire", "its conditions cannot all hold")
        for code, earlier in always.items():
            in_its_modes = set(rule.words("modes") or [DEFAULT_MODE]) <= set(earlier.words("modes") or [DEFAULT_MODE])
            if code in rule.words("requires") or (earlier.get("final") is True and in_its_modes):
                yield rule.key_error("this can never fire", f"{code} always fires, and keeps it from running")
        if True in verdicts:
            always[rule.get("code")] = rule


def _verdict(clause: Clause) -> bool | None:
    """Whether a check fires, if that is the same for every target."""
    lower = Lowering()
    conditions = [part for condition in lower.conditions(clause) for part in _conjuncts(condition)]
    values = [_constant(condition) for condition in conditions]
    contradicts = any(nodes.Unary("!", condition) in conditions for condition in conditions)
    if contradicts or False in values or (clause.items and _constant(lower.items(clause.items)) == []):
        return False
    return True if all(values) and not clause.items and not clause.find("on") else None


def _conjuncts(node: Node) -> list[Node]:
    if isinstance(node, nodes.Logical) and node.operator == "&&":
        return [part for operand in node.operands for part in _conjuncts(operand)]
    return [node]


def _constant(node: Node) -> object:
    """The value of an expression that reads nothing; else None."""
    if free_names(node):
        return None
    program = Program((), {})
    try:
        program.define("value", (), node)
        budget = Budget()
        with budget.renewed():
            return Module(program.build(), budget).call("value", {})
    except PolicyCheckError:
        return None
