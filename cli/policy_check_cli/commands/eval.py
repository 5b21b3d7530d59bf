"""`policy-check eval`."""

from typing import Annotated

import typer

from policy_check.authoring.inspection import empty_policy, needs_a_policy, value_of
from policy_check.evaluate.job import Job
from policy_check.run.discovery import Project
from policy_check.tree.disk import DiskTree
from policy_check_cli.arguments import AllowedPaths, AllowedVariables, DataFormat, Policies, Settings, Words
from policy_check_cli.jobs import jobs_from
from policy_check_cli.output import print_json, say
from policy_check_cli.registry import TAKES_POLICY_FLAGS, new_app

app = new_app()


@app.command(context_settings=TAKES_POLICY_FLAGS)
def evaluate(
    expression: Annotated[str, typer.Argument(metavar="EXPRESSION", help="It may read the policy's names.")],
    words: Words = None,
    policies: Policies = None,
    settings: Settings = None,
    format_name: DataFormat = "text",
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
) -> None:
    """Print the value of an expression."""
    if policies or words or settings or (needs_a_policy(expression) and Project(None).policies(())):
        job = jobs_from(words, policies, settings, allowed_paths, allowed_variables)[0]
    else:
        job = Job(empty_policy(), Project(None).start)
    value = value_of(expression, job, DiskTree())
    if isinstance(value, str) and format_name == "text":
        say(value)
    else:
        print_json(value)
