"""One session of an agent: which findings it added, and what it has been told."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from policy_check.report.comparison import Identity, compare, identity
from policy_check.report.model import Finding, Report


class Session:
    def __init__(self) -> None:
        self.started_in: list[str] = []
        """Its first folders, if they were no project. A project that turns up there later is the session's work."""
        self.accounts: dict[str, Account] = {}
        """By target."""
        self.holds = 0
        """How many times in a row it has been kept from ending its turn."""
        self.stopped_at = 0.0
        self.problems_told: set[str] = set()
        self.context_told: set[str] = set()
        """The codes of the thresholds that it was warned of."""
        self.log_state: tuple[object, ...] | None = None
        """Tells whether its log has changed since its context was last judged."""


class Account:
    """What a session has done to one target."""

    def __init__(self, baseline: Report) -> None:
        self.baseline = baseline
        """The last report that had no new damage. Damage can hide old findings, which must not come back as new."""
        self.added: list[Finding] = []
        self._told: list[Finding] = []
        self._let_go: list[Finding] = []

    def update(self, report: Report, previous: Report, *, has_acted: bool) -> list[Finding]:
        """Takes in a new report, and returns the damage that this session has just caused.

        `previous` is the last report that any session's hook saw. What it has is not this session's doing.
        """
        damage = [finding for finding in compare(self.baseline, report).worse if finding.severity != "info"]
        # A finding of a policy that was edited may come from the edit.
        edited = {policy.name for policy in previous.policies if policy not in report.policies}
        fresh = {identity(finding) for finding in compare(previous, report).worse if finding.policy not in edited}
        caused = _among(damage, fresh) if has_acted else []
        self.added = _among(damage, set(map(identity, [*self.added, *caused])))
        standing = set(map(identity, self.added))
        self._told, self._let_go = _among(self._told, standing), _among(self._let_go, standing)
        if not damage and not report.failures:
            self.baseline = report
        return caused

    def take_news(self, waiting: Collection[tuple[str, str]]) -> list[Finding]:
        """Returns the damage that the session was not told yet, but for the rules that wait, by policy and code."""
        due = [finding for finding in self.added if (finding.policy, finding.code) not in waiting]
        news, self._told = self._worse(self._told, due), due
        return news

    def unsettled(self) -> list[Finding]:
        """Returns the damage that remains, but for that with which the session was let go."""
        return self._worse(self._let_go, self.added)

    def let_go(self) -> None:
        self._let_go = self.added

    def _worse(self, old: Sequence[Finding], new: Sequence[Finding]) -> list[Finding]:
        blank = self.baseline._replace(failures=())
        return compare(blank._replace(findings=old), blank._replace(findings=new)).worse


def _among(findings: Sequence[Finding], identities: Collection[Identity]) -> list[Finding]:
    return [finding for finding in findings if identity(finding) in identities]
