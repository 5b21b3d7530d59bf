"""`policy-check rules`."""

from typing import Any

from policy_check.cli.arguments import DataFormat, Path, Policies, policies_from
from policy_check.cli.commands import new_app
from policy_check.cli.output import print_json, say, table
from policy_check.engine.authoring.catalogue import summary_of
from policy_check.engine.policy.model import DEFAULT_MODE, flag_of

app = new_app()


@app.command()
def rules(path: Path = None, policies: Policies = None, format_name: DataFormat = "text") -> None:
    """List the rules, with their effective severities."""
    chosen = policies_from(path, policies)
    if format_name == "json":
        print_json([summary_of(policy, rule) for policy in chosen for rule in policy.rules])
        return
    for policy in chosen:
        rows = [_row(summary_of(policy, rule)) for rule in policy.rules]
        say(f"{policy.name} {policy.version}", *table(rows, indent="  "))


def _row(rule: dict[str, Any]) -> list[str]:
    flags = [] if DEFAULT_MODE in rule["modes"] else [f"with {flag_of(mode)}" for mode in rule["modes"]]
    return [rule["code"], rule["severity"], rule["name"], ", ".join(flags + ["repairable"] * bool(rule["repairs"]))]
