"""`policy-check explain`."""

import json
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

import typer

from policy_check.authoring.catalogue import explanation_of
from policy_check.authoring.inspection import value_named
from policy_check.authoring.reasons import finding_with, reasons_for
from policy_check.authoring.reference import form_of, usage_of
from policy_check.authoring.vocabulary import KINDS, vocabulary_of
from policy_check.base.errors import PolicyCheckError, UsageError, did_you_mean
from policy_check.evaluate.job import Job
from policy_check.policy.model import Policy, rule_named
from policy_check.policy.texts import bundled_names
from policy_check.report.model import position_text
from policy_check.run.discovery import Project
from policy_check.tree.disk import DiskTree
from policy_check_cli.arguments import AllowedPaths, AllowedVariables, DataFormat, Policies, Settings, Words
from policy_check_cli.jobs import jobs_from, policies_from
from policy_check_cli.output import print_json, say, table
from policy_check_cli.policy_flags import guess_path
from policy_check_cli.registry import TAKES_POLICY_FLAGS, new_app

FINGERPRINT = re.compile(r"[0-9a-f]{8,16}")
WIDTH = 100
MAX_VALUE_LINES = 40
KINDS_WITH_A_VALUE = ("source", "view", "scope", "state")

app = new_app()


@app.command(context_settings=TAKES_POLICY_FLAGS)
def explain(
    what: Annotated[
        str, typer.Argument(metavar="NAME", help="A rule, fingerprint, source, view, function, pattern or parameter.")
    ],
    words: Words = None,
    policies: Policies = None,
    settings: Settings = None,
    format_name: DataFormat = "text",
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
) -> None:
    """Show a rule or another definition of a policy; or the values that made a finding fire."""
    find_jobs = partial(jobs_from, words, policies, settings, allowed_paths, allowed_variables)
    if FINGERPRINT.fullmatch(what):
        job, finding = finding_with(what, find_jobs(), DiskTree())
        explanation = explanation_of(*rule_named([job.policy], finding.code))
        explanation |= {"finding": finding.to_json(), "parts": reasons_for(finding, job, DiskTree())}
    else:
        explanation = _look_up(what, _candidates(guess_path(words or (), os.path.exists), policies, settings))
    if explanation.get("kind") in KINDS_WITH_A_VALUE:
        explanation |= _value_here(explanation, find_jobs)
    if format_name == "json":
        print_json(explanation)
    elif "kind" in explanation:
        _print_definition(explanation)
    else:
        say(
            f"{explanation['code']} {explanation['name']} ({explanation['severity']}, policy {explanation['policy']})",
            "",
        )
        (_print_parts if "finding" in explanation else _print_rule)(explanation)


def _candidates(path: str | None, references: Policies, settings: Settings) -> Iterator[Policy]:
    """The named policies; else the project's, and after them the other bundled ones."""
    chosen = policies_from(path, references, settings)
    yield from chosen
    if not references:
        yield from (Project(path).load(name) for name in bundled_names() if all(p.name != name for p in chosen))


def _look_up(word: str, policies: Iterable[Policy]) -> dict[str, Any]:
    """`params.NAME` and the like choose among definitions that share a name."""
    section, _, name = word.rpartition(".")
    known: list[str] = []
    searched = []
    for policy in policies:
        searched.append(policy.name)
        with suppress(UsageError):
            return explanation_of(*rule_named([policy], word))
        entries = vocabulary_of(policy)
        for entry in entries:
            if entry["name"] == name and (not section or entry["kind"] == KINDS.get(section)):
                return entry
        known += [*(w for rule in policy.rules for w in (rule.code, rule.name)), *(entry["name"] for entry in entries)]
    raise UsageError(
        f"there is no rule `{word}` in {', '.join(searched)}, nor another such name", did_you_mean(word, known)
    )


def _value_here(entry: dict[str, Any], find_jobs: Callable[[], list[Job]]) -> dict[str, Any]:
    try:
        job = next((job for job in find_jobs() if job.policy.name == entry["policy"]), None)
        if job is None:
            return {"error": f"policy {entry['policy']} does not apply here"}
        return {"value": value_named(entry["name"], job, DiskTree())}
    except PolicyCheckError as error:
        return {"error": error.message}


def _print_definition(entry: dict[str, Any]) -> None:
    say(f"{usage_of(entry)} ({entry['kind']}, policy {entry['policy']})", "")
    if entry["description"]:
        say(textwrap.fill(entry["description"], WIDTH), "")
    if "type" in entry and form_of(entry):
        say(textwrap.fill(f"Gives: {form_of(entry)}", WIDTH), "")
    say(f"Written at {entry['source']}", textwrap.indent(entry["text"], "  "))
    if "error" in entry:
        say("", f"No value here: {entry['error']}")
    elif "value" in entry:
        value = entry["value"]
        lines = (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)).splitlines()
        say("", "Value here", *(f"  {line}" for line in lines[:MAX_VALUE_LINES]))
        if len(lines) > MAX_VALUE_LINES:
            say(f"  ... and {len(lines) - MAX_VALUE_LINES:,} more lines, which --format json shows")


def _print_parts(explanation: dict[str, Any]) -> None:
    finding = explanation["finding"]
    position = position_text(finding["path"], finding["line"])
    say(f"{position}  {finding['message']}".strip(), "")
    for part in explanation["parts"]:
        lead = f"{part['key']}: " if part["key"] else "  " * part["depth"]
        say(f"  {lead}{part['expression']}  ->  {part['value']}")
    if not explanation["parts"]:
        say("  The rule has no condition: each item of its `for` is a finding.")
    say("", f"Written at {explanation['source']}")


def _print_rule(rule: dict[str, Any]) -> None:
    if rule["description"]:
        say(textwrap.fill(rule["description"], WIDTH), "")
    say(f"Written at {rule['source']}", textwrap.indent(rule["text"], "  "))
    for amendment in rule["amendments"]:
        say("", f"Amended at {amendment['source']}", textwrap.indent(amendment["text"], "  "))
    if rows := [(name, _in_brief(value)) for name, value in rule["params"].items() if name not in rule["patterns"]]:
        say("", "Parameters that it depends on", *table(rows, indent="  "))
    if rule["patterns"]:
        say("", "Patterns that it depends on", textwrap.indent(textwrap.fill(", ".join(rule["patterns"]), WIDTH), "  "))
    say("", "`policy-check explain NAME` shows any name that the rule reads.")


def _in_brief(value: Any) -> str:
    text = " ".join((value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split())
    return text if len(text) <= WIDTH else f"{text[:WIDTH]}..."
