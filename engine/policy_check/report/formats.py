"""The formats that a report can be written in."""

from __future__ import annotations

import json
from importlib import import_module
from typing import Any, Literal, get_args

from policy_check.report.model import Report

FormatName = Literal["text", "json", "sarif", "github-sarif", "junit", "github", "markdown", "html"]
FORMAT_NAMES: tuple[FormatName, ...] = get_args(FormatName)


def rendered(report: Report, format_name: str) -> str:
    """Calls `as_NAME` in the module NAME, which is imported only when its format is asked for."""
    if format_name == "json":
        return json_text(report.to_json())
    name = format_name.replace("-", "_")
    text: str = getattr(import_module(f"{__package__}.{name}"), f"as_{name}")(report)
    return text


def json_text(value: Any, *, indent: int | None = 2) -> str:
    """Returns JSON that keeps non-ASCII letters, unless it has a control character or a lone surrogate."""
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return (text if text.replace("\n", "").isprintable() else json.dumps(value, indent=indent)) + "\n"
