"""Checking a file against its JSON Schema, and saying what is wrong in the author's terms."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft7Validator, ValidationError
from referencing import Registry
from referencing.jsonschema import DRAFT7

from policy_check.base.errors import did_you_mean
from policy_check.base.folders import data_folder
from policy_check.policy.places import EXPRESSION_HINT, Place, PolicyError
from policy_check.policy.values import TYPE_WORDS, describe


def validate(place: Place, schema_name: str) -> None:
    errors = [_explain(place, error) for error in _validator(schema_name).iter_errors(place.value)]
    if errors:
        # A misspelt key is also a missing one, and the misspelling is the more helpful to hear of.
        raise min(errors, key=lambda error: (error.problem.endswith("is missing"), error.line, error.column))


@cache
def _validator(schema_name: str) -> Draft7Validator:
    schemas = {file.name: json.loads(file.read_bytes()) for file in Path(data_folder("schemas")).glob("*.json")}
    registry: Registry[Any] = Registry().with_resources(
        (name, DRAFT7.create_resource(schema)) for name, schema in schemas.items()
    )
    return Draft7Validator(schemas[f"{schema_name}.schema.json"], registry=registry.crawl())


def _explain(root: Place, error: ValidationError) -> PolicyError:
    place = root.file.at((*root.keys, *error.absolute_path))
    schema: Any = error.schema
    wanted: Any = error.validator_value
    what = next((f"`{key}`" for key in reversed(place.keys) if isinstance(key, str)), "the file")
    if place.keys and isinstance(place.keys[-1], int):
        what = f"an item of {what}"
    match error.validator:
        case "additionalProperties":
            return _unknown_key(place, list(schema["properties"]))
        case "required":
            return place.key_error(f"`{next(key for key in wanted if key not in place.value)}` is missing")
        case "type":
            return _wrong_type(place, what, schema)
        case "enum" | "const":
            choices = [str(choice) for choice in (wanted if isinstance(wanted, list) else [wanted])]
            problem = f"{what} must be {' or '.join(choices)}, not {describe(place.value)}"
            return place.error(problem, did_you_mean(str(place.value), choices))
        case "pattern" if "propertyNames" in error.absolute_schema_path:
            key = str(error.instance)
            return place.child(key).key_error(f"`{key}` cannot be a name", schema.get("patternErrorMessage", ""))
        case "pattern":
            return place.error(f"{what} cannot be {describe(place.value)}", schema.get("patternErrorMessage", ""))
        case "minItems" | "minProperties":
            return place.error(f"{what} is empty")
        case "uniqueItems":
            return place.error(f"{what} names something twice")
    return place.error(f"{what} cannot be {describe(place.value)}", schema.get("description", ""))


def _unknown_key(place: Place, known: list[str]) -> PolicyError:
    key = next(key for key in place.value if key not in known)
    if place.value[key] is None and len(place.value) == 1 and not did_you_mean(key, known):
        return place.child(key).key_error("YAML reads these braces as a mapping", EXPRESSION_HINT)
    hint = did_you_mean(key, known) or f"the keys here are {', '.join(known)}"
    return place.child(key).key_error(f"unknown key `{key}`", hint)


def _wrong_type(place: Place, what: str, schema: dict[str, Any]) -> PolicyError:
    if schema.get("title") in ("expression", "template"):
        problem = f"{what} must be text, but YAML reads this {schema['title']} as {describe(place.value)}"
        return place.error(problem, EXPRESSION_HINT)
    types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    expected = " or ".join(TYPE_WORDS[name] for name in types if name != "null")
    hint = "put it in quotes" if "string" in types and isinstance(place.value, int | float) else ""
    return place.error(f"{what} must be {expected}, not {describe(place.value)}", hint)
