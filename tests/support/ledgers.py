"""A project with a small policy whose runs are recorded, and ways to look into the ledger or to tamper with it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from policy_check.audit.ledger import ledger_file
from support.cli import run_json
from support.policies import NOTES, write, write_policy

ONE_OPEN = "- [ ] a\n"
TWO_OPEN = "- [ ] a\n- [ ] b\n"


class Notes:
    """The policy `sample` lies beside the project. It flags a note with more than one open item, as N1."""

    def __init__(self, project):
        self.project = write(project, {"notes/a.md": ONE_OPEN})
        self.policy = write_policy(project.parent, NOTES)

    def write(self, **notes):
        write(self.project, {f"notes/{name}.md": text for name, text in notes.items()})

    def override(self, section):
        """The section starts on line 4."""
        write(self.project, {".policy-check.yaml": f"format: 1\npolicies:\n  ../policy.yaml:\n    {section}\n"})

    def revise(self, *replacements, version="1.1.0", to=None):
        """Change the policy's text, in place unless another file is named."""
        text = self.policy.read_text().replace("version: 1.0.0", f"version: {version}")
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        path = self.policy.with_name(to or self.policy.name)
        path.write_text(text)
        return path

    def check(self, *arguments):
        return run_json(self.project, "--policy", self.policy, *arguments)

    def record(self, *arguments):
        return self.check(*arguments).json["run"]["id"]


def ledger_path():
    return Path(ledger_file())


def listed(*arguments):
    return [run["id"] for run in run_json("audit", "list", *arguments).json]


def sql(statement, *arguments):
    with closing(sqlite3.connect(ledger_file())) as database, database:
        return database.execute(statement, arguments).fetchall()


def stored_keys():
    return {key for (key,) in sql("SELECT key FROM contents")}


def verdict():
    result = run_json("audit", "verify")
    assert result.status == (1 if result.json["problems"] else 0)
    return result.json


def but_for_notices(result):
    return result.status, result.json | {"notices": None}
