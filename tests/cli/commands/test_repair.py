"""`--repair` and its companions, and `undo`."""

import json
import os
import subprocess
import sys

import pytest

from support.cli import run, run_json
from support.disks import posix_only
from support.faults import killed_once
from support.policies import write_policy
from support.repairs import PACKAGES, build, contents, state

FILES = {"packages/a/settings.json": '{\n\t"name": "a"\n}\n', "packages/b/": None}


@pytest.fixture
def policy(project):
    build(project, FILES)
    return ["--policy", write_policy(project.parent, f"{PACKAGES}repairing: {{unit: package, backup_root: packages}}")]


def test_a_repair_lists_what_it_did_and_the_command_that_undoes_it(project, policy):
    start = state(project)
    repaired = run(*policy, "--repair")
    assert repaired.status == 0
    assert "  done  addTimeout  packages/a/settings.json\n      30 seconds\n" in repaired.out
    undone = run(*repaired.out.split("To take them back: policy-check ")[1].split())
    assert undone.out.splitlines()[1:] == [
        "  restored  packages/a/settings.json",
        "  removed   packages/b/settings.json",
    ]
    assert state(project) == start


@posix_only
def test_a_dry_run_shows_a_file_whose_name_has_an_empty_line(project, policy):
    build(project, {"packages/c\n\nd/settings.json": "{}"})
    assert "packages/c\\n\\nd/settings.json: edited" in run(*policy, "--dry-run").out


def test_undo_needs_no_argument_inside_the_project(project, policy, monkeypatch):
    run_id = run_json(*policy, "--repair").json["run"]["id"]
    monkeypatch.chdir("packages")
    assert run_json("undo").json == {
        "undone": {"id": run_id, "target": project.as_posix()},
        "restored": ["packages/a/settings.json"],
        "removed": ["packages/b/settings.json"],
        "notices": [],
    }
    assert run("undo").status == 2


def test_a_refused_undo_exits_2_and_names_the_file(project, policy):
    run(*policy, "--repair")
    build(project, {"packages/b/settings.json": "mine"})
    refused = run("undo")
    assert (refused.status, refused.out) == (2, "")
    assert "packages/b/settings.json" in refused.err


def test_a_dry_run_reports_on_the_untouched_target_and_writes_nothing(project, policy, home):
    start = state(project)
    plain, planned = run_json(*policy), run_json(*policy, "--repair", "--dry-run", "--backup-to", "../copy")
    assert (planned.status, planned.findings) == (1, plain.findings)
    assert "repairs_performed" not in planned.json
    assert [change["path"] for change in planned.json["changes_planned"]] == [
        f"packages/{n}/settings.json" for n in "ab"
    ]
    assert '-\t"name": "a"\n+\t"name": "a",\n+\t"timeout": 30\n' in run(*policy, "--repair", "--dry-run").out
    assert state(project) == start
    assert not (project.parent / "copy").exists()
    assert not list(home.rglob("backups"))


def test_a_diff_carries_no_control_characters_to_the_terminal(project, policy):
    build(project, {"packages/a/settings.json": '{"name": "\x9b31m\u202e"}'})
    assert '+{"name": "\\x9b31m\\u202e", "timeout": 30}' in run(*policy, "--repair", "--dry-run").out


def test_a_dry_run_alone_previews_the_repair(project, policy):
    start = state(project)
    assert run(*policy, "--dry-run").out == run(*policy, "--repair", "--dry-run").out
    assert state(project) == start


@pytest.mark.parametrize("flag", [["--unsafe-repairs"], ["--backup-to", "../copy"]])
def test_a_companion_flag_alone_is_refused(policy, flag):
    refused = run(*policy, *flag)
    assert (refused.status, "add --repair" in refused.err) == (2, True)


def test_backup_to_copies_the_policys_root_before_the_repair(project, policy):
    before = contents(project / "packages")
    assert run(*policy, "--repair", "--backup-to", "copy").status == 0
    manifest = project / "copy/policy-check-backup-manifest.json"
    assert [entry["path"] for entry in json.loads(manifest.read_text())["entries"]] == ["a/settings.json"]
    manifest.unlink()
    assert contents(project / "copy") == before != contents(project / "packages")


@pytest.mark.parametrize(("folder", "cause"), [("packages/copy", "is inside"), ("../used", "not overwritten")])
def test_a_backup_that_fails_ends_the_run_before_any_repair(project, policy, folder, cause):
    start = state(project)
    build(project.parent, {"used/a/settings.json": "something else"})
    failed = run(*policy, "--repair", "--backup-to", folder)
    assert (failed.status, cause in failed.err) == (2, True)
    assert state(project) == start


def test_without_a_store_a_check_runs_and_a_repair_does_not(project, policy, monkeypatch):
    start = state(project)
    monkeypatch.setenv("POLICY_CHECK_HOME", str(project / "packages/a/settings.json"))
    assert run(*policy).status == 1
    failed = run(*policy, "--repair")
    assert (failed.status, "nothing was changed" in failed.err) == (2, True)
    assert state(project) == start


def test_a_check_mentions_an_interrupted_repair_and_the_next_repair_starts_it_again(project, policy):
    edited = project / "packages/a/settings.json"
    assert killed_once(lambda _: "timeout" in edited.read_text(), lambda: run(*policy, "--repair"))
    interrupted = state(project)
    assert any("was interrupted" in notice for notice in run_json(*policy).json["notices"])
    assert state(project) == interrupted
    again = run_json(*policy, "--repair").json
    assert again["status"] == "healthy"
    assert [notice.split(" run ")[0] for notice in again["notices"]] == ["rolled back interrupted"]


def test_a_plain_check_imports_none_of_the_repair_machinery(policy):
    script = (
        "import sys; from policy_check_cli.main import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script, *map(os.fspath, policy)], capture_output=True, text=True)
    loaded = [name for name in done.stderr.split() if name.startswith(("filelock", "policy_check.repair."))]
    assert sorted(loaded) == [
        "policy_check.repair.commit",
        "policy_check.repair.commit.pending",
        "policy_check.repair.request",
    ]


def test_a_policy_may_name_the_manifest_of_its_backup(project):
    assert run(".", "--policy", "dsh-sessions", "--repair", "--backup-to", "../copy").status == 0
    assert os.listdir(project.parent / "copy") == ["doctor-backup-manifest.json"]
