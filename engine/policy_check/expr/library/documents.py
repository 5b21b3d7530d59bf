"""Queries on structured documents: JSON Schema, JMESPath, and the line that a key is on."""

from __future__ import annotations

from typing import Any

from policy_check.expr.budget import OBJECT_STEPS, charge
from policy_check.expr.library.registry import function
from policy_check.expr.values import Map, is_map, show


@function("schemaErrors")
def schema_errors(value: Any, schema: Any) -> list[Map]:
    from policy_check.expr.library.json_schema import violations

    return violations(value, schema)


@function("jmespath")
def jmespath(value: Any, query: str) -> Any:
    from policy_check.expr.library.json_query import search

    return search(value, query)


@function("locate")
def locate(document: Map, keys: list[Any]) -> Map:
    charge(OBJECT_STEPS * len(keys))
    lines = document.get("key_lines")
    pointer = "".join("/" + show(key).replace("~", "~0").replace("/", "~1") for key in keys)
    if not is_map(lines):
        lines = {}
    while pointer and pointer not in lines:
        charge(len(pointer))
        pointer = pointer.rpartition("/")[0]
    return {"path": document.get("path"), "line": lines.get(pointer)}
