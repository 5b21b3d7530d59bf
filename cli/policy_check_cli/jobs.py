"""From a command's arguments to the jobs or policies that they name."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from policy_check.base.errors import UsageError
from policy_check.evaluate.job import Job
from policy_check.policy.model import Flag, Policy
from policy_check.policy.texts import OVERRIDE_FILE, bundled_names
from policy_check.policy.values import from_text
from policy_check.run.discovery import STANDARD_INPUT, Project, UnrecognisedError, configured
from policy_check.tree import paths
from policy_check_cli.policy_flags import UnknownFlagError, guess_path, parse_words


def jobs_from(
    words: Sequence[str] | None,
    policies: Sequence[str] | None,
    settings: Sequence[str] | None = None,
    allowed_paths: Sequence[str] | None = None,
    allowed_variables: Sequence[str] | None = None,
) -> list[Job]:
    return read_words(words or (), policies or (), settings or (), allowed_paths or (), allowed_variables or ())[0]


def read_words(
    words: Sequence[str],
    policies: Sequence[str],
    settings: Sequence[str],
    allowed_paths: Sequence[str],
    allowed_variables: Sequence[str],
    engine_flags: Sequence[Flag] = (),
) -> tuple[list[Job], dict[str, Any]]:
    """Returns the jobs, and the values of those `engine_flags` that were given and are no policy's own."""

    def is_draft(path: str | None) -> bool:
        return bool(engine_flags) and (path in STANDARD_INPUT or "--stdin" in words)

    def jobs_of(references: Sequence[str]) -> tuple[list[Job], dict[str, Any]]:
        def discover(path: str | None) -> list[Job]:
            return Project(path, allowed_paths, is_draft=is_draft(path)).jobs(references, allowed_variables)

        # Only the policies can tell their flags' values from PATH, and PATH can decide which policies run.
        guess = guess_path(words, lambda word: is_draft(word) or os.path.exists(word))
        jobs = discover(guess)
        own_flags = {name: flag for job in jobs for name, flag in job.policy.options.items()}
        path, options = parse_words(words, [*engine_flags, *own_flags.values()])
        if path != guess:
            jobs = discover(path)
        others = {name: options.pop(name) for name in options.keys() - own_flags.keys()}
        return configured(jobs, _params(settings, [job.policy for job in jobs]), options), others

    try:
        return jobs_of(policies)
    except (UnrecognisedError, UnknownFlagError):
        if policies or not (owner := _bundled_owner(words, engine_flags)):
            raise
    return jobs_of([owner])


def _bundled_owner(words: Sequence[str], engine_flags: Sequence[Flag]) -> str | None:
    """The bundled policy that has all the flags among these words, if they hold any."""
    flags = {word.partition("=")[0] for word in words if word.startswith("--")}
    flags -= {option.flag for option in engine_flags}
    for name in bundled_names() if flags else ():
        if flags <= {option.flag for option in Project(None).load(name).options.values()}:
            return name
    return None


def policies_from(
    path: str | None, references: Sequence[str] | None, settings: Sequence[str] | None = None
) -> list[Policy]:
    """Returns the policies for a command that needs no target. Outside a project, those are all the bundled ones."""
    project = Project(path)
    policies = project.policies(references or ()) or [project.load(name) for name in bundled_names()]
    jobs = configured([Job(policy, "") for policy in policies], _params(settings or (), policies), {})
    return [job.policy for job in jobs]


def authored_policies(references: Sequence[str]) -> list[Policy]:
    """As `policies_from`; but an override file, of any name, stands for its policies as it changes them."""
    policies = [] if references else policies_from(None, ())
    for reference in dict.fromkeys(references):
        if _is_override_file(reference):
            project = Project(None)
            project.override_file = paths.real(reference)
            policies += project.policies(())
        else:
            policies += policies_from(None, [reference])
    return policies


def _is_override_file(reference: str) -> bool:
    from policy_check.policy.places import parsed

    if not os.path.isfile(reference):
        return False
    file = parsed(paths.real(reference), Project(None).read(reference, None)).at()
    return os.path.basename(reference) == OVERRIDE_FILE or (file.has("policies") and not file.has("name"))


def _params(settings: Sequence[str], policies: Sequence[Policy]) -> dict[str, Any]:
    types = {name: parameter.type for policy in policies for name, parameter in policy.params.items()}
    params = {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not equals:
            raise UsageError(f"--set takes PARAM=VALUE, not `{setting}`")
        params[name] = from_text(text, types[name]) if name in types else text
    return params
