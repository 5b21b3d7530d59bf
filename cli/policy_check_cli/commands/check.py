"""`policy-check [PATH]`: the check's options and help."""

from collections.abc import Sequence
from typing import Annotated

import typer

from policy_check.base.version import VERSION
from policy_check.policy.texts import bundled_names
from policy_check.repair.request import RepairRequest
from policy_check.run.discovery import Project
from policy_check_cli.arguments import (
    AllowedPaths,
    AllowedVariables,
    FailOn,
    NoCache,
    Outputs,
    Policies,
    Processes,
    ReportFormat,
    Settings,
    Words,
)
from policy_check_cli.checking import CheckArguments, perform_check
from policy_check_cli.output import say, table
from policy_check_cli.policy_flags import ENGINE_FLAGS, flags_help
from policy_check_cli.registry import COMMANDS, PROGRAM, TAKES_POLICY_FLAGS, new_app

app = new_app()


@app.command(context_settings=TAKES_POLICY_FLAGS, add_help_option=False)
def check(
    context: typer.Context,
    words: Words = None,
    policies: Policies = None,
    settings: Settings = None,
    format_name: ReportFormat = "text",
    outputs: Outputs = None,
    fail_on: FailOn = "error",
    repair: Annotated[bool, typer.Option("--repair", help="Run the safe repairs; `undo` takes them back.")] = False,
    unsafe_repairs: Annotated[bool, typer.Option("--unsafe-repairs", help="Run the unsafe repairs too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the repairs as a diff; write nothing.")] = False,
    backup_to: Annotated[str | None, typer.Option(metavar="DIR", help="Copy everything here before repairing.")] = None,
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
    processes: Processes = None,
    no_cache: NoCache = False,
    stats: Annotated[bool, typer.Option("--stats", help="Show the time per rule, on standard error.")] = False,
    no_audit: Annotated[bool, typer.Option("--no-audit", help="Do not record this run in the ledger.")] = False,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
    show_help: Annotated[bool, typer.Option("--help", "-h", help="Show this, with a named policy's flags.")] = False,
) -> int:
    """Check a folder against policies.

    Exit status: 0 passed; 1 findings at or above --fail-on; 2 could not run, or could not evaluate a rule.
    """
    if version or show_help:
        say(f"{PROGRAM} {VERSION}" if version else _help(context, policies or ()))
        return 0
    arguments = CheckArguments(
        words=words or (),
        policies=policies or (),
        settings=settings or (),
        format_name=format_name,
        outputs=outputs or (),
        fail_on=fail_on,
        request=RepairRequest(repair, unsafe_repairs, dry_run, backup_to),
        allowed_paths=allowed_paths or (),
        allowed_variables=allowed_variables or (),
        processes=processes,
        no_cache=no_cache,
        no_audit=no_audit,
        stats=stats,
    )
    return perform_check(arguments)


def _help(context: typer.Context, references: Sequence[str]) -> str:
    flags = [flags_help(policy.name, policy.options.values()) for policy in map(Project(None).load, references)]
    bundled = f"Bundled policies: {', '.join(bundled_names())}\nName one with --policy to see its own flags here."
    commands = "\n".join(["Commands:", *table(COMMANDS.items(), indent="  ")])
    return "\n\n".join([context.get_help(), flags_help("every policy", ENGINE_FLAGS), commands, *(flags or [bundled])])
