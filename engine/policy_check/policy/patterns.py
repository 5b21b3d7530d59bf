"""Named regular expressions that are made of one another."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from policy_check.base.errors import UsageError, did_you_mean
from policy_check.base.limits import MAX_PATTERN_LENGTH
from policy_check.policy.model import Parameter, Policy

PATTERN = "pattern"

_REFERENCE = re.compile(r"\\.|\(\?&(\w+)\)", re.DOTALL)
_LEADING_FLAGS = re.compile(r"\s*\(\?([imsx]+)\)")


def written_patterns(params: Mapping[str, Parameter]) -> dict[str, str]:
    return {name: parameter.value for name, parameter in params.items() if parameter.type.type == PATTERN}


def expanded_patterns(params: Mapping[str, Parameter]) -> dict[str, str]:
    written = written_patterns(params)
    return {name: expand(name, written) for name in written}


def with_parameters(policy: Policy, params: dict[str, Parameter]) -> Policy:
    return policy._replace(params=params, patterns=expanded_patterns(params))


def references(pattern: str) -> set[str]:
    return {name for name in _REFERENCE.findall(pattern) if name}


def with_references(pattern: str, rename: Callable[[str], str]) -> str:
    return _REFERENCE.sub(lambda found: f"(?&{rename(found[1])})" if found[1] else found[0], pattern)


def with_inner_patterns(names: set[str], params: Mapping[str, Parameter]) -> set[str]:
    """These parameters, and the patterns that those among them are made of."""
    found, patterns = set(names), written_patterns(params)
    while more := {inner for name in found & patterns.keys() for inner in references(patterns[name])} - found:
        found |= more
    return found


def expand(name: str, written: Mapping[str, str], within: tuple[str, ...] = ()) -> str:
    """A pattern with each `(?&other)` replaced by that pattern."""
    if name in within:
        raise UsageError(f"patterns use each other in a circle: {' -> '.join((*within, name))}")
    if name not in written:
        raise UsageError(f"there is no pattern `{name}`", did_you_mean(name, written))

    def replace(reference: re.Match[str]) -> str:
        return _as_group(expand(reference[1], written, (*within, name))) if reference[1] else reference[0]

    expanded = _REFERENCE.sub(replace, written[name])
    if len(expanded) > MAX_PATTERN_LENGTH:
        raise UsageError(f"pattern `{name}` expands to more than {MAX_PATTERN_LENGTH:,} characters")
    return expanded


def _as_group(pattern: str) -> str:
    """Its flags stay inside the group, and an outer `(?x)` stays outside, where it cannot swallow the spaces."""
    leading = _LEADING_FLAGS.match(pattern)
    flags, body = (leading[1], pattern[leading.end() :]) if leading else ("", pattern)
    return f"(?{flags}:{body}\n)" if "x" in flags else f"(?{flags}-x:{body})"
