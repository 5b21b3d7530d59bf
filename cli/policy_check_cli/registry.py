"""The commands. Each is a module of its name in `commands`, with an `app`, imported only when it is run."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from policy_check.base.errors import UsageError

if TYPE_CHECKING:
    import typer

PROGRAM = "policy-check"

COMMANDS = {
    "rules": "List the rules.",
    "explain": "Show a rule, or why a finding fired.",
    "config": "Show each effective setting, and where it was set.",
    "init": "Write an override file, or a copy of a bundled policy.",
    "use": "Copy a policy from a git repository, and pin it.",
    "update": "Show what a pinned policy's new version changes, and move the pin.",
    "baseline": "Accept today's findings, so that only new ones fail.",
    "snapshot": "Show the data that the rules see.",
    "eval": "Evaluate an expression.",
    "lint": "Find mistakes in a policy.",
    "test": "Run the rules' examples.",
    "hook": "Tell a coding agent what it broke; install that in an agent.",
    "fleet": "Check many projects, and show one row for each.",
    "watch": "Report new findings as they appear.",
    "diff": "Compare two policies, and what they make of recorded runs.",
    "audit": "List, explain, replay and verify recorded runs.",
    "undo": "Put back what a repair changed.",
    "serve": "Show findings and repairs in a browser.",
    "mcp": "Offer the policies as tools to a model.",
    "completion": "Print a shell's completion script.",
}

SHARED_OPTIONS = ("--policy", "--format", "--set")
"""The options that may come before a command's name."""

TAKES_POLICY_FLAGS = {"ignore_unknown_options": True}
"""The context settings of a command that leaves a policy's own flags among its arguments."""

EXTRAS = {"panel": ("starlette", "uvicorn"), "mcp": ("mcp", "mcp_types")}
"""The modules that each optional extra installs."""


def new_app() -> typer.Typer:
    import typer

    return typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"max_content_width": 120})


def require_extra(extra: str) -> None:
    from importlib.util import find_spec

    if not all(map(find_spec, EXTRAS[extra])):
        hint = f'in a checkout of policy-check, run: pip install ".[{extra}]"'
        raise UsageError(f"this command needs the `{extra}` extra", hint)


def split_command(arguments: list[str]) -> tuple[str | None, list[str]]:
    """Returns the command's name (None for a check) and its arguments."""
    return (arguments[0], arguments[1:]) if arguments and arguments[0] in COMMANDS else (None, arguments)


def load_command(name: str | None) -> Any:
    import typer

    return typer.main.get_command(import_module(f"{__package__}.commands.{name or 'check'}").app)


def run_command(arguments: list[str]) -> int:
    """Runs a command without typer's `main`, which exits 1 on a closed pipe. Here, 1 means findings."""
    import typer

    name, rest = split_command(_command_first(arguments))
    command = load_command(name)
    try:
        with command.make_context(f"{PROGRAM} {name}" if name else PROGRAM, rest) as context:
            status: int | None = command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        raise UsageError(f"{error.format_message()} See --help.") from error
    return status or 0


def _command_first(arguments: list[str]) -> list[str]:
    """`--policy NAME rules` means `rules --policy NAME`."""
    rest = arguments
    while rest and rest[0].partition("=")[0] in SHARED_OPTIONS:
        rest = rest[1 if "=" in rest[0] else 2 :]
    return rest + arguments[: -len(rest)] if rest and rest[0] in COMMANDS else arguments
