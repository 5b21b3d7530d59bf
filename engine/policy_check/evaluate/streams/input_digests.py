"""Digests of all that a scope's rules can learn from outside, so that an unchanged item need not be checked again."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from policy_check.base.errors import EvaluationError
from policy_check.evaluate.environment import Environment
from policy_check.expr.values import ABSENT, Option
from policy_check.snapshot.entry import Entry
from policy_check.snapshot.records.document import LASTING_FIELDS, Record, Records
from policy_check.snapshot.text import Text
from policy_check.tree.protocol import Stamp, Tree


class InputDigests:
    """Digests the values of some names.

    A log counts only by its lasting fields, or one that grew would change every list that it is in. Whose content a
    rule has read is noted as it runs, in `Snapshot.logs_read`.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted(names)
        self._shared: dict[str, bytes] = {}

    def of(self, environment: Environment) -> bytes:
        """Raises PolicyCheckError if a value cannot be had."""
        digests = []
        for name in self._names:
            declared = environment.context.policy.names.get(name)
            digest = self._shared.get(name) or self._digest(environment, name)
            if declared is None or declared.scope is None:
                self._shared[name] = digest
            digests.append(digest)
        return hashlib.sha256(repr((environment.id, self._names, digests)).encode()).digest()

    def _digest(self, environment: Environment, name: str) -> bytes:
        name, _, key = name.partition(".")
        try:
            with environment.fresh_budget():
                value = self._stand_in(environment[name][key] if key else environment[name])
            return hashlib.sha256(repr(value).encode()).digest()
        except (RecursionError, ValueError):
            raise EvaluationError(f"`{name}` is too large to compare") from None

    def _stand_in(self, value: Any) -> Any:
        if isinstance(value, Entry):
            return _document(value)
        if isinstance(value, Record):
            return self._stand_in(value.file), value.line, value.text
        if isinstance(value, Mapping):
            return {key: self._stand_in(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._stand_in(item) for item in value]
        return (value is ABSENT, self._stand_in(value.value)) if isinstance(value, Option) else value


def _document(entry: Entry) -> object:
    """Asking for every fact also has the tree record whatever a rule would have asked it."""
    facts = {name: getattr(entry, name) for name in Entry.FIELDS}
    if isinstance(entry, Records):
        return [getattr(entry, name) for name in LASTING_FIELDS]
    return type(entry).__name__, facts, entry.decoded if isinstance(entry, Text) else None


def are_unchanged(logs: Mapping[str, Stamp | None], tree: Tree) -> bool:
    try:
        return all(stamp and tree.stamp(path) == stamp for path, stamp in logs.items())
    except OSError:
        return False
