"""The names that expressions read, each computed when it is first read."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from typing import Any

from policy_check.base.errors import AccessError, EvaluationError, PolicyCheckError, UnreadError
from policy_check.base.globs import escape_glob
from policy_check.evaluate.job import Job
from policy_check.evaluate.shared_reads import SharedReads
from policy_check.expr.budget import Budget
from policy_check.expr.runtime import Module
from policy_check.expr.values import describe
from policy_check.policy.model import Source
from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree.protocol import Tree

PathParts = list[tuple[str, bool]]
"""Pieces of text, each with whether its wildcards count."""


class Context:
    """What the environments of one job share."""

    def __init__(
        self, job: Job, tree: Tree, compute_state: Callable[[Environment, str], None], fast_path: bool
    ) -> None:
        self.job = job
        self.compute_state = compute_state
        self.fast_path = fast_path
        self.remember = False
        """Whether the user's cache may keep what this run has learnt about the logs."""
        self.policy = job.policy
        self.module = Module(job.policy.program, Budget(job.budget))
        self.snapshot = Snapshot(tree, job.target, job.allowed_paths, self._is_handled)
        self.root = Environment(self)
        self.handled: dict[str, frozenset[str]] = {}
        """The kinds of fault that the policy deals with, for each file that a source has given."""
        self._has_all_sources = False
        self.notices: dict[str, None] = {}
        # Made in the pass over one log, and used again for the next.
        self.record_plans: dict[object, Any] = {}
        self.fast_paths: dict[object, Any] = {}

    def variable(self, source: Source) -> str | None:
        name = str(source.argument)
        if source.granted or name in self.job.allowed_variables:
            return self.snapshot.tree.variable(name)
        # Not asked of the tree, which would record what may be a secret; this only words a notice.
        if name in os.environ:
            self.notices[f"{name} is hidden from a policy that is not bundled; show it with --allow-env {name}"] = None
        return None

    def _is_handled(self, location: str, fault: str) -> bool:
        """Another source may give the same file, so all of them are asked before the first refusal."""
        if fault not in self.handled.get(location, ()) and not self._has_all_sources:
            self._has_all_sources = True
            for name, declared in self.policy.names.items():
                if declared.source and declared.source.handled - {"git"} and not declared.internal:
                    with suppress(PolicyCheckError), self.root.fresh_budget():
                        for environment in self.root.within(declared.scope):
                            environment[name]
        return fault in self.handled.get(location, ())


class Environment(dict[str, Any]):
    """The whole target's names, or those of one item of a scope, which turn to the target's for the rest."""

    def __init__(self, context: Context, parent: Environment | None = None, scope: str | None = None) -> None:
        self.context = context
        self.parent = parent
        self.scope = scope
        self.id: str | None = None
        self.shared_reads: SharedReads | None = None
        self.errors: dict[str, PolicyCheckError] = {}
        self._scopes: dict[str, list[Environment]] = {}

    def __missing__(self, name: str) -> Any:
        if name in self.errors:
            raise self.errors[name]
        declared = self.context.policy.names.get(name)
        if self.parent is not None and (declared is None or declared.scope is None):
            value = self.shared_reads.fetch(name, self.parent) if self.shared_reads else self.parent[name]
        elif declared is None or declared.scope != self.scope:
            raise EvaluationError(f"`{name}` has no value here, outside its scope")
        elif declared.kind == "streams":
            raise EvaluationError(f"`{name}` has a value only while a record is checked")
        elif declared.kind == "state":
            self.context.compute_state(self, name)
            return self[name]
        elif declared.across:
            (keys,) = self.call(name)
            value = [_Row(environment, keys) for environment in self.within(declared.across)]
        else:
            try:
                value = self._read(name, declared.source) if declared.source else self.call(name)
            except PolicyCheckError as error:
                self.errors[name] = error
                raise
        self[name] = value
        return value

    def call(self, key: str, *arguments: Any) -> Any:
        """The value of one of the policy's definitions."""
        return self.context.module.call(key, self, *arguments)

    def evaluate(self, key: str, *arguments: Any) -> Any:
        """As `call`, with a work budget of its own: for a definition that is no part of a rule."""
        with self.fresh_budget():
            return self.call(key, *arguments)

    def fresh_budget(self) -> AbstractContextManager[None]:
        return self.context.module.budget.renewed()

    def forget(self) -> None:
        """Frees the values of a scope's item. Whatever is read again is computed again."""
        for name in self.keys() - {self.scope}:
            del self[name]

    def within(self, scope: str | None) -> list[Environment]:
        """An environment for each item of a scope; just this one for none."""
        if scope is None:
            return [self]
        if scope not in self._scopes:
            self._scopes[scope] = [
                self._child(scope, instance["id"], instance["item"]) for instance in self.evaluate(scope)
            ]
        return self._scopes[scope]

    def _child(self, scope: str, identifier: str, item: Any) -> Environment:
        child = Environment(self.context, self, scope)
        child.id = identifier or None
        child[scope] = item
        return child

    def _read(self, name: str, source: Source) -> Any:
        asked = self.call(name)
        if not asked and not source.many:
            return None
        if source.kind == "env":
            return self.context.variable(source)
        if source.kind == "git":
            answer = self.context.snapshot.git(str(source.argument), asked[0])
            if answer["error"] and not source.handled:
                raise UnreadError(f"`{name}` has no answer: {answer['error']}")
            return answer
        if source.root and asked:
            if type(folder := self[source.root]) is not str:
                raise EvaluationError(f"the root `{source.root}` must be a path, not {describe(folder)}")
            self.context.snapshot.add_root(source.root, folder)
        try:
            documents = [document for paths in asked for parts in paths for document in self._documents(source, parts)]
        except AccessError as error:
            error.is_foreseen = "open" in source.handled
            raise
        handled = self.context.handled
        for location in (document.absolute_path for document in documents if source.handled):
            handled[location] = handled[location] | source.handled if location in handled else source.handled
        return documents if source.many else documents[0]

    def _documents(self, source: Source, parts: PathParts) -> list[Any]:
        snapshot = self.context.snapshot
        how = {"outside": source.granted, "private": source.private, "strict": bool(source.strict)}
        if any(wild for _, wild in parts):
            glob = "".join(text if wild else escape_glob(text) for text, wild in parts)
            return snapshot.documents(source.kind, glob, partial=source.partial, **how)
        path = "".join(text for text, _ in parts)
        return [snapshot.document(source.kind, path, **how)]


class _Row(Mapping[str, Any]):
    """One item of a view `across` a scope. A field is computed when first read, so no log is read in vain."""

    def __init__(self, environment: Environment, keys: dict[str, str]) -> None:
        self._environment, self._keys = environment, keys
        self._values: dict[str, Any] = {}

    def __getitem__(self, field: str) -> Any:
        if field not in self._values:
            self._values[field] = self._environment.evaluate(self._keys[field])
        return self._values[field]

    def __contains__(self, field: object) -> bool:
        return field in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def root_environment(context: Context, options: dict[str, Any]) -> Environment:
    job, host = context.job, context.snapshot.tree.host
    patterns = job.policy.patterns
    root = context.root
    root.update(
        params={name: parameter.value for name, parameter in job.policy.params.items() if name not in patterns},
        patterns=patterns,
        constants=job.policy.constants,
        options=options,
        target={"path": job.target, "file": job.file},
        host={**host._asdict(), "today": time.strftime("%Y-%m-%d", time.gmtime(host.now))},
    )
    return root
