"""`policy-check audit`. Each command imports what it needs, so that `list` need not load the compiler."""

import math
from pathlib import Path
from typing import Annotated

import typer

from policy_check.audit.history import list_runs, record_of, recorded_report
from policy_check.base.errors import UsageError
from policy_check.base.limits import MEBIBYTE
from policy_check.report.printable import counted
from policy_check_cli import audit_text
from policy_check_cli.arguments import DataFormat, FailOn, Outputs, Query, ReportFormat, queried
from policy_check_cli.audit_selection import (
    MOST_RUNS,
    Before,
    Code,
    PolicyVersion,
    RunName,
    Since,
    Target,
    moment,
    selection_of,
)
from policy_check_cli.output import complain, print_json, print_report, say
from policy_check_cli.registry import new_app
from policy_check_cli.report_files import report_files

RUNS_LISTED = 50

app = new_app()


@app.callback(invoke_without_command=True)
def audit(context: typer.Context) -> None:
    """The ledger, in which every run is recorded."""
    if context.invoked_subcommand is None:
        say(context.get_help())


@app.command("list")
def list_(
    target: Target = None,
    code: Code = None,
    policy: PolicyVersion = None,
    since: Since = None,
    before: Before = None,
    limit: Annotated[
        int, typer.Option(min=0, max=MOST_RUNS, metavar="N", help="The most runs to list; 0 for all.")
    ] = RUNS_LISTED,
    query: Query = None,
    format_name: DataFormat = "text",
) -> None:
    """List runs, newest first."""
    found = list_runs(selection_of(target, code, policy, since, before), limit and limit + 1)
    runs = found[: limit or None]
    if format_name == "json" or query is not None:
        print_json(queried(runs, query))
    else:
        say(*audit_text.runs(runs))
    if len(found) > len(runs):
        complain(f"these are only the newest {counted(limit, 'run')}; --limit 0 lists all")


@app.command()
def show(
    run: RunName,
    record: Annotated[
        bool, typer.Option("--record", help="Show the commit, layers, parameters and files instead.")
    ] = False,
    format_name: ReportFormat = "text",
    outputs: Outputs = None,
    fail_on: FailOn = "error",
) -> int:
    """Print a run's report, and exit as the check did."""
    files = report_files(outputs)
    if not record:
        report = recorded_report(run)
        print_report(report, format_name, files)
        return report.exit_status(fail_on)
    if files or format_name not in ("text", "json"):
        raise UsageError("--record is printed as text or json only")
    if format_name == "json":
        print_json(record_of(run))
    else:
        say(*audit_text.record(record_of(run)))
    return 0


@app.command()
def why(
    what: Annotated[str, typer.Argument(metavar="CODE|FINGERPRINT|RUN", help="A rule, a finding or a run.")],
    target: Target = None,
    format_name: DataFormat = "text",
) -> None:
    """Show when a finding was first raised, or why a run differs from the one before."""
    from policy_check.audit.why import explain
    from policy_check.run.discovery import Project

    explanation = explain(what, target, None if target else Project(None).marked_folder())
    if format_name == "json":
        print_json(explanation)
    elif "rule" in explanation:
        say(*audit_text.explanation(explanation))
    else:
        say(*audit_text.run_changes(explanation))


@app.command()
def diff(old: RunName, new: RunName, format_name: DataFormat = "text") -> None:
    """Show the findings that differ between two runs, and the cause."""
    from policy_check.audit.run_changes import diff_runs

    changes = diff_runs(old, new)
    if format_name == "json":
        print_json(changes)
    else:
        say(*audit_text.run_changes(changes))


@app.command()
def replay(
    run: RunName,
    policy: Annotated[
        str | None, typer.Option("--policy", metavar="NAME|FILE|NAME@VERSION", help="Use this policy instead.")
    ] = None,
    keep_overrides: Annotated[
        bool, typer.Option("--keep-overrides", help="Apply the run's overrides and --set values to that policy.")
    ] = False,
    format_name: ReportFormat = "text",
    outputs: Outputs = None,
    fail_on: FailOn = "error",
) -> int:
    """Check a run's recorded inputs again, and exit as a check does."""
    from policy_check.audit.replay import replay
    from policy_check.audit.restoring import policy_named
    from policy_check.run.discovery import Project

    files = report_files(outputs)
    other = None if policy is None else policy_named(policy, Project(None).read)
    report = replay(run, other, keep_overrides=keep_overrides)
    print_report(report, format_name, files)
    return report.exit_status(fail_on)


