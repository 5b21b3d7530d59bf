"""`policy-check mcp`."""

from typing import Annotated

import typer

from policy_check_cli.arguments import AllowedPaths, AllowedVariables, Policies
from policy_check_cli.mcp_tools import Toolbox
from policy_check_cli.registry import new_app, require_extra

app = new_app()


@app.command()
def mcp(
    path: Annotated[str | None, typer.Argument(metavar="PATH", help="Keep every tool inside this folder.")] = None,
    policies: Policies = None,
    allow_repair: Annotated[bool, typer.Option("--allow-repair", help="Offer the safe repairs too.")] = False,
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
) -> None:
    """Offer the project's policies as tools, by the Model Context Protocol on standard input and output."""
    require_extra("mcp")
    from policy_check_cli.mcp_server import serve

    serve(Toolbox(path, policies or (), allowed_paths or (), allowed_variables or (), allow_repair=allow_repair))
