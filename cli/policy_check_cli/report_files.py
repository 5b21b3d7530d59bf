"""`--output FORMAT=FILE`: writing a report to files as well."""

import os
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from policy_check.base.errors import PolicyCheckError, UsageError, did_you_mean
from policy_check.report.formats import FORMAT_NAMES, rendered
from policy_check.report.model import Report
from policy_check.tree.links import refuse_diversion


class ReportFile(NamedTuple):
    format_name: str
    path: Path

    def write(self, report: Report) -> None:
        self.write_text(rendered(report, self.format_name))

    def write_text(self, text: str) -> None:
        content = text.encode(errors="backslashreplace")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_bytes(content)
        except OSError as error:
            raise PolicyCheckError(f"cannot write {self.path}: {error.strerror}") from error


def report_files(
    outputs: Sequence[str] | None, targets: Sequence[str] = (), formats: Sequence[str] = FORMAT_NAMES
) -> list[ReportFile]:
    """Call this before the run, so that nothing is repaired for a report that cannot be written."""
    by_real_path: dict[str, ReportFile] = {}
    for file in (_parsed(output, formats) for output in outputs or ()):
        if obstacle := _obstacle(file.path):
            raise UsageError(f"--output cannot write {file.path}: {obstacle}")
        if by_real_path.setdefault(os.path.realpath(file.path), file).format_name != file.format_name:
            raise UsageError(f"--output names {file.path} for two formats")
    for file, target in product(by_real_path.values(), targets):
        refuse_diversion(file.path, target)
    return list(by_real_path.values())


def _parsed(output: str, formats: Sequence[str]) -> ReportFile:
    format_name, _, file = output.partition("=")
    if not file or file == "-":
        raise UsageError(f"--output takes FORMAT=FILE, not `{output}`", "--format chooses what is printed")
    if format_name not in formats:
        hint = did_you_mean(format_name, formats) or f"choose from {', '.join(formats)}"
        raise UsageError(f"--output: there is no format `{format_name}`", hint)
    return ReportFile(format_name, Path(os.path.expanduser(file)))


def _obstacle(path: Path) -> str | None:
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    if nearest == path and path.is_dir():
        return "it is a folder"
    if nearest != path and not nearest.is_dir():
        return f"{nearest} is not a folder"
    return None if os.access(nearest, os.W_OK) else "permission denied"
