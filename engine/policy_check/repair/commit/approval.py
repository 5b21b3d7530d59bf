"""Applying the plan that a dry run showed, and no other."""

from __future__ import annotations

import hashlib
import math

from policy_check.base.errors import UsageError
from policy_check.repair.commit.changes import digest_of
from policy_check.repair.differences import differences
from policy_check.repair.errors import RepairError, failing_as
from policy_check.tree.disk import DiskTree
from policy_check.tree.overlay import Overlay


class PlanChangedError(RepairError):
    def __init__(self) -> None:
        super().__init__("nothing was repaired, as the plan is no longer the one that was shown")


def plan_id_of(draft: Overlay) -> str:
    """The draft's time, which a repair may write, and a digest of its changes and of the files that they replace."""
    with failing_as("cannot read what the plan would change"):
        changes = [(each, digest_of(each.path) if each.before == "file" else None) for each in differences(draft)]
    return f"{draft.host.now!r}-{hashlib.sha256(ascii(changes).encode()).hexdigest()}"


def at_time_of(plan_id: str | None, disk: DiskTree) -> DiskTree:
    """The disk with a plan's clock, if there is a plan."""
    return disk if plan_id is None else DiskTree(disk.host._replace(now=_time_of(plan_id)))


def _time_of(plan_id: str) -> float:
    try:
        time = float(plan_id.partition("-")[0])
    except ValueError:
        time = math.nan
    if not 0 <= time < 2**32:
        raise UsageError(f"`{plan_id}` is not the id of a plan")
    return time
