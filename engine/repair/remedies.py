"""From a finding to the evaluated steps that mend it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from policy_check.engine.evaluate.findings import Match, Occurrence, about, applicable_repair
from policy_check.engine.expr.runtime import budget
from policy_check.engine.expr.values import plain
from policy_check.engine.repair.step import Step


class Remedy(NamedTuple):
    steps: list[Step]
    detail: str | None


def repairs_of(match: Match, chosen: Collection[str]) -> list[str]:
    """Those of the chosen repairs that apply to some occurrence of the finding."""
    if not match.finding.repairable:
        return []
    names = dict.fromkeys(_repair_for(match, occurrence) for occurrence in match.occurrences)
    return [name for name in names if name is not None and name in chosen]


def remedies_of(match: Match, repair: str) -> Iterator[Remedy]:
    """One for each occurrence that this repair applies to. Each is evaluated only when it is asked for."""
    is_granted = match.environment.context.policy.repairs[repair].granted
    for occurrence in match.occurrences if match.finding.repairable else ():
        if _repair_for(match, occurrence) == repair:
            with budget():
                remedy = plain(about(match.environment, occurrence, f"repair {repair} remedy"))
            steps = [
                Step(step["name"], step["path"], step["arguments"], step["outside"] and is_granted)
                for repeated in remedy["steps"]
                for step in repeated
            ]
            yield Remedy(steps, (remedy["detail"] or "").strip() or None)


def _repair_for(match: Match, occurrence: Occurrence) -> str | None:
    with budget():
        return applicable_repair(match.environment, occurrence)
