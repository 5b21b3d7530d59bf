"""A policy's parameters and patterns as it declares them, before any override."""

from __future__ import annotations

from policy_check.policy.model import Parameter, ValueType
from policy_check.policy.outline import Outline
from policy_check.policy.parameters import check_pattern
from policy_check.policy.patterns import PATTERN, written_patterns
from policy_check.policy.places import Place, blaming
from policy_check.policy.values import checked, type_of


def declared_parameters(outline: Outline) -> dict[str, Parameter]:
    params = {name: _parameter(name, place) for name, place in outline["params"].items()}
    for name, place in outline["patterns"].items():
        params[name] = Parameter(name, ValueType(PATTERN), "", place.value, place.value, place.location)
    patterns = written_patterns(params)
    for name, place in outline["patterns"].items():
        with blaming(place):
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
