"""The file that lists the findings which a team has accepted, so that only new ones fail."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from typing import Any

from policy_check.base.errors import PolicyCheckError
from policy_check.report.model import Finding
from policy_check.snapshot.snapshot import Snapshot

BASELINE_FILE = ".policy-check-baseline.json"
FORMAT = 1
# An entry is found by its fingerprint; the rest is for those who review the file. No line, so that it does not churn.
ENTRY_KEYS = ("policy", "code", "scope", "path", "subject", "fingerprint")

Entry = dict[str, Any]


def read_baseline(snapshot: Snapshot) -> dict[str, Entry]:
    return {entry["fingerprint"]: entry for entry in _entries(snapshot)}


def accepts(entry: Entry, finding: Finding) -> bool:
    """An entry that lists `items` accepts no further one. An entry without them accepts any."""
    return "items" not in entry or set(entry["items"]).issuperset(finding.items)


def updated_baseline(snapshot: Snapshot, policy: str, codes: Collection[str], findings: Iterable[Finding]) -> str:
    """The file's text with these findings, and without what it listed for some of a policy's rules."""
    kept = [entry for entry in _entries(snapshot) if entry.get("policy") != policy or entry.get("code") not in codes]
    distinct = {entry["fingerprint"]: entry for entry in [*kept, *map(_entry_of, findings)]}.values()
    entries = sorted(distinct, key=lambda entry: [str(entry.get(key)) for key in ENTRY_KEYS])
    return json.dumps({"format": FORMAT, "findings": entries}, indent=2) + "\n"


def _entry_of(finding: Finding) -> Entry:
    items = {"items": sorted(finding.items)} if finding.items else {}
    return {key: getattr(finding, key) for key in ENTRY_KEYS} | items


def _entries(snapshot: Snapshot) -> list[dict[str, Any]]:
    if not snapshot.document("entry", BASELINE_FILE).exists:
        return []
    file = snapshot.document("json", BASELINE_FILE)
    hint = "restore it, or delete it and run `policy-check baseline`"
    match file["error"] or file["value"]:
        case str(cause) if file["error"]:
            raise PolicyCheckError(f"{BASELINE_FILE}: {cause}", hint)
        case {"format": int(version)} if version > FORMAT:
            raise PolicyCheckError(f"{BASELINE_FILE} has format {version}", "upgrade policy-check to read it")
        case {"format": 1, "findings": list(entries)} if all(map(_is_entry, entries)):
            return entries
    raise PolicyCheckError(f"{BASELINE_FILE} is not a baseline", hint)


def _is_entry(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("fingerprint"), str):
        return False
    items = entry.get("items", [])
    return isinstance(items, list) and all(isinstance(item, str) for item in items)
