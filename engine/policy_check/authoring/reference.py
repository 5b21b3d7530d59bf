"""A policy's reference page in Markdown, made from the policy so that the two cannot drift apart."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence

from policy_check.authoring.catalogue import notes_on, summary_of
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
        *(["## Patterns", f"`policy-check config` shows their values: {', '.join(patterns)}."] if patterns else []),
    ]
    return "\n\n".join(blocks) + "\n"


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
