"""How a check of logs on disk may save time. None of it changes what is found."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from policy_check.engine.evaluate.streams.following import Follower


class Effort:
    def __init__(
        self,
        processes: int | None = None,
        remember: bool = True,
        progress: Callable[[int, int], None] | None = None,
        follower: Follower | None = None,
    ) -> None:
        self.processes = processes
        """The most that may be used; by default, one for each processor."""
        self.remember = remember
        self.progress = progress
        """Is told how many bytes have been checked, and of how many."""
        self.follower = follower
        """Keeps passes open, for a caller that checks again whenever a log grows."""


USUAL = Effort()

PLAIN = Effort(processes=1, remember=False)
"""For a tree that another process could not see, or that is not the disk as it is."""
