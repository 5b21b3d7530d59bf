"""Compiling rules. Each check becomes a definition that gives a list of raw findings."""

from __future__ import annotations

from policy_check.base.errors import did_you_mean
from policy_check.expr import nodes
from policy_check.expr.analysis import free_names
from policy_check.expr.conditions import any_of
from policy_check.policy.definitions import Definitions
from policy_check.policy.lowering import NULL, Clause, Lowering, bind, map_of
from policy_check.policy.model import DEFAULT_MODE, Check, Rule
from policy_check.policy.outline import Outline
from policy_check.policy.places import Place
from policy_check.policy.streams.stream_set import StreamSet


def define_rules(definitions: Definitions, outline: Outline, streams: StreamSet) -> list[Rule]:
    """Defines the rules. Their checks' scopes are filled in once the policy is linked."""
    rules: list[Rule] = []
    seen: dict[str, Place] = {}
    for place in outline.rules:
        for word in (place.child("code"), place.child("name")):
            earlier = seen.setdefault(word.value.lower(), place)
            if earlier is not place:
                raise word.error(f"`{word.value}` is taken by the rule at {earlier.where}")
        rules.append(_rule(definitions, outline, streams, place, [rule.code for rule in rules]))
    return rules


def clauses_of(rule: Place) -> list[Clause]:
    return [Clause([rule, check]) for check in rule.each("checks")] or [Clause([rule])]


def raw_finding(lower: Lowering, clause: Clause, amendments: list[Place]) -> dict[str, nodes.Node]:
    """What a check says about one item."""
    if clause.find("message") is None:
        raise clause.places[-1].key_error("`message` is missing")
    item = nodes.Name(clause.item_name) if clause.items else NULL
    amended = Clause([*clause.places, *amendments])
    texts = {key: lower.template(place) for key in ("subject", "message", "fix") if (place := amended.find(key))}
    values = {key: lower.value(place) for key in ("at", "items", "background") if (place := clause.find(key))}
    details = map_of({key: lower.value(place) for key, place in clause.entries("details")})
    return {**texts, "at": item, **values, "details": details, "item": item}


def _rule(
    definitions: Definitions, outline: Outline, streams: StreamSet, place: Place, earlier_codes: list[str]
) -> Rule:
    for required in place.each("requires"):
        if required.value not in earlier_codes:
            hint = did_you_mean(required.value, earlier_codes)
            raise required.error(f"no earlier rule has the code `{required.value}`", hint)
    for mode in place.each("modes"):
        if mode.value != DEFAULT_MODE:
            outline.require("modes", mode, "mode")
    code = place.get("code")
    return Rule(
        code=code,
        name=place.get("name"),
        severity=place.get("severity"),
        description=place.get("description", "").strip(),
        checks=tuple(
            _check(definitions, outline, streams, f"rule {code} {number}", clause)
            for number, clause in enumerate(clauses_of(place))
        ),
        modes=place.words("modes") or (DEFAULT_MODE,),
        requires=place.words("requires"),
        final=place.get("final") is True,
        status=place.get("status"),
        location=place.location,
        waits=place.get("waits", False),
    )


def _check(definitions: Definitions, outline: Outline, streams: StreamSet, key: str, clause: Clause) -> Check:
    rule, own = clause.places[0], clause.places[-1]
    raw = raw_finding(definitions.lower, clause, outline.amendments_of(rule))
    on_records = streams.add_check(key, clause, raw)
    if not on_records:
        definitions.add(key, own, definitions.lower.listed(clause, map_of(raw)))
    repairs = (own if own.has("repair") else rule).each("repair")
    return Check(
        key=key,
        on_records=on_records,
        scope=None,
        severity=None if own is rule else own.get("severity"),
        repairs=tuple(outline.require("repairs", name, "repair") for name in repairs),
        exemption=_define_exemption(definitions, outline, f"{key} exemption", clause),
    )


def _define_exemption(definitions: Definitions, outline: Outline, key: str, clause: Clause) -> str | None:
    """A condition that reads a name of only some of the rule's checks applies only to those."""
    rule, lower = clause.places[0], definitions.lower
    places = [place for amendment in outline.amendments_of(rule) for place in amendment.each("unless")]
    if not places:
        return None
    elsewhere = set[str]().union(*map(_local_names, clauses_of(rule))) - _local_names(clause)
    conditions = [node for node in map(lower.expression, places) if free_names(node).isdisjoint(elsewhere)]
    # Bound last, since the rule may have an item or a step of that name.
    steps = [*lower.steps(clause), ("finding", nodes.Name("the finding"))]
    return definitions.add(key, places[0], bind(steps, any_of(conditions)), [clause.item_name, "the finding"])


def _local_names(clause: Clause) -> set[str]:
    return {name for name, _ in clause.entries("let")} | ({clause.item_name} if clause.items else set())
