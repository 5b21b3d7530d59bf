"""JSON Schema checks. Imported only when a policy asks for one, since jsonschema is slow to load."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.protocols import Validator
from referencing import Registry
from referencing.exceptions import Unresolvable

from policy_check.engine.errors import EvaluationError
from policy_check.engine.expr.library.matching import matches
from policy_check.engine.expr.values import Map, plain, to_json
from policy_check.engine.expr.work import OBJECT_STEPS, charge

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
def _validator(text: str) -> Validator:
    schema = json.loads(text)
    declared = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    draft = validators.validator_for(schema, Draft202012Validator) if declared else Draft202012Validator
    try:
        draft.check_schema(schema, format_checker=None)  # type: ignore[call-arg]
    except SchemaError as error:
        raise EvaluationError(f"bad schema at {error.json_path}: {error.message}") from None
    keywords = {name: _metered(check) for name, check in (draft.VALIDATORS | {"pattern": _pattern}).items()}
    # An empty registry retrieves nothing; the default one would fetch a remote `$ref`.
    validator: Validator = validators.extend(draft, keywords)(schema, registry=Registry())  # type: ignore[no-untyped-call]
    return validator


def _metered(check: Any) -> Any:
    def metered(*arguments: Any) -> Any:
        charge(_KEYWORD_STEPS)
        return check(*arguments)

    return metered


def _pattern(validator: Validator, regex: str, instance: Any, schema: Any) -> list[ValidationError]:
    """Replaces the stock keyword, which has no time limit."""
    if type(instance) is not str or matches(instance, regex):
        return []
    return [ValidationError(f"{instance!r} does not match {regex!r}")]
