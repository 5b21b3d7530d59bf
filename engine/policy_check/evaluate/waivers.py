"""What a repository's overrides make of a finding: its severity in that path, and whether it is waived."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar
from unicodedata import normalize

from policy_check.evaluate.baseline import BASELINE_FILE, accepts, read_baseline
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.findings import Match
from policy_check.evaluate.job import Job
from policy_check.evaluate.outcome import Outcome
from policy_check.expr.library.paths import matches_glob
from policy_check.policy.model import PathOverride, Rule, Waiver
from policy_check.report.model import Finding, Report
from policy_check.report.printable import counted

Name = TypeVar("Name", str, str | None)


class Waivers:
    """`variant` is the path override whose parameters are in force; only the findings in its paths are kept."""

    def __init__(self, root: Environment, variant: PathOverride | None) -> None:
        self.policy = root.context.policy
        self.variant = variant
        self.today: str = root["host"]["today"]
        self.baseline = {} if root.context.job.base else read_baseline(root.context.snapshot)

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
            if waiver.has_expired(self.today):
                yield self._about(waiver, f"expired on {waiver.until}")
            elif self._ends_too_late(waiver):
                yield self._about(waiver, f"does not hold: it must end within {counted(waiver.max_days or 0, 'day')}")
            elif waiver.code in codes_run and not any(_covers(waiver, finding) for finding in waived):
                yield self._about(waiver, "matches no finding, and can be removed")

    def baseline_notices(self, codes_run: Sequence[str], outcome: Outcome) -> Iterator[str]:
        """Mentions the entries that no finding needs: they would hide the fault if it came back."""
        found = (
            {finding.fingerprint: finding for finding in (*outcome.findings, *outcome.waived)} if self.baseline else {}
        )
        stale = [
            entry["code"]
            for key, entry in self.baseline.items()
            if entry.get("policy") == self.policy.name
            and entry.get("code") in codes_run
            and (key not in found or not set(found[key].items).issuperset(entry.get("items", ())))
        ]
        if stale:
            yield (
                f"{BASELINE_FILE} has {counted(len(stale), 'stale finding')} ({', '.join(sorted(set(stale)))}),"
                " fixed since; run `policy-check baseline`, or the same fault would pass again"
            )

    def _in_its_path(self, rule: Rule, finding: Finding) -> Finding | None:
        overrides = [o for o in self.policy.path_overrides if any(_matches(glob, finding.path) for glob in o.globs)]
        if next((override for override in reversed(overrides) if override.params), None) is not self.variant:
            return None
        severity = next((o.severities[rule.code] for o in reversed(overrides) if rule.code in o.severities), None)
        finding = finding._replace(severity=severity) if severity else finding
        return None if finding.severity == "off" else finding

    def _waiver(self, finding: Finding) -> dict[str, Any] | None:
        for waiver in self.policy.waivers:
            if _covers(waiver, finding) and not waiver.has_expired(self.today) and not self._ends_too_late(waiver):
                return {"by": "waiver", "reason": waiver.reason, "until": waiver.until}
        if finding.fingerprint in self.baseline and accepts(self.baseline[finding.fingerprint], finding):
            return {"by": "baseline", "reason": f"listed in {BASELINE_FILE}", "until": None}
        return None

    def _ends_too_late(self, waiver: Waiver) -> bool:
        if waiver.until is None or waiver.max_days is None:
            return False
        from datetime import date

        return (date.fromisoformat(waiver.until) - date.fromisoformat(self.today)).days > waiver.max_days

    def _about(self, waiver: Waiver, news: str) -> str:
        from policy_check.policy.places import place_of

        what = " ".join(filter(None, (waiver.code, waiver.subject, waiver.path)))
        return f"{place_of(self.policy, waiver.location).where}: the waiver of {what} {news}"


def waived_by_base(report: Report, jobs: Sequence[Job], fingerprints: Collection[str]) -> Report:
    """The report with these findings waived, because the commit that the jobs are compared with has them too."""
    waiver = {"by": "base", "reason": f"already in the base, {str(jobs[0].base)[:10]}", "until": None}
    counting = [finding for finding in report.findings if finding.fingerprint not in fingerprints]
    waived = [finding._replace(waiver=waiver) for finding in report.findings if finding.fingerprint in fingerprints]
    statuses = {(job.policy.name, rule.code): rule.status for job in jobs for rule in job.policy.rules}
    status = next(filter(None, (statuses.get((finding.policy, finding.code)) for finding in counting)), None)
    return report._replace(findings=counting, waived=[*report.waived, *waived], special_status=status)


def _covers(waiver: Waiver, finding: Finding) -> bool:
    return (
        waiver.code == finding.code
        and _composed(waiver.subject) in (None, _composed(finding.subject))
        and _composed(waiver.scope) in (None, _composed(finding.scope))
        and (waiver.path is None or _matches(waiver.path, finding.path))
    )


def _matches(glob: str, path: str | None) -> bool:
    """Whether the glob matches the path, or a folder that the path is in."""
    glob = glob.replace("\\", "/").removeprefix("./").rstrip("/")
    return path is not None and any(matches_glob(_composed(path), _composed(each)) for each in (glob, f"{glob}/**"))


def _composed(text: Name) -> Name:
    """An accent may be one character or two, as macOS writes it in names, and both look the same."""
    return text and normalize("NFC", text)
