"""`policy-check serve`."""

from functools import partial
from typing import Annotated

import typer

from policy_check_cli.arguments import AllowedPaths, AllowedVariables, Policies, Settings, Words
from policy_check_cli.jobs import jobs_from
from policy_check_cli.registry import TAKES_POLICY_FLAGS, new_app, require_extra

app = new_app()


@app.command(context_settings=TAKES_POLICY_FLAGS)
def serve(
    words: Words = None,
    policies: Policies = None,
    settings: Settings = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port; by default, any free one.")] = 0,
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
) -> None:
    """Show findings, repairs and history in a browser. Only this machine can connect, with the address printed."""
    require_extra("panel")
    from policy_check_cli.panel.server import listen
    from policy_check_cli.panel.site import Site

    listen(Site(partial(jobs_from, words, policies, settings, allowed_paths, allowed_variables)), port)
