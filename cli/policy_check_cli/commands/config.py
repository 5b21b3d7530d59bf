"""`policy-check config`."""

import json
from collections.abc import Iterator
from typing import Any

from policy_check.authoring.catalogue import settings_of
from policy_check.policy.texts import display
from policy_check_cli.arguments import DataFormat, Path, Policies, Settings
from policy_check_cli.jobs import policies_from
from policy_check_cli.output import print_json, say, table
from policy_check_cli.registry import new_app

app = new_app()


@app.command()
def config(
    path: Path = None, policies: Policies = None, settings: Settings = None, format_name: DataFormat = "text"
) -> None:
    """Show each effective setting, with the file and line that set it."""
    effective = [settings_of(policy) for policy in policies_from(path, policies, settings)]
    if format_name == "json":
        print_json({"policies": effective})
    else:
        say("\n\n".join("\n".join(_lines(policy)) for policy in effective))


def _lines(policy: dict[str, Any]) -> Iterator[str]:
    yield f"{policy['name']} {policy['version']}  {policy['digest']}"
    sections: dict[str, list[tuple[str, ...]]] = {
        "Layers": [(layer["name"], layer["version"] or "", display(layer["path"])) for layer in policy["layers"]],
        "Parameters": [_row(name, setting) for name, setting in policy["params"].items()],
        "Rules": [_row(code, setting) for code, setting in policy["rules"].items()],
        "Repairs": [_row(name, setting) for name, setting in policy["repairs"].items()],
        "Paths": [_entry(entry) for entry in policy["paths"]],
        "Waivers": [_entry(entry) for entry in policy["waivers"]],
    }
    for heading, rows in sections.items():
        if rows:
            yield from ["", heading, *table(rows, indent="  ")]


def _row(name: str, setting: dict[str, Any]) -> tuple[str, ...]:
    lock = f"  (locked at {setting['locked_at']})" if setting["locked_at"] else ""
    return name, setting["set_at"], _one_line(setting["value"]) + lock


def _entry(entry: dict[str, Any]) -> tuple[str, ...]:
    return entry["set_at"], _one_line({key: value for key, value in entry.items() if key != "set_at" and value})


def _one_line(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
