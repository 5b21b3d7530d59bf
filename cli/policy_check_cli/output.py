"""Results go to standard output, and diagnostics to standard error."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from policy_check.report.formats import json_text, rendered
from policy_check.report.model import Report
from policy_check.report.printable import printable, printable_message, without_commands
from policy_check.report.wording import aligned

if TYPE_CHECKING:
    from policy_check_cli.report_files import ReportFile

FORMATS_FOR_A_SCREEN = ("text", "github")


def say(*lines: str) -> None:
    sys.stdout.write(without_commands("".join(f"{printable(line, keep_lines=True)}\n" for line in lines)))


def complain(message: str) -> None:
    sys.stderr.write(without_commands(f"policy-check: {printable_message(message)}\n"))


def print_json(value: Any) -> None:
    sys.stdout.write(json_text(value))


def print_report(report: Report, format_name: str, files: Iterable[ReportFile] = (), *, unfolded: bool = False) -> None:
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    try:
        if format_name == "text":
            from policy_check.report.text import as_text

            sys.stdout.write(as_text(report, colour=colour, unfolded=unfolded))
        else:
            sys.stdout.write(rendered(report, format_name))
    finally:
        # Even if the pipe is closed.
        for file in files:
            file.write(report)
    if format_name not in FORMATS_FOR_A_SCREEN:
        for message in dict.fromkeys(failure.message for failure in report.failures):
            complain(f"could not evaluate: {message}")


def print_times(report: Report) -> None:
    """Prints each rule's time, slowest first. A source or view is charged to the first rule that reads it."""
    slowest = sorted(report.seconds_by_rule.items(), key=lambda entry: -entry[1])
    total = ("in all", sum(report.seconds_by_rule.values()))
    rows = [(f"{seconds * 1000:10.2f} ms", code) for code, seconds in [*slowest, total]]
    sys.stderr.write("".join(f"{line}\n" for line in ["Time per rule", *table(rows)]))


table = aligned
