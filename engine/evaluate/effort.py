"""How a check of logs on disk may save time. None of it changes what is found."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from policy_check.engine.evaluate.streams.following import Follower


class Effort(NamedTuple):
    processes: int | None = None
    """The most that may be used; by default, one for each processor."""
    remember: bool = True
    progress: Callable[[int, int], None] | None = None
    """Is told how many bytes have been checked, and of how many."""
    follower: Follower | None = None
    """Keeps passes open, for a caller that checks again whenever a log grows."""


USUAL = Effort()

PLAIN = Effort(processes=1, remember=False)
"""For a tree that another process could not see, or that is not the disk as it is."""
