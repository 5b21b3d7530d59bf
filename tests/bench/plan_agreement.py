"""`gsd --plans` beside gsd-core's validators, on real files and on a plan with a part removed or a check replaced.

python tests/bench/plan_agreement.py FOLDER_OF_ARCHIVES FOLDER_WITH_NODE_MODULES
"""

import os
import random
import re
import sys
import tempfile
from pathlib import Path

from planning_trees import unpacked
from planning_verdicts import ask_gsd_core, show_share

from policy_check import check

FILES_OF_EACH_KIND = 25
KINDS = ("PLAN", "SUMMARY", "VERIFICATION")
SOUND_PLAN = """\
---
phase: 02-loans
plan: 02
type: execute
wave: 2
depends_on: [02-01]
files_modified: [desk.py]
autonomous: false
must_haves: {truths: [A book can be lent]}
---
<task type="checkpoint:decision">
<name>Fees</name><decision>Flat?</decision><options>Yes, no</options><resume-signal>Choose</resume-signal>
</task>
<task type="auto">
<name>Lend</name><files>desk.py</files><action>Write it</action><verify>pytest</verify><done>It lends</done>
<reversibility rating="one-way">Loans are kept for good</reversibility>
</task>
<task type="checkpoint:human-verify">
<name>Look</name><what-built>The desk</what-built><how-to-verify>Lend</how-to-verify><resume-signal>Go</resume-signal>
</task>
"""
PARTS = (r"(?m)^(?:wave|autonomous|must_haves):.*\n", r"<([\w-]+)>[^<]*</\1>", r"(?s)<task .*?</task>", r"02-01")
CHECKS = (
    "grep -c due desk.py == 2",
    "grep -c due desk.py >= 2",
    "grep -c 'Write' desk.py == 0",
    "grep -c Write desk.py == 0",
    "grep -c 'fax' desk.py == 0",
    "$RUN desk",
    "git ls-files | wc -l",
    "wc -l desk.py | grep -x 3",
    "git diff HEAD~1",
    "git diff --stat",
    "git diff HEAD",
)


def invented(project):
    cuts = [found.span() for part in PARTS for found in re.finditer(part, SOUND_PLAN)]
    texts = [SOUND_PLAN, *(SOUND_PLAN[:start] + SOUND_PLAN[end:] for start, end in cuts)]
    texts += [SOUND_PLAN.replace("pytest", command) for command in CHECKS]
    (folder := project / ".planning/phases/02-loans").mkdir(parents=True)
    for number, text in enumerate(texts):
        (folder / f"02-{number:02}-PLAN.md").write_text(text)
    return sorted(folder.iterdir())


def their_verdict(modules, project, file):
    kind = file.stem.rpartition("-")[2].lower()
    words = (
        ("verify", "plan-structure", file) if kind == "plan" else ("frontmatter", "validate", file, "--schema", kind)
    )
    answer = ask_gsd_core(modules, project, *words)
    return {"error": not answer.get("valid"), "warning": bool(answer.get("warnings"))}


def show_agreement(what, modules, files):
    reports, agreed = {}, 0
    for file in files:
        project = next(folder for folder in file.parents if folder.name == ".planning").parent
        if project not in reports:
            options = {"plans": True, "all_workstreams": True}
            reports[project] = check(project, "gsd", options=options, audit=False, cache=False, processes=1)
        severities = {each.severity for each in reports[project].findings if project / each.path == file}
        theirs = their_verdict(modules, project, file)
        ours = {severity: severity in severities for severity in theirs}
        agreed += ours == theirs
        if ours != theirs:
            print(f"  {file.relative_to(project.parent)}: ours {ours}, gsd-core's {theirs}")
    show_share(what, agreed, len(files))
    return agreed == len(files)


def main(archives, modules):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        os.environ |= {"HOME": folder, "POLICY_CHECK_HOME": f"{folder}/state"}
        for archive in archives.glob("*.tar.zst"):
            unpacked(archive, scratch / archive.name.removesuffix(".tar.zst"))
        everything = (sorted(scratch.glob(f"*/.planning/phases/*/*-{kind}.md")) for kind in KINDS)
        sample = [file for files in everything for file in random.Random(0).sample(files, FILES_OF_EACH_KIND)]
        agreements = [
            show_agreement("real files with gsd-core's verdict", modules, sample),
            show_agreement("invented plans with gsd-core's verdict", modules, invented(scratch / "invented")),
        ]
    return not all(agreements)


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
