"""What a repository's overrides make of a finding: its severity in that path, and whether it is waived."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from policy_check.evaluate.baseline import BASELINE_FILE, read_baseline
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.findings import Match
from policy_check.evaluate.outcome import Outcome
from policy_check.expr.library.paths import matches_glob
from policy_check.policy.model import PathOverride, Rule, Waiver
from policy_check.report.model import Finding


class Waivers:
    """`variant` is the path override whose parameters are in force; only the findings in its paths are kept."""

    def __init__(self, root: Environment, variant: PathOverride | None) -> None:
        self.policy = root.context.policy
        self.variant = variant
        self.today: str = root["host"]["today"]
        self.baseline = read_baseline(root.context.snapshot)

    def sort_into(self, outcome: Outcome, rule: Rule, matches: list[Match]) -> None:
        for match in matches:
            finding = self._in_its_path(rule, match.finding)
            if finding is None:
                continue
            if not rule.locked_at and (waiver := self._waiver(finding)):
                outcome.waived.append(finding._replace(waiver=waiver))
            else:
                outcome.matches.append(match._replace(finding=finding))

    def notices(self, codes_run: Sequence[str], waived: Sequence[Finding]) -> Iterator[str]:
        """Of waivers that have expired, or that matched nothing although their rule ran."""
        for waiver in self.policy.waivers:
            if self._has_expired(waiver):
                yield self._about(waiver, f"expired on {waiver.until}")
            elif waiver.code in codes_run and not any(_covers(waiver, finding) for finding in waived):
                yield self._about(waiver, "matches no finding, and can be removed")

    def _in_its_path(self, rule: Rule, finding: Finding) -> Finding | None:
        overrides = [o for o in self.policy.path_overrides if any(_matches(glob, finding.path) for glob in o.globs)]
        if next((override for override in reversed(overrides) if override.params), None) is not self.variant:
            return None
        severity = next((o.severities[rule.code] for o in reversed(overrides) if rule.code in o.severities), None)
        finding = finding._replace(severity=severity) if severity else finding
        return None if finding.severity == "off" else finding

    def _waiver(self, finding: Finding) -> dict[str, Any] | None:
        for waiver in self.policy.waivers:
            if _covers(waiver, finding) and not self._has_expired(waiver):
                return {"by": "waiver", "reason": waiver.reason, "until": waiver.until}
        if finding.fingerprint in self.baseline:
            return {"by": "baseline", "reason": f"listed in {BASELINE_FILE}", "until": None}
        return None

    def _has_expired(self, waiver: Waiver) -> bool:
        return waiver.until is not None and waiver.until < self.today

    def _about(self, waiver: Waiver, news: str) -> str:
        from policy_check.policy.places import place_of

        what = " ".join(filter(None, (waiver.code, waiver.subject, waiver.path)))
        return f"{place_of(self.policy, waiver.location).where}: the waiver of {what} {news}"


def _covers(waiver: Waiver, finding: Finding) -> bool:
    return (
        waiver.code == finding.code
        and waiver.subject in (None, finding.subject)
        and waiver.scope in (None, finding.scope)
        and (waiver.path is None or _matches(waiver.path, finding.path))
    )


def _matches(glob: str, path: str | None) -> bool:
    """Whether the glob matches the path, or a folder that the path is in."""
    glob = glob.replace("\\", "/").removeprefix("./").rstrip("/")
    return path is not None and (matches_glob(path, glob) or matches_glob(path, f"{glob}/**"))
