"""`policy-check test`."""

from typing import Annotated

import typer

from policy_check.cli.arguments import DataFormat, Policies, policies_from
from policy_check.cli.commands import new_app
from policy_check.cli.output import print_json, say
from policy_check.engine.authoring.testing import run_examples

app = new_app()


@app.command()
def run_tests(
    files: Annotated[list[str] | None, typer.Argument(metavar="POLICY", help="As with --policy.")] = None,
    policies: Policies = None,
    format_name: DataFormat = "text",
) -> int:
    """Run the rules' examples. Fails on a missing or an extra finding, and on a rule without examples."""
    chosen = policies_from(None, [*(files or ()), *(policies or ())])
    results = [result for policy in chosen for result in run_examples(policy)]
    failed = [result for result in results if result.problems]
    passed = len(results) - len(failed)
    if format_name == "json":
        print_json({"passed": passed, "failed": len(failed), "failures": [result._asdict() for result in failed]})
    else:
        for result in failed:
            say(f"FAIL {result.code}  {result.where}  {result.about}".rstrip(), *(f"    {p}" for p in result.problems))
        say(f"{passed} passed, {len(failed)} failed")
    return int(bool(failed))
