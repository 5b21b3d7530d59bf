"""`policy-check hook install` and `uninstall`, and the help. An agent's events are answered in `hook_events`."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

from policy_check.policy.texts import display
from policy_check.run.discovery import Project
from policy_check.run.hook.agents import load_protocols
from policy_check.run.hook.install import InstallPlan, apply_plan, plan_install, plan_uninstall
from policy_check_cli.arguments import AllowedPaths, AllowedVariables, Policies
from policy_check_cli.hook_events import FLAGS, answer_agent, is_from_agent
from policy_check_cli.output import say
from policy_check_cli.registry import PROGRAM, new_app

PROTOCOLS = load_protocols()
AGENTS = ", ".join(PROTOCOLS.agents)

AgentName = Annotated[str, typer.Argument(metavar="AGENT", help=f"One of {AGENTS}.")]
ForUser = Annotated[bool, typer.Option("--user", help="In your own settings, for every project.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes as a diff; write nothing.")]

app = new_app()


@app.callback(invoke_without_command=True)
def hook(
    context: typer.Context,
    agent: Annotated[str | None, typer.Option(metavar="AGENT", help="The agent that sends the event.")] = None,
    policies: Policies = None,
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
) -> None:
    """Answer a coding agent's event on standard input, and tell it what it broke. It always exits 0."""
    if context.invoked_subcommand is None and is_from_agent(()):
        # Only `--policy NAME hook`, with the flag first, comes this way.
        values = ([agent] if agent else [], policies, allowed_paths, allowed_variables)
        answer_agent([f"{flag}={value}" for flag, own in zip(FLAGS, values, strict=True) for value in own or ()])
    elif context.invoked_subcommand is None:
        say(context.get_help())


@app.command()
def install(name: AgentName, for_user: ForUser = False, dry_run: DryRun = False) -> None:
    """Add the hook to an agent's settings in this project. Every other setting is kept."""
    agent = PROTOCOLS.agent_named(name.lower())
    program = _program()
    plan = plan_install(agent, None if for_user else _project_folder(), program)
    if program != PROGRAM and not for_user:
        plan.notices.append(f"the hook runs {program}, which others may not have; with {PROGRAM} on PATH, it runs that")
    _carry_out(plan, f"The hook is installed in {agent.title} already.", dry_run=dry_run)


@app.command()
def uninstall(name: AgentName, for_user: ForUser = False, dry_run: DryRun = False) -> None:
    """Remove what `install` added."""
    agent = PROTOCOLS.agent_named(name.lower())
    plan = plan_uninstall(agent, None if for_user else _project_folder())
    _carry_out(plan, f"The hook is not installed in {display(plan.folder.as_posix())}.", dry_run=dry_run)


def _carry_out(plan: InstallPlan, if_unchanged: str, *, dry_run: bool) -> None:
    if not plan.changes:
        say(if_unchanged)
    elif dry_run:
        say(*(change.diff.replace("\r\n", "\n") for change in plan.changes), "This was a dry run: nothing was written.")
    else:
        apply_plan(plan)
        say(*(f"{'Removed' if new is None else 'Wrote'} {display(path.as_posix())}" for path, _, new in plan.changes))
    say(*(f"Note: {notice}" for notice in plan.notices))


def _project_folder() -> str:
    """Where the agent is started: the folder that a bundled policy recognises, or else the repository's root."""
    project = Project(None)
    return project.marked_folder() or project.root


def _program() -> str:
    """The bare name works for a whole team, but not from a virtual environment, which the agent may lack."""
    scripts = sysconfig.get_path("scripts")
    found = shutil.which(PROGRAM)
    if found and not (sys.prefix != sys.base_prefix and os.path.samefile(os.path.dirname(found), scripts)):
        return PROGRAM
    own = shutil.which(PROGRAM, path=scripts)
    # Forward slashes pass through every shell that an agent may use on Windows.
    path = Path(own or sys.executable).as_posix()
    quoted = f'"{path}"' if os.name == "nt" and " " in path else path if os.name == "nt" else shlex.quote(path)
    return quoted if own else f"{quoted} -P -m policy_check_cli"
