"""The errors that a user is meant to read. Anything else that escapes is a bug."""

from __future__ import annotations

from collections.abc import Iterable


class PolicyCheckError(Exception):
    """Stops a command with exit status 2. The message names the file and the cause; the hint says what to do."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        separator = "\n    " if "\n" in self.message else "; "
        return self.message + separator + self.hint if self.hint else self.message


class UsageError(PolicyCheckError):
    """An argument or option is wrong."""


class EvaluationError(PolicyCheckError):
    """An expression has no value. `&&`, `||`, `all` and `exists` may absorb it, as in CEL."""

    # The origin, start and end of the part of the expression that failed.
    span: tuple[int, int, int] | None = None


class LimitError(PolicyCheckError):
    """A limit on size, work or time was reached. Never absorbed, so it cannot turn into a pass."""


class UnreadError(PolicyCheckError):
    """A file has a fault that the policy does not deal with. Never absorbed, so it cannot turn into a pass."""


class AccessError(PolicyCheckError):
    """A policy asked for something outside the target without a grant. Never absorbed."""

    is_foreseen = False
    """Whether the policy deals with that source being out of reach."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion for a misspelt word, or the empty string."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower_case, n=3, cutoff=0.6)
    close = close or [name for name in by_lower_case if len(word) > 2 and word.lower() in name][:3]
    return f"did you mean {' or '.join(f'`{by_lower_case[name]}`' for name in close)}?" if close else ""
