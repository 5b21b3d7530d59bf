"""`policy-check rules`."""

from typing import Annotated, Literal

import typer

from policy_check.authoring.catalogue import notes_on, summary_of
from policy_check.authoring.reference import reference_page
from policy_check_cli.arguments import Path, Policies
from policy_check_cli.jobs import policies_from
from policy_check_cli.output import print_json, say, table
from policy_check_cli.registry import new_app

app = new_app()


@app.command()
def rules(
    path: Path = None,
    policies: Policies = None,
    format_name: Annotated[
        Literal["text", "json", "markdown"], typer.Option("--format", help="`markdown` is a whole reference page.")
    ] = "text",
) -> None:
    """List the rules, with their effective severities."""
    chosen = policies_from(path, policies)
    if format_name == "json":
        print_json([summary_of(policy, rule) for policy in chosen for rule in policy.rules])
    elif format_name == "markdown":
        say("\n".join(map(reference_page, chosen)).rstrip())
    else:
        for policy in chosen:
            summaries = (summary_of(policy, rule) for rule in policy.rules)
            rows = ((rule["code"], rule["severity"], rule["name"], notes_on(rule)) for rule in summaries)
            say(f"{policy.name} {policy.version}", *table(rows, indent="  "))
