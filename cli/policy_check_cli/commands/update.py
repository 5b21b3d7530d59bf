"""`policy-check update`."""

from typing import Annotated

import typer

from policy_check.base.errors import UsageError
from policy_check.run.discovery import Project
from policy_check.run.pinning import Adoption, pinned_sources
from policy_check_cli.adopting import DryRun, adopt
from policy_check_cli.arguments import DataFormat
from policy_check_cli.registry import new_app

app = new_app()


@app.command()
def update(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="One pinned policy; by default, all.")] = None,
    to: Annotated[
        str | None, typer.Option("--to", metavar="REF", help="Another tag, branch or commit than the pin names.")
    ] = None,
    dry_run: DryRun = False,
    format_name: DataFormat = "text",
) -> None:
    """Fetch pinned policies again, show what will change, and move their pins."""
    pinned = pinned_sources(Project(None))
    if not pinned:
        raise UsageError("this project has no pinned policy", "pin one with `policy-check use git+URL@REF#FILE`")
    if name is not None and name not in pinned:
        raise UsageError(f"`{name}` is not pinned here", f"choose from {', '.join(pinned)}")
    sources = [source.at(to) if to else source for key, source in pinned.items() if name in (None, key)]
    if to and len(sources) > 1:
        raise UsageError("--to moves one pin", f"name one of {', '.join(pinned)}")
    # Each is planned only when the one before it has been written, since all edit the override file.
    adopt((Adoption(Project(None), source) for source in sources), format_name, dry_run=dry_run)
