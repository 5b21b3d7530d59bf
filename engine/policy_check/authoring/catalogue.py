"""Describing a policy's rules and effective settings, as data for `rules`, `explain` and `config`."""

from __future__ import annotations

import textwrap
from typing import Any

from policy_check.policy.aliases import with_aliases
from policy_check.policy.compiler import reader_of
from policy_check.policy.layers import LayerReader
from policy_check.policy.model import DEFAULT_MODE, Location, Policy, Rule, flag_of
from policy_check.policy.outline import Outline
from policy_check.policy.patterns import PATTERN
from policy_check.policy.places import Place, place_of


def outline_of(policy: Policy) -> Outline:
    """What a policy's files declare, which is quicker to have than a compilation."""
    return Outline(with_aliases(LayerReader(reader_of(policy.texts)).layers(policy.path, policy.override_file)))


def summary_of(policy: Policy, rule: Rule) -> dict[str, Any]:
    return {
        "policy": policy.name,
        "code": rule.code,
        "name": rule.name,
        "severity": rule.severity,
        "description": rule.description,
        "modes": list(rule.modes),
        "repairs": list(dict.fromkeys(name for check in rule.checks for name in check.repairs)),
    }


def notes_on(summary: dict[str, Any]) -> str:
    """The flags that a rule needs, if it needs any, and its repairs."""
    flags = [] if DEFAULT_MODE in summary["modes"] else [flag_of(mode) for mode in summary["modes"]]
    notes = {"with": " or ".join(flags), "repair:": ", ".join(summary["repairs"])}
    return "; ".join(f"{lead} {words}" for lead, words in notes.items() if words)


def explanation_of(policy: Policy, rule: Rule) -> dict[str, Any]:
    """The summary, the rule as it is written and amended, and the parameters that decide it."""
    outline = outline_of(policy)
    place = next(written for written in outline.rules if written.location == rule.location)
    return {
        **summary_of(policy, rule),
        "params": {name: policy.params[name].value for name in rule.params},
        "patterns": [name for name in rule.params if policy.params[name].type.type == PATTERN],
        "source": place.where,
        "text": written_text(place),
        "amendments": [{"source": each.where, "text": written_text(each)} for each in outline.amendments_of(place)],
    }


def settings_of(policy: Policy) -> dict[str, Any]:
    """Every effective value, with the file and line that set it."""

    def where(location: Location | None) -> str | None:
        return location and place_of(policy, location).where

    def setting(value: Any, set_at: Location | None, locked_at: Location | None = None) -> dict[str, Any]:
        return {"value": value, "set_at": where(set_at) or "--set", "locked_at": where(locked_at)}

    return {
        "name": policy.name,
        "version": policy.version,
        "digest": policy.digest,
        "layers": [layer._asdict() for layer in policy.layers],
        "params": {name: setting(p.value, p.set_at, p.locked_at) for name, p in policy.params.items()},
        "rules": {r.code: setting(r.severity, r.set_at or r.location, r.locked_at) for r in policy.rules},
        "repairs": {n: setting("off" if r.off_at else "on", r.off_at or r.location) for n, r in policy.repairs.items()},
        "paths": [
            {"match": list(o.globs), "params": o.params, "rules": o.severities, "set_at": where(o.location)}
            for o in policy.path_overrides
        ],
        "waivers": [{**place_of(policy, w.location).value, "set_at": where(w.location)} for w in policy.waivers],
    }


def written_text(place: Place) -> str:
    """The lines of an entry, up to the next that is indented no further."""
    first, *rest = place.file.lines[place.line - 1 :]
    depth = _indent(first)
    end = next((index for index, line in enumerate(rest) if line.strip() and _indent(line) <= depth), len(rest))
    return textwrap.dedent("\n".join([first, *rest[:end]])).rstrip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
