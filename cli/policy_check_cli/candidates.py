"""What may come next on a command line. It is read off the commands and the policies, so it cannot drift."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress
from itertools import pairwise
from typing import Any

from policy_check.base.errors import PolicyCheckError
from policy_check.policy.model import Policy
from policy_check.policy.texts import bundled_names
from policy_check.report.formats import FORMAT_NAMES
from policy_check.run.discovery import Project
from policy_check_cli.policy_flags import guess_path
from policy_check_cli.registry import COMMANDS, load_command, split_command

Candidates = dict[str, str]
"""Each word, with its description."""

FILES = "/files"
"""Among the candidates, this asks the shell to add the names of files."""


def candidates_for(line: str) -> Candidates:
    """`line` ends at the cursor."""
    *before, word = _split(line)[1:] or [""]
    flag, equals, value = word.partition("=")
    if flag.startswith("--") and equals:
        found = _Command(before).values(flag, value) or {}
        found = {each if each == FILES else f"{flag}={each}": about for each, about in found.items()}
    else:
        found = _Command(before).after(word) | ({} if before else COMMANDS)
    return {each: about for each, about in found.items() if each == FILES or each.startswith(word)}


def _split(line: str) -> list[str]:
    """The last word is the one at the cursor, even if it is empty or its quote is still open."""
    for closing in ("", '"', "'"):
        with suppress(ValueError):
            return [word.removesuffix("\0") for word in shlex.split(f"{line}\0{closing}")]
    return []


class _Command:
    """The command that some words name, with the words that follow its name."""

    def __init__(self, words: list[str]) -> None:
        name, words = split_command(words)
        command = load_command(name)
        while words and words[0] in getattr(command, "commands", {}):
            command, words = command.commands[words[0]], words[1:]
        self.command = command
        self.words = words
        options = (each for each in self.command.params if each.param_type_name == "option" and not each.hidden)
        self.options = {flag: option for option in options for flag in option.opts if flag.startswith("--")}

    def after(self, word: str) -> Candidates:
        if self.words and (values := self.values(self.words[-1], word)) is not None:
            return values
        if word.startswith("-"):
            own = {flag: option.help or "" for flag, option in self.options.items()}
            return {"--help": "Show the help.", **own, **{o.flag: o.description for o in self._policy_options()}}
        if hasattr(self.command, "commands"):
            return {name: command.get_short_help_str() for name, command in self.command.commands.items()}
        arguments = (each for each in self.command.params if each.param_type_name == "argument")
        return {word: about for argument in arguments for word, about in self._values_of(argument, "").items()}

    def values(self, flag: str, typed: str) -> Candidates | None:
        """Returns the values that the flag may take, or None if it takes no value."""
        if option := self.options.get(flag):
            return None if option.is_flag else self._values_of(option, typed)
        if flag.startswith("--") and any(o.flag == flag and o.placeholder for o in self._policy_options()):
            return {}
        return None

    def _values_of(self, parameter: Any, typed: str) -> Candidates:
        """Chooses the candidates by the parameter's placeholder in the help."""
        if choices := getattr(parameter.type, "choices", None):
            return dict.fromkeys(choices, "")
        match parameter.metavar:
            case "NAME|FILE" | "POLICY":
                return dict.fromkeys([*bundled_names(), FILES], "")
            case "NAME" if "--copy" in parameter.opts:
                return dict.fromkeys(bundled_names(), "")
            case "FORMAT=FILE" if "=" not in typed:
                return {f"{name}=": "" for name in FORMAT_NAMES}
            case "PARAM=VALUE":
                return {f"{name}=": "" for policy in self._policies() for name in policy.params if "=" not in typed}
        return {FILES: ""} if any(word in (parameter.metavar or "") for word in ("PATH", "FILE", "DIR")) else {}

    def _policy_options(self) -> list[Any]:
        takes_them = self.command.context_settings.get("ignore_unknown_options")
        return [option for policy in self._policies() for option in policy.options.values()] if takes_them else []

    def _policies(self) -> list[Policy]:
        """Returns the policies that the line would run as it stands."""
        words = [part for word in self.words for part in (word.split("=", 1) if word.startswith("--") else [word])]
        named = [value for flag, value in pairwise(words) if flag == "--policy"]
        try:
            return Project(guess_path(words, os.path.isdir)).policies(named)
        except PolicyCheckError:
            return []
