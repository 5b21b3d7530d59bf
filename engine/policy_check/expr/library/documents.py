"""Queries on structured documents: JSON Schema, JMESPath, their syntax, and the line that a key is on."""

from __future__ import annotations

from typing import Any

from policy_check.base import limits
from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge
from policy_check.expr.library.registry import function
from policy_check.expr.values import ABSENT, Map, Option, is_map, show


@function("schemaErrors")
def schema_errors(value: Any, schema: Any) -> list[Map]:
    from policy_check.expr.library.json_schema import violations

    return violations(value, schema)


@function("jmespath")
def jmespath(value: Any, query: str) -> Any:
    from policy_check.expr.library.json_query import search

    return search(value, query)


@function("mendJson")
def mend_json(text: str) -> Option:
    from policy_check.expr.library.json_mending import mend

    charge(OBJECT_STEPS * min(len(text), limits.MAX_MENDED_JSON_LENGTH))
    mended = mend(text)
    return ABSENT if mended is None else Option(mended)


@function("isYaml")
def is_yaml(text: str) -> bool:
    import yaml

    charge(ITEM_STEPS * len(text))
    depth = 0
    try:
        # Each level of nesting takes one of these signs. With few of them, no event need be built to count the levels.
        if yaml.__with_libyaml__ and sum(map(text.count, "[{-?:")) <= limits.MAX_NESTING:
            yaml.CBaseLoader(text).raw_parse()
            return True
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.MAX_NESTING:
                return False
    except (yaml.YAMLError, ValueError, OverflowError):
        return False
    return True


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
