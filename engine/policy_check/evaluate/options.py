"""The values of a policy's flags, and the modes that they switch on."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from policy_check.base.errors import PolicyCheckError, UsageError, did_you_mean
from policy_check.evaluate.environment import Context, Environment
from policy_check.expr.values import show
from policy_check.policy.model import DEFAULT_MODE, Flag, Policy, flag_of
from policy_check.policy.values import checked, from_text

MAX_CHOICES_SHOWN = 8


def option_values(context: Context) -> dict[str, Any]:
    policy = context.policy
    given = {name: value for name, value in context.job.options.items() if value is not None}
    for name in given.keys() - policy.options.keys():
        hint = did_you_mean(flag_of(name), [option.flag for option in policy.options.values()])
        raise UsageError(f"policy {policy.name} has no option {flag_of(name)}", hint)
    values = {name: _value(context, option, given) for name, option in policy.options.items()}
    _check_needs(policy, values, given)
    chosen = [name for name in active_modes(policy, values) if name != DEFAULT_MODE]
    if len(chosen) > 1 and any(policy.modes[name].quiet for name in chosen):
        raise UsageError(f"{' and '.join(map(flag_of, chosen))} cannot be used together")
    return values


def active_modes(policy: Policy, values: Mapping[str, Any]) -> list[str]:
    chosen = [name for name in policy.modes if values.get(name) is not None and values[name] is not False]
    return chosen if any(policy.modes[name].replaces_default for name in chosen) else [DEFAULT_MODE, *chosen]


def check_choices(root: Environment) -> None:
    policy = root.context.policy
    active = set(active_modes(policy, root["options"]))
    for option in policy.options.values():
        value = root["options"][option.name]
        given = option.name in root.context.job.options
        # A variable that lingers in the shell must not stop a mode that has no use for it.
        if option.choices is None or value is None or (not given and active.isdisjoint(option.read_by)):
            continue
        choices = root.evaluate(option.choices)
        if not isinstance(choices, Collection) or isinstance(choices, str):
            raise PolicyCheckError(f"policy {policy.name}: the `choices` of {option.flag} are not a list")
        if value not in choices:
            words = [str(choice) for choice in choices]
            listed = ", ".join(words[:MAX_CHOICES_SHOWN]) + (", ..." if len(words) > MAX_CHOICES_SHOWN else "")
            hint = did_you_mean(str(value), words) or (f"choose from {listed}" if words else "there is none here")
            origin = option.variable.argument if option.variable and not given else option.flag
            raise UsageError(f"{origin}: `{value}` is unknown", hint)
    _check_refusals(root, active)


def _check_refusals(root: Environment, active: Collection[str]) -> None:
    for mode in root.context.policy.modes.values():
        if mode.refusal and mode.name in active and (reason := root.evaluate(mode.refusal)):
            raise UsageError(show(reason).strip())


def _value(context: Context, option: Flag, given: Mapping[str, Any]) -> Any:
    if option.name in given:
        return checked(option.flag, given[option.name], option.type)
    if option.variable and (text := (context.variable(option.variable) or "").strip()):
        return checked(str(option.variable.argument), from_text(text, option.type), option.type)
    return option.default


def _check_needs(policy: Policy, values: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    active = active_modes(policy, values)
    for name, value in values.items():
        needed_by = [mode.name for mode in policy.modes.values() if name in mode.needs + mode.accepts]
        wanted_by = [mode for mode in needed_by if mode in active]
        if value is None and any(name in policy.modes[mode].needs for mode in wanted_by):
            raise UsageError(f"{flag_of(wanted_by[0])} needs {flag_of(name)}")
        if needed_by and not wanted_by and name in given:
            raise UsageError(f"{flag_of(name)} goes with {' or '.join(map(flag_of, needed_by))}")
