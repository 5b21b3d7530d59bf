"""Keeping the ledger to a size, or saying when it has grown large."""

from __future__ import annotations

from policy_check.audit.ledger import ledger_file, reading, writing
from policy_check.audit.prune import Bounds, prune
from policy_check.base.errors import PolicyCheckError
from policy_check.base.limits import MEBIBYTE

# Pruning rewrites the file, so it makes room for many more runs at once.
_SHARE_KEPT = 0.75


def set_size_limit(size: int | None) -> None:
    with writing() as ledger:
        ledger.execute("UPDATE settings SET size_limit = ?", [size])


def size_and_limit() -> tuple[int, int | None]:
    with reading() as ledger:
        return ledger.size(), ledger.size_limit()


def handle_overgrowth(size: int, limit: int | None) -> list[str]:
    """Drops the oldest runs of a ledger that is over its limit. Returns the notices for the run that found it so."""
    if limit is None:
        advice = "give it a size to keep to with `policy-check audit limit MIB`"
        return [f"the ledger {ledger_file()} has grown to {size // MEBIBYTE:,} MiB; {advice}"]
    try:
        pruned = prune(Bounds(max_bytes=int(limit * _SHARE_KEPT), spared=1))
    except PolicyCheckError as error:
        return [f"the ledger is over its size limit, and was not pruned: {error}"]
    if pruned.size > limit:
        return ["the ledger stays over its size limit: the newest run, policy versions and runs with backups are kept"]
    return []
