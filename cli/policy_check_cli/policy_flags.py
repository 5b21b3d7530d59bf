"""A policy's own flags, which are known only once the policy is loaded."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from policy_check.base.errors import UsageError, did_you_mean
from policy_check.policy.model import Flag, Policy
from policy_check.policy.values import from_text

HELP_WIDTH = 110


class UnknownFlagError(UsageError):
    def __init__(self, flag: str, known: Sequence[str]) -> None:
        super().__init__(f"there is no option {flag}", did_you_mean(flag, known) or "see --help")
        self.flag, self.known = flag, known


def guess_path(words: Sequence[str], exists: Callable[[str], bool]) -> str | None:
    """The word that is most likely PATH, before anything is known of the flags."""
    plain = [(before, word) for before, word in pairwise(["", *words]) if not word.startswith("-")]
    certain = [word for before, word in plain if not before.startswith("-") or "=" in before]
    return next(iter(certain or [word for _, word in reversed(plain) if exists(word)]), None)


def parse_words(words: Sequence[str], policies: Sequence[Policy]) -> tuple[str | None, dict[str, Any]]:
    """PATH, and the options by name."""
    known = {option.flag: option for policy in policies for option in policy.options.values()}
    paths, options = [], {}
    remaining = iter(words)
    for word in remaining:
        flag, equals, text = word.partition("=")
        if not word.startswith("-"):
            paths.append(word)
        elif flag not in known:
            raise UnknownFlagError(flag, list(known))
        else:
            option = known[flag]
            given = text if equals else None
            if given is None and option.type.type != "boolean":
                given = next(remaining, None)
            options[option.name] = _value(option, given)
    if len(paths) > 1:
        raise UsageError(f"there is more than one PATH: {', '.join(paths)}")
    return next(iter(paths), None), options


def flags_help(policy: Policy) -> str:
    import textwrap

    usages = {f"{option.flag} {option.placeholder}".strip(): option for option in policy.options.values()}
    width = max(map(len, usages), default=0) + 4
    rows = (
        textwrap.fill(f"  {usage}".ljust(width) + option.description, HELP_WIDTH, subsequent_indent=" " * width)
        for usage, option in usages.items()
    )
    return "\n".join([f"Options of {policy.name}:", *rows]) if usages else f"{policy.name} has no options of its own."


def _value(option: Flag, text: str | None) -> Any:
    if option.type.type == "boolean":
        if text is not None:
            raise UsageError(f"{option.flag} takes no value")
        return True
    if text is None:
        raise UsageError(f"{option.flag} needs a value: {option.placeholder}")
    return from_text(text, option.type)
