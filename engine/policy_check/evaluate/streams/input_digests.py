"""Digests of all that a scope's rules can learn from outside, so that an unchanged item need not be checked again."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Mapping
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

    def __init__(self, names: Iterable[str], watched: Collection[str] = ()) -> None:
        """The `watched` names are left out of `of`, and compared part by part."""
        self._names, self._watched = sorted(names), watched
        self._keys: dict[str, dict[bytes, str]] = {}
        self._shared: dict[str, bytes] = {}

    def of(self, environment: Environment) -> bytes:
        """Raises PolicyCheckError if a value cannot be had."""
        digests = []
        for name in self._names:
            declared = environment.context.policy.names.get(name)
            digest = self._shared.get(name) or self._digest(environment, name)
            if declared is None or declared.scope is None:
                self._shared[name] = digest
            if name not in self._watched:
                digests.append(digest)
        return hashlib.sha256(repr((environment.id, self._names, digests)).encode()).digest()

    def of_part(self, environment: Environment, name: str, key_digest: bytes | None) -> bytes | None:
        """The digest of a watched name's value, or of one entry; None if it has no such entry. Call `of` first."""
        value = environment[name]
        if key_digest is None or type(value) is not dict:
            return self._shared[name]
        if name not in self._keys:
            self._keys[name] = {digest_of_key(key): key for key in value if type(key) is str}
        key = self._keys[name].get(key_digest)
        return None if key is None else hashlib.sha256(repr(self._stand_in(value[key])).encode()).digest()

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


def digest_of_key(key: str) -> bytes:
    """A key may be text from a log, so only this is stored."""
    return hashlib.sha256(ascii(key).encode()).digest()


def are_unchanged(logs: Mapping[str, Stamp | None], tree: Tree) -> bool:
    try:
        return all(stamp and tree.stamp(path) == stamp for path, stamp in logs.items())
    except OSError:
        return False
