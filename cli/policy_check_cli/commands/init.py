"""`policy-check init`."""

from typing import Annotated

import typer

from policy_check.policy.texts import display
from policy_check.run.discovery import Project
from policy_check.run.scaffold import copy_bundled_policy, write_override_file
from policy_check_cli.arguments import DataFormat, Path, Policies
from policy_check_cli.output import print_json, say
from policy_check_cli.registry import new_app

app = new_app()


@app.command()
def init(
    path: Path = None,
    policies: Policies = None,
    copy: Annotated[
        str | None, typer.Option("--copy", metavar="NAME", help="Write out this bundled policy instead, to edit.")
    ] = None,
    format_name: DataFormat = "text",
) -> None:
    """Write a commented override file for this project. Nothing is ever overwritten."""
    project = Project(path)
    written = copy_bundled_policy(copy, project.start) if copy else write_override_file(project, policies or ())
    if format_name == "json":
        print_json({"written": [file.as_posix() for file in written]})
    else:
        say(*(f"Wrote {display(file.as_posix())}" for file in written))
