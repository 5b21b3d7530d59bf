"""What `audit` prints for a person. `diff` uses some of its parts."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from policy_check.audit.chain import iso_time
from policy_check.base.limits import MEBIBYTE
from policy_check.policy.model import flag_of
from policy_check.policy.texts import display, is_bundled
from policy_check.report.model import position_text
from policy_check.report.printable import counted, printable
from policy_check_cli.output import table

if TYPE_CHECKING:
    from policy_check.audit.prune import Pruned
    from policy_check.audit.verify import Verdict

Data = Mapping[str, Any]

INDENT = "  "
LONGEST_VALUE = 60
LONGEST_LIST = 10
HEADINGS = {
    "params": "Parameters and patterns",
    "rules": "Rules",
    "repairs": "Repairs",
    "flags": "Flags",
    "definitions": "Sources, views and functions",
    "settings": "Other settings",
}
CAUSES = {
    "first-run": "no earlier run of this kind is recorded",
    "policy": "the policy changed",
    "project": "the project changed",
    "both": "the policy and the project changed, and it took both",
    "either": "the policy and the project changed, and either would have been enough",
    "clock": "time passed",
    "engine": "policy-check itself changed",
    "unknown": "the policy and the project changed, and the records cannot tell which did it",
}


def runs(summaries: Sequence[Data]) -> list[str]:
    rows = [
        (
            run["id"],
            run["time"],
            run["status"],
            "{errors}/{warnings}/{info}".format_map(run["counts"]),
            " ".join([_policies(run), *map(flag_of, run["options"])]),
            run["branch"] or "",
            run["project"],
        )
        for run in summaries
    ]
    heading = ("RUN", "TIME", "STATUS", "E/W/I", "POLICY", "BRANCH", "PROJECT")
    return table([heading, *rows]) if rows else ["No such run is recorded."]


def record(run: Data) -> Iterator[str]:
    flags = " ".join(f"{flag_of(name)}={_value_text(value)}" for name, value in run["options"].items())
    facts = [
        (key, run[key]) for key in ("id", "time", "project", "target", "commit", "branch", "job", "engine", "status")
    ]
    facts += [("changes", run["uncommitted"] and "uncommitted"), ("flags", flags)]
    yield from table((key, value) for key, value in facts if value)
    for policy in run["policies"]:
        layers = ((_named(layer), layer["digest"], display(layer["path"])) for layer in policy["layers"])
        yield from section(f"Layers of {_named(policy)}", table(layers))
        params = [
            (name, _value_text(value), "--set" if name in policy["set_by_caller"] else "")
            for name, value in policy["params"].items()
        ]
        yield from section("Parameters", table(params))
    files = (
        ((file["sha256"] or "")[:12], file["path"], "" if file["stored"] else "digest only") for file in run["files"]
    )
    yield from section("Files read", table(files))


def explanation(why: Data) -> Iterator[str]:
    """Tells the latest event first, since that is what the reader has just met."""
    yield f"{why['rule']['code']} {why['rule']['name']}, in {printable(why['project'])}"
    events = [("First raised", "was not raised", why)]
    if why["returned"]:
        events.insert(0, ("Raised again, after it had gone,", "was not raised", why["returned"]))
    if regraded := why["regraded"]:
        events.insert(
            0, (f"Its severity became {regraded['findings'][0]['severity']}", "had another severity", regraded)
        )
    events.sort(key=lambda event: event[2]["run"]["time"], reverse=True)
    for event in events:
        yield from _event(*event)
    yield from _rule_as_it_stood(events[0][2])
    yield from ["", f"Raised in {counted(why['runs'], 'run')}, last in {_run(why['last_run'])}."]
    yield from section("Raised in other projects too (choose one with --target)", few(why["other_targets"]))


def _event(lead: str, formerly: str, why: Data) -> Iterator[str]:
    yield from ["", f"{lead} in {_run(why['run'])}, under {_named(why['policy'])}"]
    yield from (INDENT + line for line in few(map(finding_line, why["findings"])))
    yield from ["", f"Cause: {CAUSES[why['cause']]}."]
    if previous := why["previous_run"]:
        yield f"It {formerly} in {_run(previous)}, under {_policies(previous)}."
    changed = (setting for setting in why["settings"] if setting["changed"])
    yield from section(
        "Changed in the policy", table([*map(_setting, changed), *map(change_row, why["policy_changes"])])
    )
    yield from section("Changed in the project", few(why["changed_inputs"]))


def _rule_as_it_stood(why: Data) -> Iterator[str]:
    # A rule may read dozens of bundled patterns, which matter less than what the team has set.
    settings = sorted(why["settings"], key=lambda each: each["name"] != "severity" and is_bundled(each["file"] or ""))
    rows = [_setting(setting | {"changed": False}) for setting in settings]
    yield from section(f"Its settings in run {why['run']['id']}", few(table(rows)))
    text = why["rule"]["text"].partition(f"\n{INDENT}examples:")[0]
    yield from section(f"The rule as it stood, at {why['rule']['source']}", text.split("\n"))


def run_changes(changes: Data) -> Iterator[str]:
    """Shows `audit diff` and `audit why RUN`."""
    old, new = changes["previous_run"], changes["run"]
    yield printable(" and ".join(dict.fromkeys(run["project"] for run in (old, new) if run)))
    yield from _step(changes)
    if changes.get("turned"):
        yield from ["", f"It has been {new['status']} since:"]
        yield from _step(changes["turned"])


def _step(changes: Data) -> Iterator[str]:
    for label, run in (("From", changes["previous_run"]), ("To  ", changes["run"])):
        if run:
            yield f"{label} {_run(run)}: {printable(run['status'])} under {_policies(run)}"
            yield from [f"     {printable(run['job'])}"] if run["job"] else []
    yield from ["", f"Cause: {CAUSES[changes['cause']]}." if changes["cause"] != "none" else "No finding differs."]
    for kind in ("gained", "lost", "changed"):
        yield from section(kind.capitalize(), few(_change_line(each, changes["cause"]) for each in changes[kind]))
    if changes["cause"] != "none":
        yield from section("Changed in the policy", few(table(map(change_row, changes["policy_changes"]))))
        yield from section("Changed in the project", few(changes["changed_inputs"]))


def _change_line(finding: Data, overall_cause: str) -> str:
    notes = [finding["severity"]]
    if finding.get("old_severity", finding["severity"]) != finding["severity"]:
        notes = [f"{finding['old_severity']} -> {finding['severity']}"]
    if "old_items" in finding and set(finding["old_items"]) != set(finding.get("items", ())):
        notes.append(_transition(finding["old_items"], finding.get("items", [])))
    if finding["cause"] != overall_cause:
        notes.append(f"cause: {finding['cause']}")
    return f"{finding_line(finding)}  {'; '.join(notes)}"


def _setting(setting: Data) -> tuple[str, str, str]:
    value = _transition(setting["previous"], setting["value"]) if setting["changed"] else _value_text(setting["value"])
    layer = f" ({setting['layer']} {setting['version']})" if setting["version"] else ""
    where = f"{display(setting['file'])}:{setting['line']}{layer}" if setting["file"] else setting["layer"]
    return setting["name"], value, where


def verdict(result: Verdict) -> Iterator[str]:
    pruned = f", {result.pruned:,} pruned" if result.pruned else ""
    state = counted(len(result.problems), "problem") if result.problems else "Intact"
    yield f"{state}: {counted(result.runs, 'run')}{pruned}"
    yield from (INDENT + printable(problem) for problem in result.problems)
    if result.head and not result.problems:
        yield f"Head: {result.head}"


def pruning(pruned: Pruned, *, dry_run: bool) -> Iterator[str]:
    dropped, kept = ("Would drop", "keep") if dry_run else ("Dropped", "kept")
    size = _size(pruned.size)
    yield f"{dropped} {counted(pruned.dropped, 'run')} and {kept} {pruned.kept:,}. The ledger takes {size}."
    for heading, backups in (
        (f"{dropped} these backups, for good", pruned.backups_dropped),
        ("These runs stay, for their backups; --drop-backups drops both", pruned.backups_kept),
    ):
        rows = (
            (backup.id, iso_time(backup.time), _size(backup.size), backup.target, "undone" if backup.undone else "")
            for backup in backups
        )
        yield from section(heading, table(rows))
    yield from (f"Note: {notice}" for notice in pruned.notices)


def size_limit(size: int, limit: int | None) -> str:
    return f"The ledger takes {_size(size)}, and " + (f"keeps to {_size(limit)}." if limit else "has no limit.")


def policy_difference(difference: Data) -> Iterator[str]:
    yield "{old[name]} {old[version]} -> {new[name]} {new[version]}".format_map(difference)
    for kind, heading in HEADINGS.items():
        yield from section(heading, table(map(change_row, difference[kind])))
    if not any(difference[kind] for kind in HEADINGS):
        yield "No rule, parameter or repair differs."


def change_row(change: Data) -> tuple[str, str, str]:
    return change["name"], _what_changed(change), change["source"]


def _what_changed(change: Data) -> str:
    kind: str = change["change"]
    if kind != "changed":
        setting = change["new" if kind == "added" else "old"]
        return kind if setting is None else f"{kind}: {_value_text(setting)}"
    parts = []
    if change["old"] != change["new"]:
        parts.append(_transition(change["old"], change["new"]))
    if change["keys"]:
        parts.append(f"changed {', '.join(change['keys'])}")
    if change["reads"]:
        parts.append(textwrap.shorten(f"reads {', '.join(change['reads'])}", LONGEST_VALUE, placeholder=" ..."))
    return "; ".join(parts)


def finding_line(finding: Data) -> str:
    position = position_text(finding["path"], finding["line"])
    parts = (finding["code"], position, finding["message"], f"[{finding['fingerprint']}]")
    return printable("  ".join(filter(None, parts)))


def section(heading: str, lines: Iterable[str]) -> list[str]:
    """Nothing, if there are no lines."""
    indented = [(INDENT + line).rstrip() for line in lines]
    return ["", heading, *indented] if indented else []


def _value_text(value: Any) -> str:
    text = " ".join((value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split())
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}..."


def _transition(old: Any, new: Any) -> str:
    """Two long lists would look alike when cut short, so they are told by their difference."""
    if isinstance(old, list) and isinstance(new, list):
        gained, lost = [item for item in new if item not in old], [item for item in old if item not in new]
        if told := [f"{verb} {_value_text(items)}" for verb, items in (("gains", gained), ("loses", lost)) if items]:
            return ", ".join(told)
    return f"{_value_text(old)} -> {_value_text(new)}"


def few(items: Iterable[str]) -> list[str]:
    lines = list(map(printable, items))
    more = len(lines) - LONGEST_LIST
    return lines if more <= 1 else [*lines[:LONGEST_LIST], f"and {more:,} more"]


def _run(run: Data) -> str:
    commit = run["commit"] and f"commit {run['commit'][:10]}"
    facts = run["time"], run["branch"], commit, run["uncommitted"] and "with uncommitted changes"
    return printable(f"run {run['id']} ({', '.join(filter(None, facts))})")


def _policies(run: Data) -> str:
    return ", ".join(map(_named, run["policies"]))


def _named(policy: Data) -> str:
    return printable(" ".join(filter(None, (policy["name"], policy["version"]))))


def _size(size: int) -> str:
    return f"{size / MEBIBYTE:,.1f} MiB" if size >= MEBIBYTE else f"{size / 1024:,.0f} KiB"
