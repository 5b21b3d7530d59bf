"""A policy's reference pages in Markdown, made from the policy so that they cannot drift apart."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from policy_check.authoring.catalogue import notes_on, summary_of
from policy_check.authoring.vocabulary import KINDS, vocabulary_of
from policy_check.policy.model import Policy
from policy_check.policy.patterns import PATTERN

MAX_DEFAULT_LENGTH = 100


def reference_page(policy: Policy) -> str:
    rules = [summary_of(policy, rule) for rule in policy.rules]
    params = [parameter for parameter in policy.params.values() if parameter.type.type != PATTERN]
    patterns = [f"`{name}`" for name, parameter in policy.params.items() if parameter.type.type == PATTERN]
    blocks = [
        f"# {policy.name} {policy.version}",
        f"{policy.description} Made by `policy-check rules --policy {policy.name} --format markdown`.".strip(),
        *_section(
            "Rules",
            ("Code", "Name", "Severity", "Finds", "Notes"),
            ((rule["code"], rule["name"], rule["severity"], rule["description"], notes_on(rule)) for rule in rules),
        ),
        *_section(
            "Repairs",
            ("Name", "Safety", "Effect"),
            ((r.name, "safe" if r.safe else "unsafe", r.description) for r in policy.repairs.values()),
        ),
        *_section(
            "Flags",
            ("Flag", "Meaning"),
            ((f"`{f'{o.flag} {o.placeholder}'.strip()}`", o.description) for o in policy.options.values()),
        ),
        *_section(
            "Parameters",
            ("Name", "Default", "Meaning"),
            ((f"`{parameter.name}`", _in_brief(parameter.value), parameter.description) for parameter in params),
        ),
        *(
            ["## Patterns", f"`policy-check explain NAME` shows one, with its examples: {', '.join(patterns)}."]
            if patterns
            else []
        ),
    ]
    return "\n\n".join(blocks) + "\n"


def vocabulary_page(policy: Policy) -> str:
    entries = vocabulary_of(policy)
    command = f"policy-check rules --policy {policy.name} --vocabulary --format markdown"
    blocks = [
        f"# The vocabulary of {policy.name} {policy.version}",
        "The names that your own rules and exceptions can read. `policy-check explain NAME` shows one in full, with its"
        f" value in your project. The fields of files are in [Sources](../sources.md). Made by `{command}`.",
    ]
    for section, kind in KINDS.items():
        own = [entry for entry in entries if entry["kind"] == kind and "type" in entry]
        rows = ((f"`{usage_of(entry)}`", entry["description"], form_of(entry)) for entry in own)
        blocks += _section(section.capitalize(), ("Name", "Meaning", "Value"), rows)
    return "\n\n".join(blocks) + "\n"


def usage_of(entry: Mapping[str, Any]) -> str:
    return f"{entry['name']}({', '.join(entry['args'])})" if "args" in entry else str(entry["name"])


def form_of(entry: Mapping[str, Any]) -> str:
    """What a name's value is, in words. A file's fields are left out, since every file of its kind has the same."""
    fields = "" if "absolute_path" in entry["fields"] else ", ".join(f"`{field}`" for field in entry["fields"])
    per_item = entry["scope"] and entry["kind"] != "scope" and f"per {entry['scope']}"
    return "; ".join(filter(None, [" with ".join(filter(None, [entry["type"], fields])), per_item]))


def _section(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    if lines := [_row(row) for row in rows]:
        yield f"## {title}"
        yield "\n".join([_row(header), "|" + "---|" * len(header), *lines])


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(_escaped(" ".join(cell.split())) for cell in cells) + " |"


def _escaped(cell: str) -> str:
    """Outside inline code, `<` would open a tag."""
    pieces = cell.replace("|", r"\|").split("`")
    return "`".join(piece if index % 2 else piece.replace("<", "&lt;") for index, piece in enumerate(pieces))


def _in_brief(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    if len(text) > MAX_DEFAULT_LENGTH and isinstance(value, list | dict):
        return f"{len(value)} entries"
    return f"`{text}`"
