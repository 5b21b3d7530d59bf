"""`policy-check explain`."""

import json
import textwrap
from typing import Annotated, Any

import typer

from policy_check.cli.arguments import DataFormat, Path, Policies, Settings, policies_from
from policy_check.cli.commands import new_app
from policy_check.cli.output import print_json, say, table
from policy_check.engine.authoring.catalogue import explanation_of
from policy_check.engine.policy.model import rule_named

app = new_app()


@app.command()
def explain(
    what: Annotated[str, typer.Argument(metavar="CODE", help="A rule's code or name.")],
    path: Path = None,
    policies: Policies = None,
    settings: Settings = None,
    format_name: DataFormat = "text",
) -> None:
    """Show what a rule checks, the parameters that it depends on, and how it is written."""
    explanation = explanation_of(*rule_named(policies_from(path, policies, settings), what))
    if format_name == "json":
        print_json(explanation)
    else:
        _print_rule(explanation)


def _print_rule(rule: dict[str, Any]) -> None:
    say(f"{rule['code']} {rule['name']} ({rule['severity']}, policy {rule['policy']})", "")
    if rule["description"]:
        say(textwrap.fill(rule["description"], width=100), "")
    if rule["params"]:
        values = ((name, json.dumps(value, ensure_ascii=False)) for name, value in rule["params"].items())
        say("Parameters", *table(((name, textwrap.shorten(text, 90)) for name, text in values), indent="  "), "")
    say(f"Written at {rule['source']}", textwrap.indent(rule["text"], "  "))
