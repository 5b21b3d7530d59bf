"""GitHub's workflow commands, which show findings as annotations on a pull request."""

from __future__ import annotations

from collections.abc import Iterator

from policy_check.report.model import SEVERITIES, Finding, Report
from policy_check.report.printable import printable
from policy_check.report.repository import Repository
from policy_check.report.wording import FAILURES_HEADING, failures_by_cause, message_and_fix, tally

COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
IN_A_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
IN_A_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def as_github(report: Report) -> str:
    return "".join(f"{line}\n" for line in _lines(report))


def _lines(report: Report) -> Iterator[str]:
    """Text from a checked file always goes inside a command. On its own line, GitHub could run it as one."""
    repository = Repository(report.target)
    for cause, codes in failures_by_cause(report).items():
        yield _command("error", cause, title=f"{FAILURES_HEADING}: {codes}")
    for severity in SEVERITIES:
        yield from (_annotation(finding, repository) for finding in report.of_severity(severity))
    for text in (*report.texts, *report.notices):
        yield _command("notice", text, title="policy-check")
    yield f"policy-check: {tally(report)}"


def _annotation(finding: Finding, repository: Repository) -> str:
    path = repository.path_of(finding)
    place = {"file": path.as_posix(), "line": finding.line} if finding.path and not path.is_absolute() else {}
    # The job's log shows only the message, so that names the place too.
    message = ": ".join(filter(None, [finding.position, "\n".join(message_and_fix(finding))]))
    return _command(COMMANDS[finding.severity], message, **place, title=f"{finding.code} {finding.rule}")


def _command(name: str, message: str, **properties: object) -> str:
    pairs = (f"{key}={printable(str(value)).translate(IN_A_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{name} {','.join(pairs)}::{printable(message, keep_lines=True).translate(IN_A_MESSAGE)}"
