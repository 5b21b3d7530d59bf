"""Dropping the oldest runs. The chain keeps a note of each stretch that went, and backups go only when asked."""

from __future__ import annotations

import math
import os
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from policy_check.audit.chain import Run, iso_time
from policy_check.audit.history import NEWEST_FIRST
from policy_check.audit.ledger import Ledger, compact, ledger_file, reading, writing
from policy_check.audit.parts import reached, roots_of
from policy_check.repair.commit.store import StoredRun, drop_runs, stored_runs

# Estimates, with indexes, for choosing what to drop. The file is measured afterwards.
_BYTES_PER_RUN = 550
_BYTES_PER_CONTENT = 200


class Bounds(NamedTuple):
    """A run is kept if it is within all that are given."""

    keep: int | None = None
    since: float | None = None
    max_bytes: int | None = None
    """Of the ledger, and of the backups too if they may be dropped."""
    spared: int = 0
    """This many of the newest runs are kept whatever their size."""


class Pruned(NamedTuple):
    dropped: int
    kept: int
    size: int
    """Of the ledger's file."""
    backups_dropped: list[StoredRun]
    backups_kept: list[StoredRun]
    """Those that lie outside the bounds. Their runs are kept with them."""
    notices: list[str]
    """One for each damaged backup, which stays until the user deletes it."""

    def to_json(self) -> dict[str, Any]:
        backups = {"backups_dropped": self.backups_dropped, "backups_kept": self.backups_kept}
        return self._asdict() | {
            key: [backup._asdict() | {"time": iso_time(backup.time)} for backup in listed]
            for key, listed in backups.items()
        }


def prune(bounds: Bounds, *, drop_backups: bool = False, dry_run: bool = False) -> Pruned:
    pruned = _prune_once(bounds, drop_backups, dry_run)
    # How pages fill cannot be foreseen, so a bound on size may take another round.
    while not dry_run and bounds.max_bytes is not None:
        again = _prune_once(bounds, drop_backups, dry_run)
        pruned = again._replace(
            dropped=pruned.dropped + again.dropped, backups_dropped=pruned.backups_dropped + again.backups_dropped
        )
        if not again.dropped:
            break
    return pruned


def _prune_once(bounds: Bounds, drop_backups: bool, dry_run: bool) -> Pruned:
    backups = stored_runs()
    with reading() as ledger:
        runs = list(ledger.runs(NEWEST_FIRST))
        droppable = {backup.id: backup.size for backup in backups if drop_backups}
        count = _count_within(ledger, runs, bounds, droppable)
        old_backups = _beyond(backups, runs, count, bounds)
        needed = _needed_by(ledger, runs[:count])
    gone = []
    if drop_backups:
        gone = [backup for backup in old_backups if not backup.damage] if dry_run else drop_runs(old_backups)
    spared = [backup for backup in old_backups if backup not in gone]
    doomed = {run.id for run in runs[count:]} - {backup.id for backup in spared}
    if doomed and not dry_run:
        with writing() as ledger:
            _drop(ledger, doomed, needed)
        compact()
    size = os.path.getsize(ledger_file()) if os.path.exists(ledger_file()) else 0
    notices = [backup.damage for backup in backups if backup.damage]
    return Pruned(len(doomed), len(runs) - len(doomed), size, gone, spared, notices)


def _count_within(ledger: Ledger, runs: list[Run], bounds: Bounds, backup_sizes: dict[str, int]) -> int:
    """How many of the newest runs are within the bounds."""
    count = sum(bounds.since is None or run.time >= bounds.since for run in runs[: bounds.keep])
    if bounds.max_bytes is None:
        return count
    sizes = dict(ledger.execute("SELECT key, length(data) + ? FROM contents", [_BYTES_PER_CONTENT]).fetchall())
    actual = ledger.size()
    scale = actual / max(1, sum(sizes.values()) + len(runs) * _BYTES_PER_RUN)
    seen: set[str] = set()
    total = scale * sum(sizes.get(key, 0) for key in reached(ledger.fetch, _versions(ledger), seen))
    for index, run in enumerate(runs[:count]):
        added = _BYTES_PER_RUN + sum(sizes.get(key, 0) for key in reached(ledger.fetch, roots_of(run), seen))
        total += scale * added + backup_sizes.get(run.id, 0)
        if math.floor(total) > bounds.max_bytes and index >= bounds.spared:
            return index
    return count


def _beyond(backups: list[StoredRun], runs: list[Run], count: int, bounds: Bounds) -> list[StoredRun]:
    """The backups outside the bounds. One whose run was not recorded is judged by its own time."""
    within, beyond = ({run.id for run in part} for part in (runs[:count], runs[count:]))
    edge = max(bounds.since or -math.inf, runs[count].time if beyond else -math.inf)
    return [backup for backup in backups if backup.id in beyond or (backup.id not in within and backup.time < edge)]


def _versions(ledger: Ledger) -> list[str]:
    """The stored policy of each version. Pruning keeps them, for `diff` and the warning on changed content."""
    return [policy for (policy,) in ledger.execute("SELECT policy FROM versions")]


def _needed_by(ledger: Ledger, runs: Iterable[Run], known: Collection[str] = ()) -> set[str]:
    """The contents of these runs and of every version, and the `known` ones, which are not followed again."""
    keys = {key for run in runs for key in (run.setup, run.inputs, run.report)}
    return {*known, *reached(ledger.fetch, keys.union(_versions(ledger)), set(known))}


def _drop(ledger: Ledger, doomed: Collection[str], needed: set[str]) -> None:
    """Deletes runs and unused contents. `needed` is computed before the lock is taken, so checks wait less."""
    rows = [row for row in ledger.execute("SELECT number, link, id FROM runs ORDER BY number") if row[2] in doomed]
    gaps = [(number, number, link) for number, link, _ in rows] + ledger.execute("SELECT * FROM gaps").fetchall()
    ledger.execute("DELETE FROM gaps")
    ledger.execute_many("INSERT INTO gaps VALUES (?, ?, ?)", _merged(gaps))
    ledger.execute_many("DELETE FROM runs WHERE number = ?", [row[:1] for row in rows])
    needed = _needed_by(ledger, ledger.runs(""), known=needed)
    unused = [row for row in ledger.execute("SELECT key FROM contents") if row[0] not in needed]
    ledger.execute_many("DELETE FROM contents WHERE key = ?", unused)
    ledger.execute_many("DELETE FROM terms WHERE content = ?", unused)
    unnamed = [row for row in ledger.execute("SELECT key FROM withheld") if row[0] not in needed]
    ledger.execute_many("DELETE FROM withheld WHERE key = ?", unnamed)


def _merged(gaps: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    merged: list[tuple[int, int, str]] = []
    for first, last, link in sorted(gaps):
        if merged and merged[-1][1] + 1 == first:
            first = merged.pop()[0]
        merged.append((first, last, link))
    return merged
