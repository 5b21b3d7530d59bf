"""A policy's settings: the defaults that it declares, and each later layer's changes to them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from policy_check.base.errors import did_you_mean
from policy_check.policy.model import Parameter, PathOverride, Repair, Rule, ValueType, Waiver
from policy_check.policy.outline import Outline
from policy_check.policy.parameters import changed, check_pattern
from policy_check.policy.patterns import PATTERN, with_inner_patterns, with_references, written_patterns
from policy_check.policy.places import Place, blaming
from policy_check.policy.texts import display
from policy_check.policy.values import checked, type_of


@dataclass
class Settings:
    """What overrides can change, as it stands after the layers applied so far. Rules go by their code."""

    params: dict[str, Parameter]
    rules: dict[str, Rule]
    repairs: dict[str, Repair]
    path_overrides: list[PathOverride] = field(default_factory=list)
    waivers: list[Waiver] = field(default_factory=list)
    expiry_locks: list[Place] = field(default_factory=list)
    """Each `waivers_expire` so far. A later layer can add one, but not lift one."""

    def apply(self, changes: Place, off_limits: Collection[str]) -> None:
        """Applies one layer's changes. `off_limits` are the parameters that it is not trusted to set."""
        self.params |= self._changed_params(changes, off_limits)
        for word, change in changes.entries("rules"):
            rule = self._unlocked_rule(word, change)
            if severity := change.find("severity") if isinstance(change.value, dict) else change:
                self.rules[rule.code] = rule._replace(severity=severity.value, set_at=severity.location)
        for name, switch in changes.entries("repairs"):
            if name not in self.repairs:
                raise switch.key_error(f"there is no repair `{name}`", did_you_mean(name, self.repairs))
            self.repairs[name] = self.repairs[name]._replace(off_at=switch.location if switch.value == "off" else None)
        self.path_overrides += [self._path_override(place, off_limits) for place in changes.each("paths")]
        self.waivers += [self._waiver(place) for place in changes.each("waivers")]
        if lock := changes.find("lock"):
            self._lock(lock)

    def _changed_params(self, changes: Place, off_limits: Collection[str]) -> dict[str, Parameter]:
        result: dict[str, Parameter] = {}
        for name, place in changes.entries("params"):
            self._require_parameter(name, place)
            if name in off_limits:
                problem = f"`{name}` steers what happens outside the project, so this file cannot set it"
                raise place.key_error(problem, f"pass --set {name}=VALUE instead")
            with blaming(place):
                result[name] = changed(self.params | result, name, place.value, place.location)
        return result

    def _path_override(self, place: Place, off_limits: Collection[str]) -> PathOverride:
        return PathOverride(
            globs=place.words("match"),
            params={name: parameter.value for name, parameter in self._changed_params(place, off_limits).items()},
            severities={self._unlocked_rule(word, value).code: value.value for word, value in place.entries("rules")},
            location=place.location,
        )

    def _waiver(self, place: Place) -> Waiver:
        rule = self._unlocked_rule(place.get("rule"), place.child("rule"))
        subject = place.find("subject")
        if subject and isinstance(subject.value, float):
            raise subject.error("YAML reads this as a number, which may lose digits", "put it in quotes")
        until = place.find("until")
        if self.expiry_locks and not until:
            problem = f"this waiver has no `until`, and {self.expiry_locks[0].where} requires that waivers expire"
            raise place.child("rule").key_error(problem, "add its last day, as `until: YYYY-MM-DD`")
        return Waiver(
            code=rule.code,
            subject=str(subject.value) if subject else None,
            path=place.get("path"),
            scope=place.get("scope"),
            reason=place.get("reason"),
            until=_day(until) if until else None,
            max_days=min((lock.value for lock in self.expiry_locks if lock.value is not True), default=None),
            location=place.location,
        )

    def _lock(self, lock: Place) -> None:
        if lock.get("waivers_expire"):
            self.expiry_locks.append(lock.child("waivers_expire"))
        for place in lock.each("params"):
            self._require_parameter(place.value, place)
            for name in with_inner_patterns({place.value}, self.params):
                self.params[name] = self.params[name]._replace(locked_at=place.location)
        for place in lock.each("rules"):
            rule = self._rule(place.value, place)
            self.rules[rule.code] = rule._replace(locked_at=place.location)

    def _require_parameter(self, name: str, place: Place) -> None:
        if name not in self.params:
            raise place.error_at_word(name, f"there is no parameter `{name}`", did_you_mean(name, self.params))

    def _rule(self, word: str, place: Place) -> Rule:
        by_word = {known: rule for rule in self.rules.values() for known in (rule.code, rule.name)}
        if word not in by_word:
            raise place.error_at_word(word, f"there is no rule `{word}`", did_you_mean(word, by_word))
        return by_word[word]

    def _unlocked_rule(self, word: str, place: Place) -> Rule:
        rule = self._rule(word, place)
        if rule.locked_at:
            raise place.error_at_word(word, f"rule {rule.code} is locked by {display(rule.locked_at.path)}")
        return rule


def _day(place: Place) -> str:
    try:
        return date.fromisoformat(place.value).isoformat()
    except ValueError as error:
        raise place.error(f"`{place.value}` is not a date", "write it as YYYY-MM-DD") from error


def declared_parameters(outline: Outline) -> dict[str, Parameter]:
    params = {name: _parameter(name, place) for name, place in outline["params"].items()}
    for name, place in outline["patterns"].items():
        regex = with_references(place.get("regex", place.value), partial(place.file.alias, "patterns"))
        params[name] = Parameter(
            name, ValueType(PATTERN), place.get("description", "").strip(), regex, regex, place.location
        )
    patterns = written_patterns(params)
    for name, place in outline["patterns"].items():
        with blaming(place.find("regex") or place):
            check_pattern(name, patterns)
    return params


def _parameter(name: str, place: Place) -> Parameter:
    default = place.child("default")
    choices = place.words("choices") or None
    kind = place.get("type") or type_of(default.value) or "string"
    if place.has("items") and kind not in ("list", "map"):
        raise place.child("items").key_error("only a list or a map has `items`")
    wanted = ValueType(kind, place.get("items"), place.get("min"), place.get("max"), choices)
    with blaming(default):
        value = checked("the default", default.value, wanted)
    return Parameter(name, wanted, place.get("description").strip(), value, value, default.location)
