"""Giving parameters new values, by the same rules for an override file and for `--set`."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from policy_check.base.errors import PolicyCheckError, UsageError, did_you_mean
from policy_check.policy.model import Location, Parameter, Policy
from policy_check.policy.patterns import PATTERN, expand, with_parameters, written_patterns
from policy_check.policy.texts import display
from policy_check.policy.values import checked


def digest_of(data: Any) -> str:
    """A digest of the content alone: comments, quoting and line ends do not change it."""
    return "sha256:" + hashlib.sha256(json.dumps(data, separators=(",", ":")).encode()).hexdigest()


def with_params(policy: Policy, values: Mapping[str, Any]) -> Policy:
    """The policy with some parameters set by the caller."""
    if not values:
        return policy
    params = dict(policy.params)
    for name, value in values.items():
        params[name] = changed(params, name, value, None)
    settings = {name: params[name].value for name in sorted(values)}
    return with_parameters(policy, params)._replace(digest=digest_of([policy.digest, settings]))


def changed(params: Mapping[str, Parameter], name: str, value: Any, set_at: Location | None) -> Parameter:
    if name not in params:
        raise UsageError(f"there is no parameter `{name}`", did_you_mean(name, params))
    parameter = params[name]
    if parameter.locked_at:
        raise UsageError(f"parameter `{name}` is locked by {display(parameter.locked_at.path)}")
    if parameter.type.type == "list" and isinstance(value, dict):
        if list(value) != ["extend"]:
            raise UsageError(f"`{name}` must be a list, or {{extend: [...]}} to add to it")
        added = checked(f"`{name}`", value["extend"], parameter.type)
        value = parameter.value + [item for item in added if item not in parameter.value]
    value = checked(f"`{name}`", value, parameter.type)
    if parameter.type.type == PATTERN:
        check_pattern(name, written_patterns(params) | {name: value})
    return parameter._replace(value=value, set_at=set_at)


def check_pattern(name: str, written: Mapping[str, str]) -> None:
    from policy_check.expr.regexes import check_regex

    pattern = expand(name, written)
    try:
        check_regex(pattern)
    except PolicyCheckError as error:
        raise UsageError(f"pattern `{name}`: {error}") from error
