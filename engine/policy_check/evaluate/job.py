"""One policy's part in a run: everything but the tree that decides its result."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from policy_check.base.limits import MAX_EXPRESSION_STEPS
from policy_check.policy.model import Policy


class Job(NamedTuple):
    policy: Policy
    target: str
    """An absolute, real path."""
    file: str | None = None
    """The one file of the target that the user named."""
    options: Mapping[str, Any] = {}
    allowed_paths: tuple[str, ...] = ()
    allowed_variables: tuple[str, ...] = ()
    base: str | None = None
    """The commit that the findings are compared with. It takes the place of the baseline."""
    only: tuple[str, ...] = ()
    """The codes of the rules to report and repair; all of them if it is empty."""
    budget: int = MAX_EXPRESSION_STEPS
    """The steps of work that each rule may take."""
    given_path: str | None = None
    """The target as it was named, with its links unresolved. Only a lock's name may depend on it."""
