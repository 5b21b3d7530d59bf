"""Adds what this release stores to the fixtures that every later one must open: `python tests/stored/make.py`.

Run it once for a release that changes a stored format. Never change or remove what an earlier release made.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from policy_check.base.version import VERSION

# Stored formats hold absolute paths, so these say nothing of whoever ran this.
PROJECT = Path("/tmp/example")
WORK = Path("/tmp/example-home")

POLICY = """\
format: 1
name: recipes
version: {version}
params:
  max_steps: {{default: {max_steps}, description: How many steps a recipe may have.}}
sources:
  recipes: {{markdown: recipes/*.md}}
  settings: {{json: book.json}}
  index: {{text: INDEX.md}}
rules:
  - code: R1
    name: long-recipe
    severity: warning
    for: recipes
    when: size(item.checkboxes) > params.max_steps
    subject: '{{item.name}}'
    items: item.checkboxes.map(step, step.text)
    message: '{{item.name}} has {{size(item.checkboxes)}} steps'
  - code: R2
    name: no-units
    severity: error
    unless: has(settings.value.units)
    message: book.json does not say which units to use
    repair: setUnits
  - code: R3
    name: no-index
    severity: info
    unless: index.exists
    message: there is no index
    repair: startIndex
repairs:
  setUnits:
    description: Choose metric units.
    safety: safe
    steps: [{{set: book.json, keys: "['units']", value: "'metric'"}}]
  startIndex:
    description: Start an index.
    safety: safe
    steps: [{{create: INDEX.md, text: "# Index\\n"}}]
"""


def write(name, text):
    (PROJECT / name).parent.mkdir(parents=True, exist_ok=True)
    (PROJECT / name).write_text(text)


def policy_check(*arguments):
    environment = os.environ | {"HOME": str(WORK), "POLICY_CHECK_HOME": str(WORK), "CI_JOB_URL": "https://ci.example/7"}
    done = subprocess.run([sys.executable, "-m", "policy_check_cli", *arguments], cwd=PROJECT, env=environment)
    assert done.returncode in (0, 1)


def git(*arguments):
    subprocess.run(["git", *arguments], cwd=PROJECT, env=os.environ | {"HOME": str(WORK)}, check=True)


def tell_the_story():
    """Five runs, of which the first is pruned: a rule tightens, a finding is accepted, and two are repaired."""
    write(".policy-check.yaml", "format: 1\npolicies:\n  ./recipes.yaml:\n    rules: {R3: warning}\n")
    write("recipes.yaml", POLICY.format(version="1.0.0", max_steps=3))
    write("book.json", '{"title": "Soups"}\n')
    write("recipes/leek.md", "- [ ] chop\n- [ ] fry\n- [ ] simmer\n")
    git("init", "--initial-branch=main")
    git("remote", "add", "origin", "https://git.example/kitchen/soups.git")
    git("add", ".")
    git("-c", "user.name=Example", "-c", "user.email=example@example.invalid", "commit", "-m", "Start")
    policy_check()
    policy_check()
    write("recipes.yaml", POLICY.format(version="1.1.0", max_steps=2))
    policy_check()
    policy_check("--repair")
    policy_check("baseline")
    policy_check("--set", "max_steps=1")
    policy_check("audit", "prune", "--keep", "4")
    policy_check("audit", "export", str(WORK / "export.zip"))
    policy_check("audit", "export", str(WORK / "export-no-content.zip"), "--no-content")
    policy_check("audit", "limit", "100")


def main():
    folder = Path(__file__).parent / VERSION
    for new in (folder, PROJECT, WORK):
        if new.exists():
            sys.exit(f"{new} exists already")
    try:
        tell_the_story()
        shutil.copytree(PROJECT, folder / "project", ignore=shutil.ignore_patterns(".git"))
        shutil.copytree(WORK / "state", folder / "state", ignore=shutil.ignore_patterns("lock"))
        for export in WORK.glob("*.zip"):
            shutil.copy(export, folder)
    finally:
        for scratch in (PROJECT, WORK):
            shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main()
