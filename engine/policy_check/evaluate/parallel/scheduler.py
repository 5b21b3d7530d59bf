"""The executor that commands use. It loads the code for logs only when a policy has some."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from policy_check.evaluate.environment import Environment
from policy_check.evaluate.execution import Executor
from policy_check.evaluate.outcome import Outcome
from policy_check.evaluate.scope_run import ScopeWork
from policy_check.evaluate.waivers import Waivers

if TYPE_CHECKING:
    from policy_check.evaluate.streams.following import Follower


class Scheduler(Executor):
    """Checks logs on up to `processes` processes, and with `remember` not again while they are unchanged.

    `progress` is told how many bytes have been checked, and of how many. A `follower` reads on in a log that has grown.
    """

    def __init__(
        self,
        processes: int | None = None,
        *,
        remember: bool = True,
        fast_path: bool = True,
        progress: Callable[[int, int], None] | None = None,
        follower: Follower | None = None,
    ) -> None:
        super().__init__(fast_path=fast_path, remember=remember)
        self.processes, self.progress, self.follower = processes, progress, follower

    def outcomes(self, environments: Sequence[Environment], waivers: Waivers, work: ScopeWork) -> Iterable[Outcome]:
        if not (environments and environments[0].context.policy.streams_in(environments[0].scope)):
            return super().outcomes(environments, waivers, work)
        from policy_check.evaluate.parallel.batch import Batch

        return Batch(environments, waivers, work, self.follower).outcomes(self.processes, self.remember, self.progress)
