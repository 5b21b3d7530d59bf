"""`policy-check undo`."""

from typing import Annotated

import typer

from policy_check.repair.commit.undo import undo_last, undo_run
from policy_check_cli.arguments import DataFormat
from policy_check_cli.output import print_json, say, table
from policy_check_cli.registry import new_app

DONE = ("Undid", "restored", "removed", "left")
PLANNED = ("Would undo", "restore", "remove", "leave")

app = new_app()


@app.command()
def undo(
    run: Annotated[
        str | None,
        typer.Argument(
            metavar="[RUN]", help="A run's id, or its start; by default, the current project's last repair."
        ),
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Leave what was changed since or is in use, and undo the rest.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only name the folder and the files.")] = False,
    format_name: DataFormat = "text",
) -> None:
    """Put back what a repair changed, and remove what it made. Refuses if that would destroy a later edit."""
    if run is None:
        undone = undo_last(".", partial=partial, dry_run=dry_run)
    else:
        undone = undo_run(run, partial=partial, dry_run=dry_run)
    if format_name == "json":
        print_json(undone.to_json() | ({"dry_run": True} if dry_run else {}))
        return
    undid, restored, removed, left = PLANNED if dry_run else DONE
    rows = [*((restored, path) for path in undone.restored), *((removed, path) for path in undone.removed)]
    rows += [(left, f"{path} ({reason})") for path, reason in undone.left.items()]
    say(f"{undid} {'part of ' if undone.left else ''}run {undone.run} in {undone.target}")
    say(*(table(rows, indent="  ") or ["  nothing had to be changed"]))
    say(*(f"Note: {notice}" for notice in undone.notices))
