"""From the raw findings of a check to those of a report."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from policy_check.engine.errors import EvaluationError, LimitError
from policy_check.engine.evaluate.environment import Environment
from policy_check.engine.expr.values import plain
from policy_check.engine.limits import MAX_FINDINGS_PER_RULE
from policy_check.engine.policy.model import Check, Rule
from policy_check.engine.report.model import Finding

Raw = Mapping[str, Any]


class Occurrence(NamedTuple):
    check: Check
    item: Any


class Match(NamedTuple):
    """A finding, with what a repair or an explanation needs of how it came about."""

    finding: Finding
    environment: Environment
    occurrences: list[Occurrence]


def fingerprint(policy: str, rule: str, scope: str | None, path: str | None, subject: str) -> str:
    """Baselines and ledgers store these, so this can never change."""
    parts = "\0".join((policy, rule, scope or "", path or "", subject))
    return hashlib.sha256(parts.encode(errors="surrogatepass")).hexdigest()[:16]


def matches_of(rule: Rule, environment: Environment, raws: Iterable[tuple[Check, Raw]]) -> list[Match]:
    """One match for each fingerprint, at its first occurrence."""
    matches: dict[str, Match] = {}
    for check, raw in raws:
        path, line = _position(raw["at"])
        key = fingerprint(environment.context.policy.name, rule.name, environment.id, path, raw.get("subject", ""))
        occurrence = Occurrence(check, raw["item"])
        if key not in matches:
            if len(matches) == MAX_FINDINGS_PER_RULE:
                raise LimitError(f"the rule has more than {MAX_FINDINGS_PER_RULE:,} findings")
            finding = Finding(
                code=rule.code,
                rule=rule.name,
                severity=rule.severity if rule.set_at else check.severity or rule.severity,
                subject=raw.get("subject", ""),
                message=raw["message"].strip(),
                fix=raw.get("fix", "").strip() or None,
                repairable=applicable_repair(environment, occurrence) is not None,
                path=path,
                line=line,
                fingerprint=key,
                details=plain(raw["details"]),
                policy=environment.context.policy.name,
                scope=environment.id,
            )
            matches[key] = Match(finding, environment, [])
        matches[key].occurrences.append(occurrence)
    return [_with_count(match) for match in matches.values()]


def about(environment: Environment, occurrence: Occurrence, key: str) -> Any:
    """The value of one of a repair's definitions for an occurrence."""
    return environment.call(key, occurrence.item)


def applicable_repair(environment: Environment, occurrence: Occurrence) -> str | None:
    repairs = environment.context.policy.repairs
    enabled = (name for name in occurrence.check.repairs if not repairs[name].off_at)
    return next((name for name in enabled if about(environment, occurrence, f"repair {name} applies")), None)


def _position(at: Any) -> tuple[str | None, int | None]:
    if not isinstance(at, Mapping):
        return (at if isinstance(at, str) else None), None
    path, line = at.get("path"), at.get("line")
    if not isinstance(path, str | None) or not (line is None or type(line) is int):
        raise EvaluationError("a finding's `path` must be a string, and its `line` an int")
    return path, line


def _with_count(match: Match) -> Match:
    if len(match.occurrences) == 1:
        return match
    details = {**match.finding.details, "occurrences": len(match.occurrences)}
    return match._replace(finding=replace(match.finding, details=details))
