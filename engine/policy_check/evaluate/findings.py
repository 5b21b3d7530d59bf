"""From the raw findings of a check to those of a report."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from policy_check.base.errors import EvaluationError, LimitError
from policy_check.base.limits import MAX_FINDINGS_PER_RULE
from policy_check.evaluate.environment import Environment
from policy_check.expr.values import describe, plain, show
from policy_check.policy.model import Check, Rule
from policy_check.report.model import Finding

Raw = Mapping[str, Any]


class Occurrence(NamedTuple):
    check: Check
    item: Any
    details: Raw
    answers: Mapping[str, Any] | None = None
    """On a record, which is gone by now: the value of each definition of its repair, or the error that it raised."""


class Deferred:
    """Occurrences that were not kept, and are found again if they are asked for."""

    def __init__(self, find: Callable[[], Iterable[Occurrence]]) -> None:
        self._find = find

    def __iter__(self) -> Iterator[Occurrence]:
        return iter(self._find())


class Match(NamedTuple):
    """A finding, with what a repair or an explanation needs of how it came about."""

    finding: Finding
    environment: Environment
    occurrences: Iterable[Occurrence]


def fingerprint(policy: str, rule: str, scope: str | None, path: str | None, subject: str) -> str:
    """Baselines and ledgers store these, so this can never change."""
    parts = "\0".join((policy, rule, scope or "", path or "", subject))
    return hashlib.sha256(parts.encode(errors="surrogatepass")).hexdigest()[:16]


def matches_of(rule: Rule, environment: Environment, raws: Iterable[tuple[Check, Raw]]) -> list[Match]:
    """One match for each fingerprint, at its first occurrence."""
    matches: dict[tuple[str | None, str], tuple[Finding, list[Occurrence], dict[str, None]]] = {}
    raws = list(raws)
    if len(raws) > MAX_FINDINGS_PER_RULE:
        # Counted first, since that is several times quicker than making the findings.
        _refuse_too_many(len({raw.get("subject", "") for check, raw in raws if not check.exemption}))
    for check, raw in raws:
        key = position(raw["at"])[0], raw.get("subject", "")
        occurrence = Occurrence(check, raw["item"], raw["details"])
        if key not in matches or check.exemption:
            finding = finding_of(rule, check, environment, raw, applicable_repair(environment, occurrence))
            if check.exemption and environment.call(check.exemption, raw["item"], finding.to_json()):
                continue
            matches.setdefault(key, (finding, [], {}))
            _refuse_too_many(len(matches))
        matches[key][1].append(occurrence)
        matches[key][2].update(dict.fromkeys(items_of(raw)))
    return [
        Match(counted(finding._replace(items=tuple(items)), len(found)), environment, found)
        for finding, found, items in matches.values()
    ]


def _refuse_too_many(findings: int) -> None:
    if findings > MAX_FINDINGS_PER_RULE:
        raise LimitError(f"the rule has more than {MAX_FINDINGS_PER_RULE:,} findings")


def finding_of(rule: Rule, check: Check, environment: Environment, raw: Raw, repair_name: str | None) -> Finding:
    repair = environment.context.policy.repairs[repair_name] if repair_name else None
    policy, subject = environment.context.policy.name, raw.get("subject", "")
    path, line = position(raw["at"])
    return Finding(
        code=rule.code,
        rule=rule.name,
        severity=rule.severity if rule.set_at else check.severity or rule.severity,
        subject=subject,
        message=raw["message"].strip(),
        fix=raw.get("fix", "").strip() or None,
        repairable=repair is not None,
        path=path,
        line=line,
        fingerprint=fingerprint(policy, rule.name, environment.id, path, subject),
        details=plain(raw["details"]),
        policy=policy,
        scope=environment.id,
        items=items_of(raw),
        background=raw.get("background") is True,
        repair={"name": repair.name, "description": repair.description, "safe": repair.safe} if repair else None,
    )


def items_of(raw: Raw) -> tuple[str, ...]:
    items = raw.get("items", [])
    if type(items) is not list:
        raise EvaluationError(f"`items` must be a list, not {describe(items)}")
    return tuple(map(show, items))


def about(environment: Environment, occurrence: Occurrence, key: str) -> Any:
    """The value of one of a repair's definitions for an occurrence."""
    if occurrence.answers is None:
        return environment.call(key, occurrence.item)
    if isinstance(answer := occurrence.answers[key], EvaluationError):
        raise answer
    return answer


def applicable_repair(environment: Environment, occurrence: Occurrence) -> str | None:
    repairs = environment.context.policy.repairs
    enabled = (name for name in occurrence.check.repairs if not repairs[name].off_at)
    return next((name for name in enabled if about(environment, occurrence, f"repair {name} applies")), None)


def position(at: Any) -> tuple[str | None, int | None]:
    if not isinstance(at, Mapping):
        return (at if isinstance(at, str) else None), None
    path, line = at.get("path"), at.get("line")
    if not isinstance(path, str | None) or not (line is None or type(line) is int):
        raise EvaluationError("a finding's `path` must be a string, and its `line` an int")
    return path, line


def counted(finding: Finding, occurrences: int) -> Finding:
    return finding if occurrences == 1 else finding._replace(details={**finding.details, "occurrences": occurrences})
