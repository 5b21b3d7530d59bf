"""The options that choose recorded runs."""

import re
import time
from datetime import UTC, datetime
from typing import Annotated

import typer

from policy_check.audit.history import RunFilter
from policy_check.base.errors import UsageError

SECONDS_IN = {"h": 3600, "d": 86400, "w": 7 * 86400}
MOST_RUNS = 10**9
"""The highest `--limit`: SQLite takes no number above 64 bits."""
AGE = re.compile(r"(?P<count>\d{1,6})(?P<unit>[hdw])")

RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or its start, or `latest`.")]
Target = Annotated[
    str | None, typer.Option("--target", metavar="DIR", help="Only runs of this project: its name, or any checkout.")
]
Code = Annotated[str | None, typer.Option("--code", metavar="CODE", help="Only runs in which this rule fired.")]
PolicyVersion = Annotated[
    str | None, typer.Option("--policy", metavar="NAME[@VERSION]", help="Only runs with this policy as a layer.")
]
Since = Annotated[
    str | None, typer.Option("--since", metavar="WHEN", help="Only from then on: 2026-03-01 (UTC), 12h, 30d or 4w.")
]
Before = Annotated[str | None, typer.Option("--before", metavar="WHEN", help="Only before then.")]


def selection_of(
    target: str | None, code: str | None, policy: str | None, since: str | None, before: str | None
) -> RunFilter:
    return RunFilter(target, code, policy, moment("--since", since), moment("--before", before))


def moment(flag: str, text: str | None) -> float | None:
    """A date, a date and a time, or an age."""
    if text is None:
        return None
    if age := AGE.fullmatch(text):
        return time.time() - int(age["count"]) * SECONDS_IN[age["unit"]]
    try:
        written = datetime.fromisoformat(text)
    except ValueError:
        hint = "write a date like 2026-03-01, a time like 2026-03-01T14:30, or an age like 12h, 30d or 4w"
        raise UsageError(f"{flag}: `{text}` is not a time", hint) from None
    return written.replace(tzinfo=written.tzinfo or UTC).timestamp()
