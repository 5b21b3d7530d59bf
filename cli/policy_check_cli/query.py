"""`--query`: choosing a part of a command's JSON."""

from typing import Annotated, Any

import typer

from policy_check.base.errors import UsageError

Query = Annotated[str | None, typer.Option("--query", metavar="JMESPATH", help="Print only this part.")]


def queried(data: Any, query: str | None) -> Any:
    if query is None:
        return data
    import jmespath

    try:
        return jmespath.search(query, data)
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        raise UsageError(f"--query: {error}") from error
