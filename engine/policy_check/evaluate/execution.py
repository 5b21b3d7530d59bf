"""How the items of a scope are checked. No executor changes what is found."""

from collections.abc import Iterable, Sequence

from policy_check.evaluate.environment import Environment
from policy_check.evaluate.outcome import Outcome
from policy_check.evaluate.scope_run import ScopeWork
from policy_check.evaluate.waivers import Waivers


class Executor:
    """Checks the items one after another, in this process. `parallel.scheduler` has the faster executor."""

    def __init__(self, *, fast_path: bool = True, remember: bool = False) -> None:
        self.fast_path, self.remember = fast_path, remember

    def outcomes(self, environments: Sequence[Environment], waivers: Waivers, work: ScopeWork) -> Iterable[Outcome]:
        """One outcome for each environment, in their order."""
        return (work.outcome(environment, waivers) for environment in environments)
