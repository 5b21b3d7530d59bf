"""`policy-check undo`."""

from typing import Annotated

import typer

from policy_check.repair.commit.undo import undo_last, undo_run
from policy_check_cli.arguments import DataFormat
from policy_check_cli.output import print_json, say, table
from policy_check_cli.registry import new_app

app = new_app()


@app.command()
def undo(
    run: Annotated[
        str | None,
        typer.Argument(
            metavar="[RUN]", help="A run's id, or its start; by default, the current project's last repair."
        ),
    ] = None,
    format_name: DataFormat = "text",
) -> None:
    """Put back what a repair changed, and remove what it made. Refuses if that would destroy a later edit."""
    undone = undo_last(".") if run is None else undo_run(run)
    if format_name == "json":
        print_json(undone.to_json())
        return
    rows = [*(("restored", path) for path in undone.restored), *(("removed", path) for path in undone.removed)]
    say(f"Undid run {undone.run} in {undone.target}", *(table(rows, indent="  ") or ["  nothing had to be changed"]))
    say(*(f"Note: {notice}" for notice in undone.notices))
