"""GitHub's workflow commands, which show findings as annotations on a pull request."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from policy_check.report.model import SEVERITIES, Finding, Report
from policy_check.report.printable import printable
from policy_check.report.repository import Repository
from policy_check.report.wording import FAILURES_HEADING, failures_by_cause, message_and_fix, tally

COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
IN_A_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
IN_A_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})
SHOWN_PER_LEVEL = 10
"""GitHub shows this many annotations of each level for a step, and drops the others without a word."""


class _Annotation(NamedTuple):
    title: str
    message: str
    file: str | None = None
    line: int | None = None


def as_github(report: Report) -> str:
    return "".join(f"{line}\n" for line in _lines(report))


def _lines(report: Report) -> Iterator[str]:
    """Text from a checked file always goes inside a command. On its own line, GitHub could run it as one."""
    repository = Repository(report.target)
    failures = failures_by_cause(report).items()
    leading = {
        "error": [_Annotation(f"{FAILURES_HEADING}: {codes}", cause) for cause, codes in failures],
        "info": [_Annotation("policy-check", text) for text in (*report.texts, *report.notices)],
    }
    for severity in SEVERITIES:
        annotations = [_annotation(finding, repository) for finding in report.of_severity(severity)]
        for title, message, file, line in _within_limit([*leading.get(severity, ()), *annotations]):
            yield _command(COMMANDS[severity], message, file=file, line=line, title=title)
    yield f"policy-check: {tally(report)}"


def _annotation(finding: Finding, repository: Repository) -> _Annotation:
    path = repository.path_of(finding)
    place = (path.as_posix(), finding.line) if finding.path and not path.is_absolute() else (None, None)
    # The job's log shows only the message, so that names the place too.
    message = ": ".join(filter(None, [finding.position, "\n".join(message_and_fix(finding))]))
    return _Annotation(f"{finding.code} {finding.rule}", message, *place)


def _within_limit(annotations: list[_Annotation]) -> list[_Annotation]:
    """Past the limit, each rule gets an annotation before any gets a second, and the last one lists the rest."""
    if len(annotations) <= SHOWN_PER_LEVEL:
        return annotations
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)
    ordered = sorted(annotations, key=lambda annotation: next(turns[annotation.title]))
    shown, rest = ordered[: SHOWN_PER_LEVEL - 1], ordered[SHOWN_PER_LEVEL - 1 :]
    listed = "\n".join(f"{annotation.title}: {annotation.message}" for annotation in rest)
    return [*shown, _Annotation(f"{len(rest):,} more", listed)]


def _command(name: str, message: str, **properties: object) -> str:
    pairs = (f"{key}={printable(str(value)).translate(IN_A_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{name} {','.join(pairs)}::{printable(message, keep_lines=True).translate(IN_A_MESSAGE)}"
