"""`policy-check use`."""

from typing import Annotated

import typer

from policy_check.run.discovery import Project
from policy_check.run.pinning import Adoption, PolicySource
from policy_check_cli.adopting import DryRun, adopt
from policy_check_cli.arguments import DataFormat
from policy_check_cli.registry import new_app

app = new_app()


@app.command()
def use(
    source: Annotated[
        str, typer.Argument(metavar="git+URL@REF#FILE", help="A repository; a tag, branch or commit; a file in it.")
    ],
    dry_run: DryRun = False,
    format_name: DataFormat = "text",
) -> None:
    """Copy a policy from a git repository into this project, and pin it in the override file."""
    project = Project(None)
    adopt([Adoption(project, PolicySource.parse(source, project.start))], format_name, dry_run=dry_run)
