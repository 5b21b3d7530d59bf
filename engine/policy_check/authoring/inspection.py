"""Looking at what a policy sees: its snapshot, and the value of any expression over it."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.job import Job
from policy_check.evaluate.options import check_choices
from policy_check.evaluate.outcome import located
from policy_check.expr.analysis import called_functions, free_names
from policy_check.expr.library import FUNCTIONS
from policy_check.expr.parser import parse
from policy_check.expr.values import plain
from policy_check.policy.compiler import compilation_of, compile_policy, reader_of
from policy_check.policy.model import Policy, PolicyText
from policy_check.policy.patterns import with_parameters
from policy_check.policy.places import parsed
from policy_check.snapshot.entry import Entry
from policy_check.tree.protocol import Tree

# A document's fields that repeat the whole file, or walk a whole folder. `eval` shows them when they are named.
BULKY_FIELDS = ("text", "lines", "prose", "tidied", "key_lines", "newest", "text_digest")


def empty_policy() -> Policy:
    text = PolicyText("empty.yaml", b"{format: 1, name: empty, version: 0.0.0}", None)
    return compile_policy(text.path, None, reader_of([text]))


def needs_a_policy(expression: str) -> bool:
    try:
        node = parse(expression)
    except PolicyCheckError:
        return False
    return bool(free_names(node) or called_functions(node) - FUNCTIONS.keys())


def value_of(expression: str, job: Job, tree: Tree) -> Any:
    """An expression's value; for one that reads a scope with named items, its values by their ids."""
    text = PolicyText("<expression>", json.dumps(expression, ensure_ascii=False).encode(errors="replace"), None)
    view = {text.path: parsed(text.path, text.content).at()}
    policy = compilation_of(job.policy, lambda outline: outline["views"].update(view)).policy()
    policy = with_parameters(policy, job.policy.params)._replace(texts=(*job.policy.texts, text))
    return value_named(text.path, job._replace(policy=policy), tree)


def value_named(name: str, job: Job, tree: Tree) -> Any:
    """The value of a source or view; for one that reads a scope with named items, its values by their ids."""
    root = _root(job, tree)
    try:
        with root.fresh_budget():
            values = {each.id: _shown(each[name]) for each in root.within(job.policy.names[name].scope)}
    except PolicyCheckError as error:
        raise PolicyCheckError(located(job.policy, error)) from error
    return values[None] if list(values) == [None] else values


def snapshot_of(job: Job, tree: Tree) -> dict[str, Any]:
    """Every source and view. Those of a scope are nested under its name and the item's id, if the item has one."""
    root = _root(job, tree)
    snapshot = _names_in(root)
    for scope in (
        name for name, declared in job.policy.names.items() if declared.kind == "scopes" and not declared.internal
    ):
        by_id = {environment.id: _names_in(environment) for environment in root.within(scope)}
        snapshot |= by_id[None] if list(by_id) == [None] else {scope: by_id}
    return snapshot


def _root(job: Job, tree: Tree) -> Environment:
    root = Evaluation(job, tree).root
    check_choices(root)
    return root


def _names_in(environment: Environment) -> dict[str, Any]:
    def value(name: str) -> Any:
        with environment.fresh_budget():
            return _shown(environment[name])

    policy = environment.context.policy
    names = [
        name for name, declared in policy.names.items() if declared.scope == environment.scope and not declared.internal
    ]
    per_record = {name for stream in policy.streams.values() for name in stream.per_record}
    return {name: _or_error(value, name) for name in names if name not in per_record}


def _shown(value: Any, *, nested: bool = False) -> Any:
    """JSON data. A document inside a map is shown by its path, or views would repeat every file many times."""
    if isinstance(value, Entry):
        fields = ["path"] if nested else [key for key in value if key not in BULKY_FIELDS]
        return {key: _or_error(lambda key: _shown(value[key], nested=True), key) for key in fields}
    if isinstance(value, Mapping):
        return {str(key): _shown(item, nested=True) for key, item in value.items()}
    if isinstance(value, list):
        return [_shown(item, nested=nested) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else plain(value)


def _or_error(compute: Callable[[str], Any], key: str) -> Any:
    try:
        return compute(key)
    except PolicyCheckError as error:
        return {"error": str(error)}
