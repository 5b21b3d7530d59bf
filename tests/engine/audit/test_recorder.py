import os
import shutil
import stat
import subprocess

import pytest

from policy_check import check
from policy_check.base.version import VERSION
from support.cli import run, run_json
from support.ledgers import TWO_OPEN, ledger_path, listed, sql, stored_keys, verdict
from support.policies import write, write_policy

EVERY_FILE = """
sources:
  files: {text: '**/*'}
rules:
  - {code: F1, name: empty, severity: info, for: files, when: "item.error == null && item.text == ''", message: empty}
"""


def test_show_prints_the_report_that_the_check_did(notes):
    notes.write(a=TWO_OPEN, b="asap")
    notes.override("waivers: [{rule: N1, reason: later}]")
    checked = notes.check()

    assert run_json("audit", "show", checked.json["run"]["id"]) == checked
    assert (checked.status, checked.codes, len(checked.json["waived"])) == (1, ["N2"], 1)


def test_the_record_has_each_layer_and_effective_parameter(notes):
    notes.override("params: {banned: [soon]}")
    report = notes.check("--set", "max_open=7").json

    record = run_json("audit", "show", "latest", "--record").json

    (policy,) = record["policies"]
    assert (record["target"], record["engine"], record["commit"]) == (notes.project.as_posix(), VERSION, None)
    assert policy["digest"] == report["policies"][0]["digest"]
    assert [(each["name"], each["version"]) for each in policy["layers"]] == [
        ("sample", "1.0.0"),
        (".policy-check.yaml", None),
    ]
    assert policy["params"] == {"max_open": 7, "banned": ["soon"], "word": r"\w+"}
    assert [(file["path"], file["stored"]) for file in record["files"]] == [("notes/a.md", True)]
    assert "max_open  7         --set" in run("audit", "show", "latest", "--record").out


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_commit_is_recorded(notes):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "Start"]):
        subprocess.run([*git, *command], check=True)
    notes.check()

    head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert run_json("audit", "list", "--query", "[].commit").json == [head]


def test_the_library_records_too_and_both_can_be_told_not_to(notes):
    notes.check("--no-audit")
    check(notes.project, notes.policy, audit=False)
    assert not ledger_path().exists()

    assert [check(notes.project, notes.policy).run_id] == listed()


def test_a_run_on_an_unchanged_tree_stores_no_content(notes):
    notes.check()
    before = stored_keys()
    notes.check()

    assert (stored_keys(), len(listed())) == (before, 2)


def test_an_edit_stores_one_file_and_one_folder(notes):
    notes.write(**{f"week{week}/day{day}": f"{week} {day}" for week in range(5) for day in range(5)})
    notes.check()
    before = stored_keys()
    notes.write(**{"week3/day1": "another text"})
    notes.check()

    assert sorted(key.split("/")[0] for key in stored_keys() - before) == ["file", "folder", "inputs"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_the_ledger_is_private_whatever_the_umask(notes):
    usual = os.umask(0)
    try:
        notes.check()
    finally:
        os.umask(usual)

    assert [stat.S_IMODE(path.stat().st_mode) for path in (ledger_path().parent, ledger_path())] == [0o700, 0o600]


def test_a_ledger_inside_the_target_is_not_stored_in_itself(project, monkeypatch):
    monkeypatch.setenv("POLICY_CHECK_HOME", str(project / "own"))
    policy = write_policy(project.parent, EVERY_FILE)
    write(project, {"a.txt": "text"})
    for _ in range(3):
        assert run_json("--policy", policy, "--no-cache").json["notices"] == []

    files = run_json("audit", "show", "latest", "--record").json["files"]
    assert {"path": "own/state/ledger.sqlite3", "stored": False} in [
        {"path": f["path"], "stored": f["stored"]} for f in files
    ]
    assert [file["path"] for file in files if file["stored"]] == ["a.txt"]
    assert verdict()["ok"]


@pytest.mark.skipif(not os.supports_bytes_environ or os.uname().sysname == "Darwin", reason="needs names as bytes")
def test_names_that_are_not_utf_8_are_recorded_and_replayed(notes):
    notes.project = notes.project / os.fsdecode(b"caf\xe9")
    notes.write(**{os.fsdecode(b"\xff"): TWO_OPEN})
    checked = notes.check()

    assert listed("--target", notes.project) == [checked.json["run"]["id"]]
    assert run_json("audit", "replay", "latest").findings == checked.findings != []
    assert run("audit", "why", "N1").status == 0
    assert verdict()["ok"]


def test_changed_content_under_an_unchanged_version_is_warned_of_until_the_version_is_raised(notes):
    notes.check()
    notes.revise(("params:", "# Comments are no change.\nparams:"), version="1.0.0")
    assert notes.check().json["notices"] == []

    notes.revise(("default: 1,", "default: 2,"), version="1.0.0")
    for _ in range(2):
        (notice,) = notes.check().json["notices"]
        assert "has changed since sample 1.0.0 was first recorded, but its version has not" in notice
    suggested = notice.split("`policy-check ")[1].rstrip("`").split()
    assert "max_open  1 -> 2" in run(*suggested).out

    notes.revise(version="1.1.0")
    assert notes.check().json["notices"] == []


def test_the_warning_is_about_the_layer_that_changed(notes):
    team = write(notes.project, {"team.yaml": "{format: 1, name: team, version: 2.0.0, extends: ../policy.yaml}"})
    arguments = ("--policy", team / "team.yaml", "--allow-path", notes.policy.parent)
    run(*arguments)
    notes.revise(("default: 1,", "default: 2,"), version="1.0.0")

    (notice,) = run_json(*arguments).json["notices"]
    assert "sample 1.0.0" in notice


def test_overrides_and_set_are_no_change_of_content(notes):
    notes.check()
    notes.override("params: {max_open: 4}")

    assert notes.check("--set", "banned=[x]").json["notices"] == []
    assert sql("SELECT name, version FROM versions") == [("sample", "1.0.0")]
