"""Compiling a policy's own command-line flags: options and modes."""

from __future__ import annotations

from collections.abc import Iterable

from policy_check.policy.definitions import Definitions
from policy_check.policy.model import DEFAULT_MODE, Flag, Mode, Output, Rule, Source, ValueType
from policy_check.policy.outline import Outline
from policy_check.policy.places import Place, blaming
from policy_check.policy.values import checked
from policy_check.report.model import REPORT_KEYS

PLACEHOLDERS = {"string": "TEXT", "integer": "N", "number": "X"}


def define_options(definitions: Definitions, outline: Outline) -> dict[str, Flag]:
    options = {}
    for name, mode in outline["modes"].items():
        description = mode.get("description", "")
        if takes := mode.find("takes"):
            if takes.has("default"):
                raise takes.child("default").key_error("with a default, this mode would always be on")
            options[name] = _option(definitions, name, takes)._replace(description=description)
        elif name != DEFAULT_MODE:
            options[name] = Flag(name, ValueType("boolean"), description, placeholder="", default=False)
    return options | {name: _option(definitions, name, place) for name, place in outline["options"].items()}


def define_mode(definitions: Definitions, outline: Outline, name: str, place: Place) -> Mode:
    """Defines a mode's outputs. Their scopes are filled in once the policy is linked."""
    lower = definitions.lower
    outputs = {}
    for key, output in place.entries("output"):
        if key in REPORT_KEYS:
            raise output.key_error(f"every report has the key `{key}` already")
        outputs[key] = Output(definitions.add(f"output {name} {key}", output, lower.view(output), ["findings"]), None)
    text, refusal = None, place.find("refusal")
    if written := place.find("text"):
        body = lower.view(written) if isinstance(written.value, dict) else lower.template(written)
        text = Output(definitions.add(f"text {name}", written, body, ["findings", "output"]), None)
    return Mode(
        name=name,
        replaces_default=place.get("rules", "only") == "only",
        needs=tuple(outline.require("options", option, "option") for option in place.each("needs")),
        accepts=tuple(outline.require("options", option, "option") for option in place.each("accepts")),
        refusal=definitions.add(f"refusal {name}", refusal, lower.view(refusal)) if refusal else None,
        outputs=outputs,
        text=text,
        quiet=place.get("quiet", False),
        repairs=tuple(outline.require("repairs", repair, "repair") for repair in place.each("repairs")),
    )


def with_readers(
    definitions: Definitions, options: dict[str, Flag], modes: Iterable[Mode], rules: Iterable[Rule]
) -> dict[str, Flag]:
    keys = {mode.name: mode.keys for mode in modes}
    for rule in rules:
        for mode_name in rule.modes:
            keys.setdefault(mode_name, []).extend(check.key for check in rule.checks)
    reads = {mode_name: definitions.reads(*own) for mode_name, own in keys.items()}
    return {
        name: option._replace(read_by=tuple(mode for mode in reads if f"options.{name}" in reads[mode]))
        for name, option in options.items()
    }


def _option(definitions: Definitions, name: str, place: Place) -> Flag:
    wanted = ValueType(place.get("type"), min=place.get("min"), max=place.get("max"))
    option = Flag(name, wanted, place.get("description", ""), place.get("placeholder", PLACEHOLDERS[wanted.type]))
    if default := place.find("default"):
        with blaming(default):
            option = option._replace(default=checked("the default", default.value, wanted))
    if choices := place.find("choices"):
        option = option._replace(choices=definitions.add(f"choices {name}", choices, definitions.lower.value(choices)))
    if place.has("env"):
        option = option._replace(variable=Source("env", place.get("env"), False, False, granted=place.bundled))
    return option
