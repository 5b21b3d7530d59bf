"""The formats that a report can be written in."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from policy_check.engine.report.model import Report
from policy_check.engine.report.text import as_text


def json_text(value: Any, *, indent: int | None = 2) -> str:
    """Readable in any script, but with no raw control character or lone surrogate."""
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return (text if text.replace("\n", "").isprintable() else json.dumps(value, indent=indent)) + "\n"


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": as_text,
    "json": lambda report: json_text(report.to_json()),
}
