"""The arguments that several commands share, and how they become jobs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import typer

from policy_check.cli.policy_flags import UnknownFlagError, guess_path, parse_words
from policy_check.engine.discovery import Project, UnrecognisedError, configured
from policy_check.engine.errors import UsageError
from policy_check.engine.evaluate.job import Job
from policy_check.engine.policy.model import Policy
from policy_check.engine.policy.texts import bundled_names
from policy_check.engine.policy.values import from_text
from policy_check.engine.report.formats import FormatName

Words = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="PATH", help="The folder to check (default: the current project), and a policy's own flags."
    ),
]
Path = Annotated[str | None, typer.Argument(metavar="PATH", help="The project; by default, the current one.")]
Policies = Annotated[
    list[str] | None, typer.Option("--policy", metavar="NAME|FILE", help="A bundled policy or a file. Repeatable.")
]
PolicyArguments = Annotated[list[str] | None, typer.Argument(metavar="POLICY", help="The same as --policy.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="PARAM=VALUE", help="Set a parameter. Repeatable.")
]
AllowedPaths = Annotated[
    list[str] | None, typer.Option("--allow-path", metavar="DIR", help="Let policies reach this folder too.")
]
AllowedVariables = Annotated[
    list[str] | None, typer.Option("--allow-env", metavar="NAME", help="Let policies read this environment variable.")
]
Processes = Annotated[
    int | None, typer.Option("--jobs", metavar="N", min=1, help="Check logs on at most this many processes.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Check unchanged logs again too.")]
DataFormat = Annotated[Literal["text", "json"], typer.Option("--format", help="How to print the result.")]
ReportFormat = Annotated[FormatName, typer.Option("--format", help="How to print the report.")]
FailOn = Annotated[
    Literal["error", "warning", "info", "never"], typer.Option(help="Exit 1 on a finding this serious or more.")
]
Outputs = Annotated[
    list[str] | None, typer.Option("--output", metavar="FORMAT=FILE", help="Write the report here too. Repeatable.")
]


def jobs_from(
    words: Sequence[str] | None,
    policies: Sequence[str] | None,
    settings: Sequence[str] | None = None,
    allowed_paths: Sequence[str] | None = None,
    allowed_variables: Sequence[str] | None = None,
) -> list[Job]:
    def jobs_of(references: Sequence[str]) -> list[Job]:
        def discover(path: str | None) -> list[Job]:
            return Project(path, allowed_paths or ()).jobs(references, allowed_variables or ())

        # Only the policies can tell their flags' values from PATH, and PATH can decide which policies run.
        guess = guess_path(words or (), os.path.exists)
        jobs = discover(guess)
        path, options = parse_words(words or (), [job.policy for job in jobs])
        if path != guess:
            jobs = discover(path)
        return configured(jobs, _params(settings or (), [job.policy for job in jobs]), options)

    try:
        return jobs_of(policies or ())
    except (UnrecognisedError, UnknownFlagError):
        if policies or not (owner := _bundled_owner(words or ())):
            raise
    return jobs_of([owner])


def _bundled_owner(words: Sequence[str]) -> str | None:
    """The bundled policy that has all the flags among these words, if they hold any."""
    flags = {word.partition("=")[0] for word in words if word.startswith("--")}
    for name in bundled_names() if flags else ():
        if flags <= {option.flag for option in Project(None).load(name).options.values()}:
            return name
    return None


def policies_from(
    path: str | None, references: Sequence[str] | None, settings: Sequence[str] | None = None
) -> list[Policy]:
    """For commands about policies, which need no target. Away from any project they speak of all the bundled ones."""
    project = Project(path)
    policies = project.policies(references or ()) or [project.load(name) for name in bundled_names()]
    jobs = configured([Job(policy, "") for policy in policies], _params(settings or (), policies), {})
    return [job.policy for job in jobs]


def _params(settings: Sequence[str], policies: Sequence[Policy]) -> dict[str, Any]:
    types = {name: parameter.type for policy in policies for name, parameter in policy.params.items()}
    params = {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not equals:
            raise UsageError(f"--set takes PARAM=VALUE, not `{setting}`")
        params[name] = from_text(text, types[name]) if name in types else text
    return params
