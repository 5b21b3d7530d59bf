"""Results go to standard output, and diagnostics to standard error."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from policy_check.engine.report.formats import FORMATS, json_text
from policy_check.engine.report.model import Report
from policy_check.engine.report.printable import printable
from policy_check.engine.report.text import as_text


def say(*lines: str) -> None:
    sys.stdout.write("".join(f"{printable(line, keep_lines=True)}\n" for line in lines))


def complain(message: str) -> None:
    sys.stderr.write(f"policy-check: {printable(message, keep_lines=True)}\n")


def print_json(value: Any) -> None:
    sys.stdout.write(json_text(value))


def print_report(report: Report, format_name: str) -> None:
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    sys.stdout.write(as_text(report, colour=colour) if format_name == "text" else FORMATS[format_name](report))
    for message in dict.fromkeys(failure.message for failure in report.failures if format_name != "text"):
        complain(f"could not evaluate: {message}")


def table(rows: Iterable[Sequence[object]], indent: str = "") -> list[str]:
    """Lines with their cells in columns."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]
