"""The types of parameters and options: checking a value, and reading one from the command line."""

from __future__ import annotations

import json
import math
import re
from typing import Any

from policy_check.base.errors import UsageError, did_you_mean
from policy_check.policy.model import ValueType

# bool is a subclass of int, so types are compared exactly.
PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "pattern": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "list": (list,),
    "map": (dict,),
}
TYPE_WORDS = {
    "string": "text",
    "pattern": "a regular expression",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "list": "a list",
    "array": "a list",
    "map": "a mapping",
    "object": "a mapping",
}


def type_of(value: Any) -> str | None:
    return next((name for name, types in PYTHON_TYPES.items() if type(value) in types), None)


def describe(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    return "empty" if value is None else json.dumps(value, ensure_ascii=False, default=repr)


def checked(name: str, value: Any, wanted: ValueType) -> Any:
    """The value, if it has the type. A `number` is always a double, as CEL does not mix the two in arithmetic."""
    if type(value) not in PYTHON_TYPES[wanted.type] or (type(value) is float and not math.isfinite(value)):
        hint = "put it in quotes" if wanted.type == "string" and isinstance(value, int | float) else ""
        raise UsageError(f"{name} must be {TYPE_WORDS[wanted.type]}, not {describe(value)}", hint)
    if wanted.items:
        inner = wanted._replace(type=wanted.items, items=None)
        if isinstance(value, dict):
            return {key: checked(f"each value of {name}", item, inner) for key, item in value.items()}
        return [checked(f"each item of {name}", item, inner) for item in value]
    if isinstance(value, int | float):
        _check_range(name, value, wanted)
    if wanted.choices is not None and value not in wanted.choices:
        choices = [str(choice) for choice in wanted.choices]
        problem = f"{name} must be {' or '.join(choices)}, not {describe(value)}"
        raise UsageError(problem, did_you_mean(str(value), choices))
    return float(value) if wanted.type == "number" else value


def _check_range(name: str, value: float, wanted: ValueType) -> None:
    if wanted.min is not None and value < wanted.min:
        raise UsageError(f"{name} must be at least {wanted.min}, not {value}")
    if wanted.max is not None and value > wanted.max:
        raise UsageError(f"{name} must be at most {wanted.max}, not {value}")
    if abs(value) >= 2**63:
        raise UsageError(f"{name} is too large")


def from_text(text: str, wanted: ValueType) -> Any:
    """A value as typed on a command line. What does not read as its type is left as text, for `checked` to refuse."""
    match wanted.type:
        case "integer" | "number" if re.fullmatch(r"[-+]?[0-9]{1,30}", text):
            return int(text)
        case "number" if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text):
            return float(text)
        case "boolean":
            return {"true": True, "false": False}.get(text.lower(), text)
        case "list" | "map" if text.lstrip().startswith(("[", "{")):
            return _from_yaml(text)
        case "list":
            item_type = ValueType(wanted.items or "string")
            return [from_text(item.strip(), item_type) for item in text.split(",") if item.strip()]
    return text


def _from_yaml(text: str) -> Any:
    from policy_check.snapshot.yaml_reader import YamlError, read_yaml

    try:
        return read_yaml(text).value
    except YamlError as error:
        raise UsageError(f"cannot read `{text}` as YAML: {error.problem}") from error
