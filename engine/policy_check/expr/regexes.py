"""Regular expressions: the `regex` package, with RE2's meaning of `\\d`, `\\w`, `\\s`, `\\b` and `$`."""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from policy_check.base.errors import EvaluationError
from policy_check.base.limits import MAX_REGEX_SIZE
from policy_check.expr.budget import ITEM_STEPS, charge

if TYPE_CHECKING:
    from regex import Pattern

_STEPS_PER_CHARACTER = 1_000

_CLASSES = {"d": "0-9", "w": "0-9A-Za-z_", "s": r"\t\n\f\r\x20"}
_COMPLEMENTS = {
    "D": r"\x00-\x2f\x3a-\U0010ffff",
    "W": r"\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\U0010ffff",
    "S": r"\x00-\x08\x0b\x0e-\x1f\x21-\U0010ffff",
}
_IN_CLASS = _CLASSES | _COMPLEMENTS
_OUTSIDE_CLASS = {
    **{letter: f"[{members}]" for letter, members in _CLASSES.items()},
    **{letter.upper(): f"[^{members}]" for letter, members in _CLASSES.items()},
    "b": r"(?a:\b)",
    "B": r"(?a:\B)",
    "z": r"\Z",
}

_ESCAPE = r"\\x\{[0-9a-fA-F]{1,6}\}|\\."
_TOKEN = rf"""(?sx)
    (?P<escape> {_ESCAPE} )
  | (?P<set> \[ \^? \]? (?: \[:\^?[a-z]+:\] | \\. | [^\]\\] )*+ \] )
  | (?P<flags> \(\? (?P<on>[imsx]*) (?: - (?P<off>[imsx]+) )? [:)] )
  | (?P<unsupported> \(\? (?: (?:&|P>)\w+ | [-+\w]+ ) [:)] )
  | (?P<repeat> \+ | \{{ (?P<least>[0-9]+) (?:,[0-9]*)? \}} )
  | (?P<comment> \(\?\# [^)]* \) )
  | (?P<other> . )
"""


Precompiled = dict[tuple[str, str], bytes]
"""Pickled patterns, by the version of `regex` and their text. Loading one is far quicker than compiling it."""

_precompiled: Precompiled = {}


def precompile(texts: Iterable[str]) -> Precompiled:
    import regex

    return {(regex.__version__, text): pickle.dumps(compiled(text)) for text in texts}


def adopt(precompiled: Precompiled) -> None:
    _precompiled.update(precompiled)


def check_regex(text: str) -> None:
    """Raises EvaluationError, with the cause, unless the text is a regular expression."""
    compiled(text)


@lru_cache(maxsize=2048)
def compiled(text: str) -> Pattern[str]:
    import regex

    if pickled := _precompiled.get((regex.__version__, text)):
        pattern: Pattern[str] = pickle.loads(pickled)
        return pattern
    try:
        return regex.compile(_Rewriter(text).rewrite(), regex.VERSION0, cache_pattern=False)
    except regex.error as error:
        # Its position would be one in the rewritten text.
        cause = str(error).partition(" at position ")[0]
    except RecursionError:
        cause = "it is nested too deeply"
    # The package lets these escape for some malformed patterns.
    except (ValueError, LookupError, OverflowError, AttributeError, RuntimeError, TypeError):
        cause = "it is malformed"
    raise EvaluationError(f"bad regular expression: {cause}")


class _Group:
    def __init__(self, flags: set[str]) -> None:
        self.flags = flags
        self.size = self.last_size = 0

    def add(self, size: int) -> None:
        self.size += size
        self.last_size = size


class _Rewriter:
    """Rewrites what the two dialects read differently. What `$` and `#` mean depends on the flags of their group."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.groups = [_Group(set())]

    def rewrite(self) -> str:
        tokens, parts = re.compile(_TOKEN), []
        while token := tokens.match(self.text, self.position):
            self.position = token.end()
            parts.append(self._token(token))
            # The package writes a repeat out once more than its least count, so nested ones multiply.
            if self.groups[-1].size > MAX_REGEX_SIZE:
                raise EvaluationError("bad regular expression: it is too large, or repeats too many times")
        charge(_STEPS_PER_CHARACTER * len(self.text) + self.groups[0].size * ITEM_STEPS)
        return "".join(parts)

    def _token(self, token: re.Match[str]) -> str:
        text, group = token[0], self.groups[-1]
        if token["unsupported"]:
            # Recursion can take gigabytes before the time limit, and other flags change the syntax.
            raise EvaluationError(f"bad regular expression: `{text}` is not supported; the flags are i, m, s and x")
        if token["flags"] or text in "()":
            self._bracket(token)
        elif token["repeat"]:
            repeated = group.last_size * (int(token["least"] or 1) + 1)
            group.size -= group.last_size
            group.add(repeated)
        elif text == "#" and "x" in group.flags:
            line_end = self.text.find("\n", self.position)
            self.position = line_end if line_end >= 0 else len(self.text)
            return ""
        elif not token["comment"] and not (text.isspace() and "x" in group.flags):
            group.add(1)
        if token["escape"]:
            return _escape(text, _OUTSIDE_CLASS)
        if token["set"]:
            return re.sub(_ESCAPE, lambda escape: _escape(escape[0], _IN_CLASS), text)
        return r"\Z" if text == "$" and "m" not in group.flags else text

    def _bracket(self, token: re.Match[str]) -> None:
        flags = (self.groups[-1].flags | set(token["on"] or "")) - set(token["off"] or "")
        if not token[0].endswith(")"):
            self.groups.append(_Group(flags))
        elif token["flags"]:
            self.groups[-1].flags = flags
        elif len(self.groups) > 1:
            closed = self.groups.pop()
            self.groups[-1].add(closed.size + 1)


def _escape(text: str, meanings: dict[str, str]) -> str:
    return rf"\U{text[3:-1]:0>8}" if text.startswith(r"\x{") else meanings.get(text[1], text)
