"""The flags that can be read only once the policies are loaded: their own, and those that give way to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from policy_check.base.errors import UsageError, did_you_mean
from policy_check.policy.model import Flag, ValueType
from policy_check.policy.values import from_text

HELP_WIDTH = 110

_SWITCH, _TEXT = ValueType("boolean"), ValueType("string")
ENGINE_FLAGS = (
    Flag("only", _TEXT, "Report and repair only these rules.", "CODE[,CODE]"),
    Flag("base", _TEXT, "Count only what the merge base with this git revision does not have.", "REF"),
    Flag("stdin", _SWITCH, "Check standard input in the place of the file PATH. With `-` as PATH it has no name.", ""),
    Flag("all", _SWITCH, "Show every finding in the text report; fold none.", ""),
    Flag("no_fast_path", _SWITCH, "Examine every record of a log rule by rule.", ""),
)
"""Flags of a check that are read with the policies' own, so that a policy's flag of the same name wins."""


class UnknownFlagError(UsageError):
    def __init__(self, flag: str, known: Sequence[str]) -> None:
        super().__init__(f"there is no option {flag}", did_you_mean(flag, known) or "see --help")
        self.flag, self.known = flag, known


def guess_path(words: Sequence[str], exists: Callable[[str], bool]) -> str | None:
    """The word that is most likely PATH, before anything is known of the flags."""
    with_values = {option.flag for option in ENGINE_FLAGS if option.placeholder}
    pairs = pairwise(["", *words])
    plain = [(before, word) for before, word in pairs if _is_plain(word) and before not in with_values]
    certain = [word for before, word in plain if not before.startswith("-") or "=" in before]
    return next(iter(certain or [word for _, word in reversed(plain) if exists(word)]), None)


def parse_words(words: Sequence[str], flags: Iterable[Flag]) -> tuple[str | None, dict[str, Any]]:
    """PATH, and the options by name. Of two flags with one name, the later counts."""
    known = {option.flag: option for option in flags}
    paths, options = [], {}
    remaining = iter(words)
    for word in remaining:
        flag, equals, text = word.partition("=")
        if _is_plain(word):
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


def flags_help(owner: str, flags: Iterable[Flag]) -> str:
    import textwrap

    usages = {f"{option.flag} {option.placeholder}".strip(): option for option in flags}
    width = max(map(len, usages), default=0) + 4
    rows = (
        textwrap.fill(f"  {usage}".ljust(width) + option.description, HELP_WIDTH, subsequent_indent=" " * width)
        for usage, option in usages.items()
    )
    return "\n".join([f"Options of {owner}:", *rows]) if usages else f"{owner} has no options of its own."


def _is_plain(word: str) -> bool:
    return word == "-" or not word.startswith("-")


def _value(option: Flag, text: str | None) -> Any:
    if option.type.type == "boolean":
        if text is not None:
            raise UsageError(f"{option.flag} takes no value")
        return True
    if text is None:
        raise UsageError(f"{option.flag} needs a value: {option.placeholder}")
    return from_text(text, option.type)
