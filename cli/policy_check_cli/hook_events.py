"""`policy-check hook`, as an agent runs it. It does without typer, which is slow to import and exits 2 on a mistake."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from policy_check.base.errors import did_you_mean
from policy_check.run.hook.agents import Json, filled, load_protocols
from policy_check.run.hook.answer import Choices, answer_event
from policy_check.tree.disk import DiskTree
from policy_check_cli.output import complain

SUBCOMMANDS = ("install", "uninstall")
FLAGS = ("--agent", "--policy", "--allow-path", "--allow-env")
# An event carries a tool's whole input and output.
MAX_EVENT_BYTES = 256 * 1024 * 1024


def is_from_agent(arguments: Sequence[str]) -> bool:
    """Anything else is a person, who has named a subcommand or wants help."""
    first = arguments[0] if arguments else ""
    names_subcommand = first in SUBCOMMANDS or (first.isalpha() and did_you_mean(first, SUBCOMMANDS))
    return not (names_subcommand or {"--help", "-h"}.intersection(arguments) or (sys.stdin and sys.stdin.isatty()))


def answer_agent(arguments: Sequence[str]) -> int:
    """Always returns 0, since another status can stop the agent or replace a tool's result."""
    try:
        _answer(arguments)
    except Exception as error:
        if os.environ.get("POLICY_CHECK_DEBUG"):
            raise
        with suppress(OSError):
            complain(f"the hook failed: {error!r}; set POLICY_CHECK_DEBUG=1 for a traceback, and please report it")
    return 0


def _answer(arguments: Sequence[str]) -> None:
    agent_name, choices = _parse(arguments)
    protocols = load_protocols()
    event = protocols.event_in(sys.stdin.buffer.read(MAX_EVENT_BYTES) if sys.stdin else b"", agent_name)
    if event is None:
        return
    reply: Json = {}
    for kind, text in answer_event(event, protocols, choices, DiskTree())._asdict().items():
        if text and kind in event.agent.replies:
            reply |= filled(event.agent.replies[kind], text=text, event=event.name)
        elif text:
            sys.stderr.write(f"{text}\n")
    if reply:
        # Only ASCII, which no shell between here and the agent can decode wrongly.
        print(json.dumps(reply), flush=True)


def _parse(arguments: Sequence[str]) -> tuple[str | None, Choices]:
    values: dict[str, list[str]] = {flag: [] for flag in FLAGS}
    mistake = None
    words = iter(arguments)
    for word in words:
        flag, _, value = word.partition("=")
        if flag in values and (value := value or next(words, "")):
            values[flag].append(value)
        else:
            mistake = mistake or f"the hook cannot use `{word}`; it takes {', '.join(FLAGS)}, each with a value"
    agents, policies, allowed_paths, allowed_variables = map(tuple, values.values())
    return agents[-1] if agents else None, Choices(policies, allowed_paths, allowed_variables, mistake)
