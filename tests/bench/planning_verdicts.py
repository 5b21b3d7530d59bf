"""How good `gsd`'s verdicts and repairs are on real planning trees. Exits 1 if a repair gives gsd-core a new finding.

python tests/bench/planning_verdicts.py FOLDER_OF_ARCHIVES FOLDER_WITH_NODE_MODULES
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from planning_trees import PEERS, unpacked

from policy_check import check

LABELS = Path(__file__).with_name("planning_labels.tsv")
LABELS_PER_RULE = 10
UNCOUNTED = "W008"
"""Accurate but harmless, and a warning only because it is one in GSD."""
UNAVOIDABLE = "phases directory is missing"
"""Without any phase directory, gsd-core objects to every STATE.md, so also to one that a repair has written."""


def ask_gsd_core(modules, project, *words):
    command = ["node", modules / PEERS["gsd-core"], *words]
    return json.loads(subprocess.run(command, cwd=project, capture_output=True, check=True).stdout)


def gsd_core_findings(modules, project, workstreams):
    """What its two validators find. A message counts up to its first comma, since the rest lists the tree's phases."""
    found = Counter()
    for name in workstreams:
        for command in (("validate", "health"), ("state", "validate")):
            answer = ask_gsd_core(modules, project, *command, *(("--ws", name) if name else ()))
            for finding in answer.get("errors", []) + answer.get("warnings", []):
                found[name, finding["code"], re.split(r"[,;]", finding["message"])[0]] += 1
    return found


def checked(project, **arguments):
    report = check(project, "gsd", audit=False, cache=False, processes=1, **arguments)
    assert not report.failures, report.failures
    assert all(entry["success"] for entry in report.repairs_performed), report.repairs_performed
    return report


def serious(report):
    return [each for each in report.findings if each.severity != "info" and each.code != UNCOUNTED]


def show_share(what, part, whole):
    print(f"{what:62}{part / whole:>8.0%}  {part} of {whole}", flush=True)


def show_worth(what, findings):
    """`findings` has a tree, a code and a subject for each."""
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        labels = {(row["tree"], row["code"], row["subject"]): row["worth"] == "yes" for row in rows}
    labelled = [finding for finding in findings if finding in labels]
    for code, total in sorted(Counter(code for _, code, _ in findings).items()):
        own = [labels[finding] for finding in labelled if finding[1] == code]
        note = "" if len(own) >= min(total, LABELS_PER_RULE) else "  TOO FEW LABELS"
        print(f"  {code}: {total} findings; {sum(own)} of {len(own)} worth acting on{note}")
    show_share(f"labelled {what} worth acting on", sum(map(labels.get, labelled)), len(labelled))


def main(archives, modules):
    findings, notes, cleared, added, new_to_gsd = [], [], Counter(), Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "POLICY_CHECK_HOME": f"{scratch}/state"}
        for archive in sorted(archives.glob("*.tar.zst")):
            tree = archive.name.removesuffix(".tar.zst")
            project = unpacked(archive, Path(scratch, tree))
            report = checked(project)
            before = serious(report)
            notes += [(tree, each.code, each.subject) for each in report.findings if each.severity == "info"]
            findings += [(tree, each.code, each.subject) for each in before]
            workstreams = {"", *(each.scope or "" for each in before)}
            known = gsd_core_findings(modules, project, workstreams)
            for kind, is_unsafe in (("safe", False), ("safe and unsafe", True)):
                report = checked(project, repair=True, unsafe_repairs=is_unsafe)
                after, was_changed = serious(report), bool(report.repairs_performed)
                old, new = ({each.fingerprint for each in side} for side in (before, after))
                cleared[kind] += len(old - new)
                added[kind] += len(new - old)
                for finding in gsd_core_findings(modules, project, workstreams) - known if was_changed else ():
                    new_to_gsd += UNAVOIDABLE not in finding[-1]
                    print(f"  {tree}, {kind}: gsd-core now finds", *finding, flush=True)
    show_worth("information", notes)
    show_worth("errors and warnings", findings)
    for kind, count in cleared.items():
        show_share(f"cleared by {kind} repairs, which bring {added[kind]} to light", count, len(findings))
    print(f"{'avoidable new findings of gsd-core after a repair':62}{new_to_gsd:>8}")
    return bool(new_to_gsd)


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
