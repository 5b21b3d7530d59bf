"""`policy-check test`."""

from policy_check.authoring.testing import coverage_of, run_examples
from policy_check_cli.arguments import DataFormat, Policies, PolicyArguments
from policy_check_cli.jobs import policies_from
from policy_check_cli.output import print_json, say
from policy_check_cli.registry import new_app

FAILURE_KEYS = ("policy", "code", "where", "about", "problems")

app = new_app()


@app.command()
def run_tests(files: PolicyArguments = None, policies: Policies = None, format_name: DataFormat = "text") -> int:
    """Run the rules' examples. Fails on a missing or an extra finding, and on a rule without examples."""
    chosen = policies_from(None, [*(files or ()), *(policies or ())])
    results = [run_examples(policy) for policy in chosen]
    coverage = {policy.name: coverage_of(policy, own) for policy, own in zip(chosen, results, strict=True)}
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
