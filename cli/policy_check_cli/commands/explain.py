"""`policy-check explain`."""

import json
import os
import re
import textwrap
from typing import Annotated, Any

import typer

from policy_check.authoring.catalogue import explanation_of
from policy_check.authoring.reasons import finding_with, reasons_for
from policy_check.base.errors import UsageError
from policy_check.policy.model import Policy, Rule, rule_named
from policy_check.policy.texts import bundled_names
from policy_check.run.discovery import Project
from policy_check.tree.disk import DiskTree
from policy_check_cli.arguments import AllowedPaths, AllowedVariables, DataFormat, Policies, Settings, Words
from policy_check_cli.jobs import jobs_from, policies_from
from policy_check_cli.output import print_json, say, table
from policy_check_cli.policy_flags import guess_path
from policy_check_cli.registry import TAKES_POLICY_FLAGS, new_app

FINGERPRINT = re.compile(r"[0-9a-f]{8,16}")
WIDTH = 100

app = new_app()


@app.command(context_settings=TAKES_POLICY_FLAGS)
def explain(
    what: Annotated[str, typer.Argument(metavar="CODE|FINGERPRINT", help="A rule's code or name, or a fingerprint.")],
    words: Words = None,
    policies: Policies = None,
    settings: Settings = None,
    format_name: DataFormat = "text",
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
) -> None:
    """Show a rule, its parameters and how it is written; or the values that made a finding fire."""
    if FINGERPRINT.fullmatch(what):
        jobs = jobs_from(words, policies, settings, allowed_paths, allowed_variables)
        job, finding = finding_with(what, jobs, DiskTree())
        explanation = explanation_of(*rule_named([job.policy], finding.code))
        explanation |= {"finding": finding.to_json(), "parts": reasons_for(finding, job, DiskTree())}
    else:
        explanation = explanation_of(*_rule(what, guess_path(words or (), os.path.exists), policies, settings))
    if format_name == "json":
        print_json(explanation)
        return
    say(f"{explanation['code']} {explanation['name']} ({explanation['severity']}, policy {explanation['policy']})", "")
    if "finding" in explanation:
        say(f"{finding.position}  {finding.message}".strip(), "")
        _print_parts(explanation)
    else:
        _print_rule(explanation)


def _rule(word: str, path: str | None, references: Policies, settings: Settings) -> tuple[Policy, Rule]:
    """From the named policies; else from the project's, or failing that from any bundled one."""
    chosen = policies_from(path, references, settings)
    try:
        return rule_named(chosen, word)
    except UsageError:
        if references:
            raise
    others = [name for name in bundled_names() if all(policy.name != name for policy in chosen)]
    return rule_named([*chosen, *map(Project(path).load, others)], word)


def _print_parts(explanation: dict[str, Any]) -> None:
    for part in explanation["parts"]:
        lead = f"{part['key']}: " if part["key"] else "  " * part["depth"]
        say(f"  {lead}{part['expression']}  ->  {part['value']}")
    if not explanation["parts"]:
        say("  The rule has no condition: each item of its `for` is a finding.")
    say("", f"Written at {explanation['source']}")


def _print_rule(rule: dict[str, Any]) -> None:
    if rule["description"]:
        say(textwrap.fill(rule["description"], WIDTH), "")
    if rule["params"]:
        rows = ((name, _in_brief(value)) for name, value in rule["params"].items())
        say("Parameters", *table(rows, indent="  "), "")
    say(f"Written at {rule['source']}", textwrap.indent(rule["text"], "  "))


def _in_brief(value: Any) -> str:
    text = " ".join((value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split())
    return text if len(text) <= WIDTH else f"{text[:WIDTH]}..."
