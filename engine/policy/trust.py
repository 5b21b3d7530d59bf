"""Deciding what may reach outside the target: only what a bundled policy declares, with nothing of it changed."""

from __future__ import annotations

from collections.abc import Iterable

from policy_check.engine.policy.definitions import Definitions
from policy_check.engine.policy.model import Parameter
from policy_check.engine.policy.outline import Outline
from policy_check.engine.policy.overrides import Settings
from policy_check.engine.policy.patterns import with_inner_patterns
from policy_check.engine.policy.texts import is_bundled


def steering_parameters(definitions: Definitions, params: dict[str, Parameter], keys: Iterable[str]) -> set[str]:
    """The parameters and patterns that some definitions depend on."""
    reads = definitions.reads(*keys)
    found = {name for name in params if f"params.{name}" in reads or f"patterns.{name}" in reads}
    return with_inner_patterns(found, params)


def is_trusted(definitions: Definitions, outline: Outline, settings: Settings, keys: list[str]) -> bool:
    """Whether some definitions, and all that they read, come from bundled files."""
    reads = definitions.reads(*keys)
    steering = steering_parameters(definitions, settings.params, keys)
    paths = [
        *(definitions.by_key[key].place.file.path for key in reads & definitions.by_key.keys()),
        *(place.file.path for name, place in outline["constants"].items() if f"constants.{name}" in reads),
        *(set_at.path for name in steering if (set_at := settings.params[name].set_at)),
        *(override.location.path for override in settings.path_overrides if steering & override.params.keys()),
    ]
    return all(map(is_bundled, paths))
