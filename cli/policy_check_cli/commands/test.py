"""`policy-check test`."""

from typing import Annotated

import typer

from policy_check.authoring.testing import coverage_of, run_examples
from policy_check.policy.model import rule_named
from policy_check_cli.arguments import DataFormat, Policies, PolicyArguments
from policy_check_cli.jobs import authored_policies
from policy_check_cli.output import print_json, say
from policy_check_cli.registry import new_app

FAILURE_KEYS = ("policy", "code", "where", "about", "problems")

app = new_app()


@app.command()
def run_tests(
    files: PolicyArguments = None,
    policies: Policies = None,
    only: Annotated[str | None, typer.Option(metavar="CODE[,CODE]", help="Run only these rules' examples.")] = None,
    format_name: DataFormat = "text",
) -> int:
    """Run the examples of policies or override files. Fails on a wrong result, and on a rule without examples."""
    chosen = authored_policies([*(files or ()), *(policies or ())])
    codes = [rule_named(chosen, word.strip())[1].code for word in only.split(",")] if only is not None else []
    results = [run_examples(policy, codes) for policy in chosen]
    coverage = {policy.name: coverage_of(policy, own, codes) for policy, own in zip(chosen, results, strict=True)}
    failed = [result for own in results for result in own if result.problems]
    passed = sum(map(len, results)) - len(failed)
    if format_name == "json":
        failures = [{key: getattr(result, key) for key in FAILURE_KEYS} for result in failed]
        print_json({"passed": passed, "failed": len(failed), "failures": failures, "coverage": coverage})
        return int(bool(failed))
    for result in failed:
        say(f"FAIL {result.code}  {result.where}  {result.about}".rstrip(), *(f"    {p}" for p in result.problems))
    for name, kinds in coverage.items():
        counts = (f"{kind['covered']} of {kind['total']} {noun}" for noun, kind in kinds.items() if kind["total"])
        say(f"{name}: examples cover {', '.join(counts) or 'nothing'}")
        say(*(f"    {noun} left: {', '.join(kind['missing'])}" for noun, kind in kinds.items() if kind["missing"]))
    say(f"{passed} passed, {len(failed)} failed")
    return int(bool(failed))
