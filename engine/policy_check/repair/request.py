"""What the user asks of a run beyond a check. Light enough for every run to import."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from policy_check.base.errors import UsageError
from policy_check.evaluate.job import Job
from policy_check.report.model import Finding


class RepairRequest(NamedTuple):
    """The first four fields are the flags of the same names."""

    repair: bool = False
    unsafe_repairs: bool = False
    dry_run: bool = False
    backup_to: str | os.PathLike[str] | None = None
    plan_id: str | None = None
    """The `plan_id` of a dry run's report. Nothing is repaired unless the plan is still the same."""
    spared_paths: frozenset[str] = frozenset()
    """A unit with a finding at one of these paths is left alone, as its file may be in use."""
    fingerprints: frozenset[str] | None = None
    scope_items: frozenset[str] | None = None
    """If either is given, only the findings with these fingerprints or in these scope items are repaired."""

    def chooses(self, finding: Finding) -> bool:
        if self.fingerprints is None and self.scope_items is None:
            return True
        return finding.fingerprint in (self.fingerprints or ()) or finding.scope in (self.scope_items or ())

    def is_wanted(self, jobs: Sequence[Job]) -> bool:
        """Whether any repair is asked for. Raises UsageError for a flag that would have no effect."""
        if self.repair or self.dry_run or any(map(_repairs_of_flags, jobs)):
            return True
        given = {"--unsafe-repairs": self.unsafe_repairs, "--backup-to": self.backup_to}
        if flag := next((flag for flag, value in given.items() if value), None):
            raise UsageError(f"{flag} has no effect by itself", "add --repair")
        return False

    def repairs_for(self, job: Job, *, safe_only: bool) -> list[str]:
        """The repairs to run, in the policy's order. A dry run previews them all, unless a flag names some."""
        named = _repairs_of_flags(job)
        wants_all = self.repair or (self.dry_run and not named)
        return [
            name
            for name, repair in job.policy.repairs.items()
            if (wants_all or name in named) and (repair.safe or not safe_only)
        ]


NO_REPAIRS = RepairRequest()


def _repairs_of_flags(job: Job) -> set[str]:
    """The repairs of the flags that the user gave. No default or variable can make a plain check write."""
    given = (name for name, value in job.options.items() if value is not None and value is not False)
    return {repair for name in given if name in job.policy.modes for repair in job.policy.modes[name].repairs}
