"""`policy-check diff`."""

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
from policy_check_cli.audit_text import Data, change_row, finding_line, section
from policy_check_cli.output import print_json, say, table
from policy_check_cli.registry import new_app

RUNS_REPLAYED = 50
HEADINGS = {
    "params": "Parameters and patterns",
    "rules": "Rules",
    "repairs": "Repairs",
    "flags": "Flags",
    "definitions": "Sources, views and functions",
    "settings": "Other settings",
}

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
    say(*_changes(difference), *(_impact(difference["impact"]) if impact else ()))
    say(*(line for notice in difference["notices"] for line in ("", f"Note: {notice}")))


def _changes(difference: Data) -> Iterator[str]:
    yield "{old[name]} {old[version]} -> {new[name]} {new[version]}".format_map(difference)
    for kind, heading in HEADINGS.items():
        yield from section(heading, table(map(change_row, difference[kind])))
    if not any(difference[kind] for kind in HEADINGS):
        yield "No rule, parameter or repair differs."


def _impact(impact: Data) -> Iterator[str]:
    runs = impact["runs"]
    for run in runs:
        lines = [f"+ {finding_line(finding)}" for finding in run["gained"]]
        lines += [f"- {finding_line(finding)}" for finding in run["lost"]]
        lines += [f"~ {finding_line(f)}  {f['old_severity']} -> {f['severity']}" for f in run["regraded"]]
        lines += [printable(f"? {f['code'] or 'not replayed'}: {f['message']}") for f in run["not_evaluated"]]
        yield from section(f"Run {run['id']} ({run['time']}) in {printable(run['target'])}", lines)
    gained, lost, regraded = (sum(len(run[key]) for run in runs) for key in ("gained", "lost", "regraded"))
    summary = (
        f"Impact on {counted(len(runs), 'run')}: {gained:,} gained, {lost:,} lost, {regraded:,} with another severity"
    )
    unsure = sum(bool(run["not_evaluated"]) for run in runs)
    yield from ["", summary + (f"; {counted(unsure, 'run')} not replayed in full." if unsure else ".")]
    if impact["more"]:
        yield "There are older runs; --limit 0 replays all."
