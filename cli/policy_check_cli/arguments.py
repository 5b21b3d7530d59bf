"""The arguments that several commands share."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import typer

from policy_check.base.errors import UsageError
from policy_check.report.formats import FormatName

Words = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="PATH", help="The folder to check (default: the current project), and a policy's own flags."
    ),
]
Path = Annotated[str | None, typer.Argument(metavar="PATH", help="The project; by default, the current one.")]
Policies = Annotated[
    list[str] | None, typer.Option("--policy", metavar="NAME|FILE", help="A bundled policy or a file. Repeatable.")
]
PolicyArguments = Annotated[list[str] | None, typer.Argument(metavar="POLICY", help="The same as --policy.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="PARAM=VALUE", help="Set a parameter. Repeatable.")
]
AllowedPaths = Annotated[
    list[str] | None, typer.Option("--allow-path", metavar="DIR", help="Let policies reach this folder too.")
]
AllowedVariables = Annotated[
    list[str] | None, typer.Option("--allow-env", metavar="NAME", help="Let policies read this environment variable.")
]
Processes = Annotated[
    int | None, typer.Option("--jobs", metavar="N", min=1, help="Check logs on at most this many processes.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Check unchanged logs again too.")]
DataFormat = Annotated[Literal["text", "json"], typer.Option("--format", help="How to print the result.")]
ReportFormat = Annotated[FormatName, typer.Option("--format", help="How to print the report.")]
FailOn = Annotated[
    Literal["error", "warning", "info", "never"], typer.Option(help="Exit 1 on a finding this serious or more.")
]
Outputs = Annotated[
    list[str] | None, typer.Option("--output", metavar="FORMAT=FILE", help="Write the report here too. Repeatable.")
]
Query = Annotated[str | None, typer.Option("--query", metavar="JMESPATH", help="Print only this part.")]


def queried(data: Any, query: str | None) -> Any:
    if query is None:
        return data
    import jmespath

    try:
        return jmespath.search(query, data)
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        raise UsageError(f"--query: {error}") from error
