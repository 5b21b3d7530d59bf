"""What the rules find during a pass, in bounded memory, and the findings that come of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from policy_check.base import limits
from policy_check.base.errors import EvaluationError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.findings import Occurrence, Raw, counted, finding_of, position
from policy_check.evaluate.streams.state import Slots, detached
from policy_check.expr.values import plain
from policy_check.policy.model import Check, Rule
from policy_check.policy.stream_model import LINE, TORN, Stream, on_a_record
from policy_check.report.model import SEVERITIES, Finding


class Sighting:
    """One subject of one rule: the finding as it was at the first record, and how often it has come up."""

    def __init__(self, check: Check, finding: Finding, line: int, torn: bool) -> None:
        self.check, self.finding, self.line, self.torn = check, finding, line, torn
        self.count = 0
        self.unlisted = 0
        self.occurrences: list[Occurrence] = []


class Tally:
    """With `for_repairs`, it also keeps each occurrence and its repair, which takes memory for every one."""

    def __init__(self, environment: Environment, stream: Stream, slots: Slots, path: str, for_repairs: bool) -> None:
        self._environment, self._stream, self._slots, self._path = environment, stream, slots, path
        self._module = environment.context.module
        self._for_repairs = for_repairs
        self._by_code: dict[str, dict[tuple[str | None, str], Sighting]] = {}

    def add(self, rule: Rule, check: Check, raw: Raw) -> None:
        """Notes a raw finding on the current record."""
        at = self._place_of(raw)
        sightings = self._by_code.setdefault(rule.code, {})
        key = position(at)[0], raw.get("subject", "")
        if key in sightings or len(sightings) < limits.MAX_SUBJECTS_PER_STREAM:
            sighting = sightings[key] = sightings.get(key) or self._first_sighting(rule, check, raw)
            sighting.count += 1
        else:
            sighting = next(reversed(sightings.values()))
            sighting.unlisted += 1
        if self._for_repairs:
            answers = self._repair_answers(check, raw["item"])
            sighting.occurrences.append(Occurrence(check, None, detached(self._details(raw)), answers))

    def is_exempt(self, rule: Rule, check: Check, raw: Raw) -> bool:
        """Whether an `unless` that a later layer added holds of a raw finding on the current record."""
        finding = self._first_sighting(rule, check, raw).finding.to_json()
        return bool(
            self._module.call(on_a_record(self._stream.name, str(check.exemption)), self._slots, raw["item"], finding)
        )

    def findings(self, rule: Rule, environment: Environment) -> Iterator[Finding]:
        """Settled by the final state, which the environment gives."""
        for sighting in self._by_code.get(rule.code, {}).values():
            finding = counted(sighting.finding, sighting.count)
            if sighting.unlisted:
                finding = finding._replace(details={**finding.details, "unlisted": sighting.unlisted})
            if settled := self._settled(finding, sighting, environment):
                yield settled

    def occurrences(self, finding: Finding) -> list[Occurrence]:
        sighting = self._by_code.get(finding.code, {}).get((finding.path, finding.subject))
        return sighting.occurrences if sighting else []

    def _first_sighting(self, rule: Rule, check: Check, raw: Raw) -> Sighting:
        placed = {**raw, "at": self._place_of(raw), "details": self._details(raw)}
        finding = finding_of(rule, check, self._environment, placed, self._applicable_repair(check, raw["item"]))
        return Sighting(check, finding, self._slots[LINE], self._slots[TORN])

    def _place_of(self, raw: Raw) -> Any:
        return raw["at"] or {"path": self._path, "line": self._slots[LINE]}

    def _details(self, raw: Raw) -> dict[str, Any]:
        return {**{name: self._detail(key) for name, key in self._stream.details.items()}, **raw["details"]}

    def _detail(self, key: str) -> Any:
        try:
            return plain(self._module.call(key, self._slots))
        except EvaluationError:
            return None

    def _applicable_repair(self, check: Check, item: Any) -> str | None:
        enabled = (name for name in check.repairs if not self._environment.context.policy.repairs[name].off_at)
        return next((name for name in enabled if self._ask(f"repair {name} applies", item)), None)

    def _repair_answers(self, check: Check, item: Any) -> Mapping[str, Any]:
        answers: dict[str, Any] = {f"repair {name} applies": False for name in check.repairs}
        if repair := self._applicable_repair(check, item):
            for key in self._stream.repair_keys[repair]:
                try:
                    answers[key] = detached(self._ask(key, item))
                except EvaluationError as error:
                    answers[key] = error
        return answers

    def _ask(self, key: str, item: Any) -> Any:
        return self._module.call(on_a_record(self._stream.name, key), self._slots, item)

    def _settled(self, finding: Finding, sighting: Sighting, environment: Environment) -> Finding | None:
        settler = self._stream.settlers.get(sighting.check.key)
        shown = {"subject": finding.subject, "message": finding.message, "details": finding.details}
        verdict = settler and environment.call(settler, {"line": sighting.line, "torn": sighting.torn, **shown})
        if not verdict:
            return finding
        if verdict["severity"] == "off":
            return None
        severity = max(finding.severity, verdict["severity"], key=(*SEVERITIES, "off").index)
        return finding._replace(severity=severity, message=verdict.get("message", finding.message).strip())
