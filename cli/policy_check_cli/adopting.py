"""What `use` and `update` share: showing what a policy's new copy changes, and then writing it."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from policy_check.policy.texts import display
from policy_check.run.pinning import Adoption
from policy_check_cli.audit_text import Data, few, finding_line, policy_difference, section
from policy_check_cli.output import print_json, say

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")]


def adopt(adoptions: Iterable[Adoption], format_name: str, *, dry_run: bool) -> None:
    previews = []
    for adoption in adoptions:
        previews.append(preview := adoption.preview())
        if format_name == "text":
            say(*_changes(preview))
        if not dry_run:
            adoption.apply()
        if format_name == "text":
            say(_outcome(preview, dry_run))
    if format_name == "json":
        print_json({"dry_run": dry_run, "policies": previews})


def _changes(preview: Data) -> Iterator[str]:
    if not preview["written"] and not preview["removed"]:
        return
    difference, status = preview["difference"], preview["status"]
    yield from policy_difference(difference) if difference else ["{name} {version}".format_map(preview["policy"])]
    lines = [f"+ {finding_line(finding)}" for finding in preview["gained"]]
    lines += [f"- {finding_line(finding)}" for finding in preview["lost"]]
    lines += [f"~ {finding_line(each)}  {each['old_severity']} -> {each['severity']}" for each in preview["changed"]]
    if status["after"]:
        statuses = " -> ".join(filter(None, status.values()))
        yield from section(f"This project: {statuses}", few(lines)) or ["", f"This project: {statuses}"]
    yield ""
    yield from (f"Note: {notice}" for notice in (*(difference["notices"] if difference else ()), *preview["notices"]))


def _outcome(preview: Data, dry_run: bool) -> str:
    pinned = f"{preview['policy']['name']} {preview['policy']['version']} (commit {preview['pin']['commit'][:10]})"
    if not preview["written"] and not preview["removed"]:
        return f"{pinned} is up to date."
    if dry_run:
        return f"Would pin {pinned}; nothing was written."
    return f"Pinned {pinned} as {display(preview['path'])}. Commit the copy and the override file."
