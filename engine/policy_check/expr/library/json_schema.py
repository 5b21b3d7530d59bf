"""JSON Schema checks. Imported only when a policy asks for one, since jsonschema is slow to load.

The package's keywords have no limits, so each is charged for, and those that run a regex are replaced.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from policy_check.base.errors import EvaluationError
from policy_check.expr.budget import OBJECT_STEPS, charge
from policy_check.expr.library.matching import matches
from policy_check.expr.values import Map, plain, to_json

_KEYWORD_STEPS = 10 * OBJECT_STEPS


def violations(value: Any, schema: Any) -> list[Map]:
    try:
        return [
            {"path": list(error.absolute_path), "keyword": error.validator, "message": error.message}
            for error in _validator(to_json(schema)).iter_errors(plain(value))
        ]
    except Unresolvable as error:
        raise EvaluationError(f"the schema refers to `{error.ref}`, which is not part of it") from None


@lru_cache(maxsize=64)
def _validator(text: str) -> Any:
    draft = _checked_draft(json.loads(text))
    if '"patternProperties": {' in text and '"unevaluatedProperties": ' in text:
        raise EvaluationError("a schema cannot use both `patternProperties` and `unevaluatedProperties`")
    replaced = {"pattern": _pattern, "patternProperties": _pattern_properties, "additionalProperties": _additional}
    keywords = {name: _metered(check) for name, check in (draft.VALIDATORS | replaced).items()}
    limited = validators.extend(draft, keywords)  # type: ignore[no-untyped-call]
    # An empty registry retrieves nothing; the default one would fetch a remote `$ref`.
    return limited(json.loads(text, object_hook=_without_draft), registry=Registry())


def _checked_draft(schema: Any) -> Any:
    declared = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    draft: Any = validators.validator_for(schema, Draft202012Validator) if declared else Draft202012Validator
    try:
        draft.check_schema(schema, format_checker=None)
    except SchemaError as error:
        raise EvaluationError(f"bad schema at {error.json_path}: {error.message}") from None
    return draft


def _without_draft(schema: dict[str, Any]) -> dict[str, Any]:
    """Drops `$schema`, which would make jsonschema use its own keywords in place of our limited ones."""
    return {key: value for key, value in schema.items() if key != "$schema" or not isinstance(value, str)}


def _metered(check: Any) -> Any:
    def metered(*arguments: Any) -> Any:
        charge(_KEYWORD_STEPS)
        return check(*arguments)

    return metered


def _pattern(validator: Any, regex: str, instance: Any, schema: Map) -> Iterator[ValidationError]:
    if type(instance) is str and not matches(instance, regex):
        yield ValidationError(f"{instance!r} does not match {regex!r}")


def _pattern_properties(validator: Any, by_regex: Map, instance: Any, schema: Map) -> Iterator[ValidationError]:
    for key in instance if type(instance) is dict else ():
        for regex, part in by_regex.items():
            if matches(key, regex):
                yield from validator.descend(instance[key], part, path=key)


def _additional(validator: Any, allowed: Any, instance: Any, schema: Map) -> Iterator[ValidationError]:
    if type(instance) is dict:
        regexes = schema.get("patternProperties", ())
        rest = {key: value for key, value in instance.items() if not any(matches(key, regex) for regex in regexes)}
        stock: Any = Draft202012Validator.VALIDATORS["additionalProperties"]
        yield from stock(validator, allowed, rest, {"properties": schema.get("properties", {})})
