"""Noting which parts of the target-wide views one item of a scope reads, so that its result rests only on those."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from policy_check.snapshot.snapshot import Snapshot

Part = tuple[str, str | None]
"""A name, and one key of the map that it gives; or None for all of its value."""


class SharedReads:
    """Of the `watched` names, notes what is read. The others count whole, whether or not they are read."""

    def __init__(self, watched: Collection[str], snapshot: Snapshot) -> None:
        self._watched, self._snapshot = watched, snapshot
        self.parts: set[Part] = set()

    def fetch(self, name: str, names: Mapping[str, Any]) -> Any:
        # The value is compared next time, so the logs that were read to compute it need not be.
        own_logs, self._snapshot.logs_read = self._snapshot.logs_read, {}
        value = None
        try:
            value = names[name]
        finally:
            self._snapshot.logs_read = own_logs
            if name in self._watched and type(value) is not dict:
                self.parts.add((name, None))
        return _WatchedMap(name, value, self.parts) if name in self._watched and type(value) is dict else value


class _WatchedMap(Mapping[Any, Any]):
    def __init__(self, name: str, entries: dict[Any, Any], parts: set[Part]) -> None:
        self._name, self._entries, self._parts = name, entries, parts

    def __getitem__(self, key: Any) -> Any:
        self._parts.add((self._name, key if type(key) is str else None))
        return self._entries[key]

    def __iter__(self) -> Iterator[Any]:
        self._parts.add((self._name, None))
        return iter(self._entries)

    def __len__(self) -> int:
        self._parts.add((self._name, None))
        return len(self._entries)
