"""`policy-check lint`."""

from policy_check.authoring.lint import lint
from policy_check.policy.places import PolicyError
from policy_check.policy.texts import display
from policy_check.report.printable import counted
from policy_check_cli.arguments import DataFormat, Policies, PolicyArguments
from policy_check_cli.jobs import authored_policies
from policy_check_cli.output import print_json, say
from policy_check_cli.registry import new_app

app = new_app()


@app.command()
def lint_policies(files: PolicyArguments = None, policies: Policies = None, format_name: DataFormat = "text") -> int:
    """Find mistakes in policies or override files. Exits 1 if there are any, and 2 if a policy cannot load."""
    try:
        chosen = authored_policies([*(files or ()), *(policies or ())])
        problems = [problem for policy in chosen for problem in lint(policy)]
        status = int(bool(problems))
    except PolicyError as error:
        problems, status = [error], 2
    if format_name == "json":
        print_json({"problems": [_as_json(problem) for problem in problems]})
    else:
        say(*(f"{problem}\n" for problem in problems), counted(len(problems), "problem"))
    return status


def _as_json(problem: PolicyError) -> dict[str, object]:
    place = {"path": display(problem.path), "line": problem.line, "column": problem.column}
    return {**place, "message": problem.problem, "hint": problem.hint or None}
