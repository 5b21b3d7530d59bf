"""`policy-check diff`."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

import typer

from policy_check.audit.history import RunFilter
from policy_check.audit.impact import impact_of
from policy_check.audit.policy_changes import difference_of
from policy_check.audit.restoring import policy_named
from policy_check.base.errors import UsageError
from policy_check.report.printable import counted, printable
from policy_check.run.discovery import Project
from policy_check_cli.arguments import DataFormat
from policy_check_cli.audit_selection import MOST_RUNS, Before, Since, Target, selection_of
from policy_check_cli.audit_text import Data, finding_line, policy_difference, section
from policy_check_cli.output import print_json, say, table
from policy_check_cli.registry import new_app

RUNS_REPLAYED = 50

app = new_app()


@app.command()
def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A bundled name, a file, or a recorded NAME@VERSION.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Likewise.")],
    impact: Annotated[
        bool, typer.Option("--impact", help="Replay recorded runs under both; list the findings gained and lost.")
    ] = False,
    target: Target = None,
    since: Since = None,
    before: Before = None,
    limit: Annotated[
        int, typer.Option(min=0, max=MOST_RUNS, metavar="N", help="The most runs to replay; 0 for all.")
    ] = RUNS_REPLAYED,
    format_name: DataFormat = "text",
) -> None:
    """List what differs between two policies."""
    selection = selection_of(target, None, None, since, before)
    if not impact and (selection != RunFilter() or limit != RUNS_REPLAYED):
        raise UsageError("choosing runs has no effect by itself", "add --impact")
    policies = policy_named(old, Project(None).read), policy_named(new, Project(None).read)
    difference = difference_of(*policies)
    if impact:
        difference["impact"] = impact_of(*policies, selection, limit)
    if format_name == "json":
        print_json(difference)
        return
    say(*policy_difference(difference), *(_impact(difference["impact"]) if impact else ()))
    say(*(line for notice in difference["notices"] for line in ("", f"Note: {notice}")))


def _impact(impact: Data) -> Iterator[str]:
    """Tells each finding once for each project, however many of its runs had it."""
    lines: dict[str, dict[tuple[str, ...], str]] = {project["project"]: {} for project in impact["projects"]}
    for run in (*impact["projects"], *impact["runs"]):
        when = "" if run in impact["projects"] else f"  (in the earlier run {run['id']})"
        for key, line in _impact_lines(run):
            lines[run["project"]].setdefault(key, line + when)
    for project, told in lines.items():
        yield from section(f"In {printable(project)}", told.values())
    statuses = ((each["project"], _transition(each), f"run {each['id']}") for each in impact["projects"])
    yield from section("Status of each project", table(statuses))
    signs = Counter(key[0] for told in lines.values() for key in told)
    summary = (
        f"Impact on {counted(len(impact['runs']), 'run')} of {counted(len(lines), 'project')}:"
        f" {signs['+']:,} gained, {signs['-']:,} lost, {signs['~']:,} with another severity"
    )
    unsure = sum(bool(run["not_evaluated"]) for run in impact["runs"])
    yield from ["", summary + (f"; {counted(unsure, 'run')} not replayed in full." if unsure else ".")]
    if impact["more"]:
        yield "There are older runs; --limit 0 replays all."


def _impact_lines(run: Data) -> Iterator[tuple[tuple[str, ...], str]]:
    for sign, kind in (("+", "gained"), ("-", "lost"), ("~", "regraded")):
        for finding in run[kind]:
            grades = f"  {finding['old_severity']} -> {finding['severity']}" if kind == "regraded" else ""
            yield (sign, finding["fingerprint"]), f"{sign} {finding_line(finding)}{grades}"
    for failure in run["not_evaluated"]:
        line = printable(f"? {failure['code'] or 'not replayed'}: {failure['message']}")
        yield ("?", line), line


def _transition(project: Data) -> str:
    before, after = project["before"] or "unknown", project["after"] or "unknown"
    return f"{before} -> {after}" if before != after else f"stays {after}"
