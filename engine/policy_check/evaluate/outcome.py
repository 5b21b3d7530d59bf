"""What evaluating some rules came to, and how an error becomes a part of that."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from policy_check.base.errors import AccessError, PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.findings import Match
from policy_check.evaluate.shared_reads import Part
from policy_check.policy.model import Policy
from policy_check.report.model import Failure, Finding, failing_severities
from policy_check.tree.protocol import Stamp


class Outcome:
    def __init__(self) -> None:
        self.matches: list[Match] = []
        self.waived: list[Finding] = []
        self.failures: list[Failure] = []
        self.notices: list[str] = []
        self.outputs: dict[str, Any] = {}
        self.texts: list[str] = []
        self.seconds: dict[str, float] = defaultdict(float)
        self.logs_read: dict[str, Stamp | None] = {}
        """For one item of a stream's scope: the stamps of the logs that its findings depend on."""
        self.parts_read: set[Part] = set()
        """Likewise, what it read of the target-wide views."""
        self.is_provisional = False
        """Whether findings about a log as a whole were held back, because it is in the midst of a write."""

    @property
    def findings(self) -> list[Finding]:
        return [match.finding for match in self.matches]

    def add(self, other: Outcome) -> None:
        """Take in the outcome of one item of a scope, whose outputs are each one more entry of a list."""
        self.matches += other.matches
        self.waived += other.waived
        self.failures += other.failures
        self.notices += other.notices
        self.texts += other.texts
        for code, seconds in other.seconds.items():
            self.seconds[code] += seconds
        for key, value in other.outputs.items():
            if value is not None:
                self.outputs.setdefault(key, []).append(value)

    @contextmanager
    def attempt(self, environment: Environment, code: str | None) -> Iterator[None]:
        """Evaluate a rule, or an output if there is no code. An error is noted here, and the run goes on."""
        policy = environment.context.policy
        try:
            with environment.fresh_budget():
                yield
        except PolicyCheckError as error:
            if isinstance(error, AccessError) and (error.is_foreseen or _only_informs(policy, code)):
                self.notices.append(f"{code or 'an output'} was skipped: {error}")
            else:
                self.failures.append(Failure(policy.name, code, environment.id, located(policy, error)))


def _only_informs(policy: Policy, code: str | None) -> bool:
    """Whether this is a rule that cannot change the run's status."""
    rule = next((rule for rule in policy.rules if rule.code == code), None)
    if rule is None or rule.status or rule.final:
        return False
    by_path = (override.severities.get(rule.code) for override in policy.path_overrides)
    severities = {rule.severity, *(check.severity for check in rule.checks), *by_path}
    return severities.isdisjoint(failing_severities("warning"))


def located(policy: Policy, error: PolicyCheckError) -> str:
    """An error's message, and where in the policy it arose."""
    span = getattr(error, "span", None)
    if span is None or span[0] >= len(policy.origins.value):
        return str(error)
    from policy_check.policy.places import place_of
    from policy_check.policy.texts import display

    pointed = place_of(policy, policy.origins.value[span[0]]).error("", span=(span[1], span[2]))
    return f"{error} (at {display(pointed.path)}:{pointed.line}:{pointed.column})"
