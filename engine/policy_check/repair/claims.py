"""Which units change which paths. Units that change the same path must be committed together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from policy_check.repair.differences import ancestors
from policy_check.repair.units import Unit


class Claims:
    """A claim on a folder covers all that is in it."""

    def __init__(self) -> None:
        self._at: dict[str, Unit] = {}
        self._below: dict[str, set[Unit]] = defaultdict(set)
        self._groups: dict[Unit, list[Unit]] = {}

    def rivals(self, paths: Collection[str]) -> set[Unit]:
        """Units with a claim at, above or below one of the paths. Of those at one path, the first stands for all."""
        on_the_way = {self._at[each] for path in paths for each in (path, *ancestors(path)) if each in self._at}
        return on_the_way.union(*(self._below.get(path, ()) for path in paths))

    def add(self, unit: Unit, paths: Collection[str]) -> None:
        for rival in self.rivals(paths):
            smaller, larger = sorted((self.group_of(unit), self.group_of(rival)), key=len)
            if smaller is not larger:
                larger += smaller
                self._groups |= dict.fromkeys(smaller, larger)
        for path in paths:
            self._at.setdefault(path, unit)
            for folder in ancestors(path):
                self._below[folder].add(unit)

    def group_of(self, unit: Unit) -> list[Unit]:
        """The unit, and all that are tied to it by shared paths. Its first member identifies the group."""
        return self._groups.setdefault(unit, [unit])