@app.command()
def verify(
    head: Annotated[
        str | None, typer.Option(metavar="LINK", help="A head printed earlier, which must still be in the chain.")
    ] = None,
    format_name: DataFormat = "text",
) -> int:
    """Look for altered or missing records. Exit 1 if there are any."""
    from policy_check.audit.verify import verify

    verdict = verify(head)
    if format_name == "json":
        print_json({"ok": not verdict.problems, **verdict._asdict()})
    else:
        say(*audit_text.verdict(verdict))
    return int(bool(verdict.problems))


@app.command()
def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The zip file to write.")],
    runs: Annotated[list[str] | None, typer.Argument(metavar="[RUN]...", help="By default, all.")] = None,
    target: Target = None,
    code: Code = None,
    policy: PolicyVersion = None,
    since: Since = None,
    before: Before = None,
    no_content: Annotated[
        bool, typer.Option("--no-content", help="Leave out the checked files; the runs cannot be replayed then.")
    ] = False,
    format_name: DataFormat = "text",
) -> None:
    """Write runs to a file, with all that a replay needs."""
    from policy_check.audit.exchange import export_runs

    count = export_runs(file, runs or (), selection_of(target, code, policy, since, before), content=not no_content)
    if format_name == "json":
        print_json({"exported": count, "file": str(file), "content": not no_content})
    else:
        say(f"Exported {counted(count, 'run')} to {file}")
    if not no_content:
        complain(f"{file} holds the content of the checked files, any keys in them too; --no-content leaves it out")


@app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="What `audit export` wrote.")],
    format_name: DataFormat = "text",
) -> None:
    """Verify exported runs, and add those that are new."""
    from policy_check.audit.exchange import import_runs

    added, known = map(sum, zip(*map(import_runs, files), strict=True))
    if format_name == "json":
        print_json({"imported": added, "known": known})
    else:
        say(f"Imported {counted(added, 'run')}" + (f"; the ledger had {known:,} already" if known else ""))


@app.command()
def prune(
    keep: Annotated[int | None, typer.Option(min=0, metavar="N", help="Keep only the newest N runs.")] = None,
    before: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Drop the runs before then: 2026-03-01 (UTC), 12h, 30d or 4w.")
    ] = None,
    max_size: Annotated[
        float | None, typer.Option(min=0, max=2**40, metavar="MIB", help="Drop the oldest runs until the rest fit.")
    ] = None,
    drop_backups: Annotated[
        bool, typer.Option("--drop-backups", help="Drop those runs' backups too, so that they cannot be undone.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    format_name: DataFormat = "text",
) -> None:
    """Drop old runs. One that has a backup stays, unless --drop-backups is given."""
    from policy_check.audit.prune import Bounds, prune

    if max_size is not None and math.isnan(max_size):
        raise UsageError("--max-size: `nan` is not a size")
    bounds = Bounds(keep, moment("--before", before), None if max_size is None else int(max_size * MEBIBYTE))
    if bounds == Bounds():
        raise UsageError("prune needs a bound", "give --keep, --before or --max-size")
    pruned = prune(bounds, drop_backups=drop_backups, dry_run=dry_run)
    if format_name == "json":
        print_json({"dry_run": dry_run, **pruned.to_json()})
    else:
        say(*audit_text.pruning(pruned, dry_run=dry_run))
    if not dry_run and bounds.max_bytes is not None and pruned.size > bounds.max_bytes:
        complain("the ledger is still larger than --max-size: its tables, policy versions and backed-up runs stay")


@app.command()
def limit(
    size: Annotated[
        int | None, typer.Argument(metavar="[MIB]", min=0, max=2**40, help="0 for no limit. By default, only show it.")
    ] = None,
    format_name: DataFormat = "text",
) -> None:
    """Give the ledger a size to keep to: past it, a check drops the oldest runs."""
    from policy_check.audit.size_limit import set_size_limit, size_and_limit

    if size is not None:
        set_size_limit(size * MEBIBYTE or None)
    taken, allowed = size_and_limit()
    if format_name == "json":
        print_json({"size": taken, "limit": allowed})
    else:
        say(audit_text.size_limit(taken, allowed))
