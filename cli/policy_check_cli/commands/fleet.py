"""`policy-check fleet`."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import Annotated, get_args

import typer

from policy_check.evaluate.job import Job
from policy_check.policy.texts import current_folder, resolve
from policy_check.report.fleet import Fleet, FleetFormat
from policy_check.run.discovery import Project
from policy_check.run.fleet import FleetCheck
from policy_check.tree import paths
from policy_check_cli.arguments import AllowedPaths, AllowedVariables, FailOn, NoCache, Outputs, Policies, Settings
from policy_check_cli.jobs import jobs_from
from policy_check_cli.progress import progress_bar
from policy_check_cli.registry import new_app
from policy_check_cli.report_files import report_files

app = new_app()


@app.command()
def fleet(
    folders: Annotated[list[str], typer.Argument(metavar="DIR...", help="The projects to check.")],
    policies: Policies = None,
    compare: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Also show what this policy would make of each project.")
    ] = None,
    settings: Settings = None,
    format_name: Annotated[FleetFormat, typer.Option("--format", help="How to print the table.")] = "text",
    outputs: Outputs = None,
    fail_on: FailOn = "error",
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
    processes: Annotated[
        int | None, typer.Option("--jobs", metavar="N", min=1, help="Use this many processes.")
    ] = None,
    no_cache: NoCache = False,
    no_audit: Annotated[bool, typer.Option("--no-audit", help="Do not record these runs in the ledger.")] = False,
) -> int:
    """Check many projects, and show one row for each.

    Exit status: 0 all passed; 1 one has findings at or above --fail-on; 2 one could not be checked.
    """
    # A misspelt policy is one mistake, not one for each project.
    for reference in filter(None, (*(policies or ()), compare)):
        Project(None).read(resolve(reference, current_folder()), None)
    files = report_files(outputs, [paths.real(folder) for folder in folders], get_args(FleetFormat))
    jobs_under = partial(_jobs, settings or (), allowed_paths or (), allowed_variables or ())
    other = partial(jobs_under, [compare]) if compare else None
    check = FleetCheck(partial(jobs_under, policies or ()), other, audit=not no_audit, remember=not no_cache)
    with progress_bar("{:,} of {:,} projects".format) as progress:
        result = Fleet(check.rows(folders, processes or os.cpu_count() or 1, progress), fail_on)
    for file in files:
        file.write_text(result.rendered(file.format_name))
    sys.stdout.write(result.rendered(format_name))
    return result.exit_status()


def _jobs(
    settings: Sequence[str], allowed: Sequence[str], variables: Sequence[str], policies: Sequence[str], folder: str
) -> list[Job]:
    return jobs_from([os.path.abspath(folder)], policies, settings, allowed, variables)
