"""Digests of all that a scope's rules can learn from outside, so that an unchanged item need not be checked again."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Iterable, Mapping
from typing import Any

from policy_check.base.errors import EvaluationError
from policy_check.evaluate.environment import Environment
from policy_check.expr.values import ABSENT, Option
from policy_check.snapshot.entry import Entry
from policy_check.snapshot.records.document import Record, Records
from policy_check.snapshot.text import Text

_SECOND = 1_000_000_000
# A file that is rewritten within one tick of its file system's clock keeps its stamp.
_COARSE_TICK, _FINE_TICK = 2 * _SECOND, _SECOND // 20


class Fingerprints:
    """Digests the values of some names. For the log at the path `ignored`, only that path is digested."""

    def __init__(self, names: Iterable[str], ignored: str | None = None) -> None:
        self._names = sorted(names)
        self._ignored = ignored
        self._shared: dict[str, bytes] = {}

    def of(self, environment: Environment) -> bytes:
        """Raises PolicyCheckError if a value cannot be had, or could change unnoticed."""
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
            return value.path if value.path == self._ignored else _document(value)
        if isinstance(value, Record):
            return self._stand_in(value.file), value.line, value.text
        if isinstance(value, Mapping):
            return {key: self._stand_in(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._stand_in(item) for item in value]
        return (value is ABSENT, self._stand_in(value.value)) if isinstance(value, Option) else value


def _document(entry: Entry) -> object:
    """Asking for every fact also has the tree record whatever a rule would have asked it."""
    facts = [type(entry).__name__, *(entry[name] for name in Entry.FIELDS)]
    if isinstance(entry, Text):
        return facts, entry.decoded
    if isinstance(entry, Records) and entry.exists:
        stamp = entry.stamp()
        latest = max(stamp.modified, stamp.changed)
        if abs(time.time_ns() - latest) < (_FINE_TICK if stamp.modified % (_SECOND // 100) else _COARSE_TICK):
            raise EvaluationError(f"{entry.path} has only just changed")
        return facts, stamp
    return facts
