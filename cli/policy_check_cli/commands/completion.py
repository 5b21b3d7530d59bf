"""`policy-check completion`."""

from importlib.resources import files
from typing import Annotated, Literal

import typer

from policy_check.base.errors import UsageError
from policy_check_cli.candidates import candidates_for
from policy_check_cli.output import say
from policy_check_cli.registry import PROGRAM, new_app

app = new_app()


@app.command()
def completion(
    shell: Annotated[Literal["bash", "zsh", "fish"] | None, typer.Argument(metavar="bash|zsh|fish")] = None,
    line: Annotated[str | None, typer.Option(hidden=True, help="How the scripts ask what may come next.")] = None,
) -> None:
    """Print the script that completes commands, flags and policy names. Its first line says how to install it."""
    if line is not None:
        say(*(f"{word}\t{' '.join(about.split())}".rstrip() for word, about in candidates_for(line).items()))
    elif shell is None:
        raise UsageError("name a shell: bash, zsh or fish")
    else:
        say(
            files("policy_check_cli").joinpath("completions", f"{PROGRAM}.{shell}").read_text(encoding="utf-8").rstrip()
        )
