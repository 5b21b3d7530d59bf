"""From a finding to the evaluated steps that mend it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.findings import Match, Occurrence, about, applicable_repair
from policy_check.expr.values import plain
from policy_check.repair.edit.numbers import with_numbers_from
from policy_check.repair.edit.step import Step
from policy_check.snapshot.json_document import Json


class Remedy(NamedTuple):
    steps: list[Step]
    detail: str | None


def repairs_of(match: Match, chosen: Collection[str]) -> list[str]:
    """Those of the chosen repairs that apply to some occurrence of the finding."""
    if not match.finding.repairable:
        return []
    rule = next(rule for rule in match.environment.context.policy.rules if rule.code == match.finding.code)
    names = list(dict.fromkeys(name for check in rule.checks for name in check.repairs))
    # Visiting the occurrences may cost a pass over a log, so it is done only to choose.
    if len(names) > 1 and any(name in chosen for name in names):
        names = _repairs_used(match) or names
    return [name for name in names if name in chosen]


def _repairs_used(match: Match) -> list[str]:
    """The repairs that the occurrences choose. One that cannot be evaluated fails later, when its repair is tried."""
    used: dict[str | None, None] = {}
    with suppress(PolicyCheckError):
        for occurrence in match.occurrences:
            used[_repair_for(match, occurrence)] = None
    return [name for name in used if name is not None]


def remedies_of(match: Match, repair: str) -> Iterator[Remedy]:
    """A remedy for each occurrence that this repair applies to, evaluated only when it is asked for."""
    for occurrence in _occurrences_for(match, repair):
        with match.environment.fresh_budget():
            evaluated = _exact(match.environment, about(match.environment, occurrence, f"repair {repair} remedy"))
        yield _remedy(match.environment, repair, evaluated)


def joint_remedies(matches: Collection[Match], repair: str, among: Collection[Match]) -> Iterator[Remedy]:
    """The remedies of a `together` repair, one for each scope item. `among` is every finding of the unit."""
    for environment in {id(match.environment): match.environment for match in matches}.values():
        own = (match for match in matches if match.environment is environment)
        items = [occurrence.item for match in own for occurrence in _occurrences_for(match, repair)]
        findings = [match.finding.to_json() for match in among if match.environment is environment]
        with environment.fresh_budget():
            evaluated = _exact(environment, environment.call(f"repair {repair} remedy", items, findings))
        yield _remedy(environment, repair, evaluated)


def _exact(environment: Environment, evaluated: Any) -> Any:
    """Plain data, in which a number from a JSON file that the repair can have read is spelled as it is there."""
    own = (item for value in environment.values() for item in (value if type(value) is list else [value]))
    values = [*own, *(environment.parent or {}).values()]
    return plain(with_numbers_from((value for value in values if isinstance(value, Json)), evaluated))


def _remedy(environment: Environment, repair: str, evaluated: Any) -> Remedy:
    is_granted = environment.context.policy.repairs[repair].granted
    steps = [
        Step(step["name"], step["path"], step["arguments"], step["outside"] and is_granted)
        for repeated in evaluated["steps"]
        for step in repeated
    ]
    originals = {step.arguments["to"]: step.path for step in steps if step.name == "copy"}
    has_read = environment.context.snapshot.has_read
    steps = [step._replace(in_log=has_read("records", originals.get(step.path, step.path))) for step in steps]
    return Remedy(steps, (evaluated["detail"] or "").strip() or None)


def _occurrences_for(match: Match, repair: str) -> Iterator[Occurrence]:
    occurrences = match.occurrences if match.finding.repairable else ()
    return (occurrence for occurrence in occurrences if _repair_for(match, occurrence) == repair)


def _repair_for(match: Match, occurrence: Occurrence) -> str | None:
    with match.environment.fresh_budget():
        return applicable_repair(match.environment, occurrence)
