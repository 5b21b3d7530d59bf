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
# Only the fingerprint is matched; the rest is for those who review the file. No line, so that it does not churn.
ENTRY_KEYS = ("policy", "code", "scope", "path", "subject", "fingerprint")


def read_baseline(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(entry["fingerprint"] for entry in _entries(snapshot))


def updated_baseline(snapshot: Snapshot, policy: str, codes: Collection[str], findings: Iterable[Finding]) -> str:
    """The file's text with these findings, and without what it listed for some of a policy's rules."""
    kept = [entry for entry in _entries(snapshot) if entry.get("policy") != policy or entry.get("code") not in codes]
    added = [{key: getattr(finding, key) for key in ENTRY_KEYS} for finding in findings]
    distinct = {entry["fingerprint"]: entry for entry in kept + added}.values()
    entries = sorted(distinct, key=lambda entry: [str(entry.get(key)) for key in ENTRY_KEYS])
    return json.dumps({"format": FORMAT, "findings": entries}, indent=2) + "\n"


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
    return isinstance(entry, dict) and isinstance(entry.get("fingerprint"), str)
