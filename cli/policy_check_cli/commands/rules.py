"""`policy-check rules`."""

from typing import Annotated, Literal

import typer

from policy_check.authoring.catalogue import notes_on, summary_of
from policy_check.authoring.reference import reference_page, usage_of, vocabulary_page
from policy_check.authoring.vocabulary import vocabulary_of
from policy_check.policy.model import Policy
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
    vocabulary: Annotated[
        bool, typer.Option("--vocabulary", help="List the sources, views and functions instead.")
    ] = False,
) -> None:
    """List the rules, with their effective severities."""
    chosen = policies_from(path, policies)
    if vocabulary:
        _print_vocabulary(chosen, format_name)
    elif format_name == "json":
        print_json([summary_of(policy, rule) for policy in chosen for rule in policy.rules])
    elif format_name == "markdown":
        say("\n".join(map(reference_page, chosen)).rstrip())
    else:
        for policy in chosen:
            summaries = (summary_of(policy, rule) for rule in policy.rules)
            rows = ((rule["code"], rule["severity"], rule["name"], notes_on(rule)) for rule in summaries)
            say(f"{policy.name} {policy.version}", *table(rows, indent="  "))


def _print_vocabulary(policies: list[Policy], format_name: str) -> None:
    if format_name == "json":
        print_json([entry for policy in policies for entry in vocabulary_of(policy)])
    elif format_name == "markdown":
        say("\n".join(map(vocabulary_page, policies)).rstrip())
    else:
        for policy in policies:
            say(f"{policy.name} {policy.version}")
            for entry in vocabulary_of(policy):
                say(
                    f"  {entry['kind']} {usage_of(entry)}",
                    *([f"      {entry['description']}"] if entry["description"] else []),
                )
