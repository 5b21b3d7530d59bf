"""The rules that look at git and at the home folder, on real repositories and folders."""

import json
import os
import shutil
import subprocess
import time

import pytest

from support.cli import run, run_json
from support.disks import fill, posix_only

HOUR = 3600


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


@pytest.fixture
def git(gsd):
    if shutil.which("git") is None:
        pytest.skip("needs git")

    def call(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *map(str, arguments)]
        return subprocess.run(command, cwd=gsd.root, check=True, capture_output=True, text=True).stdout.strip()

    call("init")
    call("add", ".")
    call("commit", "-m", "Start")
    return call


@pytest.fixture
def worktree(gsd, git):
    folder = gsd.root.parent / "linked"
    git("worktree", "add", folder)
    return folder


def test_a_fresh_worktree_is_in_order(gsd, worktree):
    assert gsd.found() == []


def test_a_worktree_whose_folder_is_gone_is_reported(gsd, worktree):
    shutil.rmtree(worktree)
    assert gsd.found() == [f"W017 {worktree.as_posix()}"]


def test_an_idle_worktree_is_reported_except_from_inside(gsd, worktree):
    age(worktree, 2 * HOUR)
    age(gsd.root, 2 * HOUR)
    assert gsd.found() == [f"W027 {worktree.as_posix()}"]
    assert run_json(worktree, "--policy", "gsd").findings == []


def test_a_failure_to_list_worktrees_is_a_warning(gsd, worktree):
    (gsd.root / ".git" / "config").write_text("[broken")
    assert gsd.found() == ["W020 git worktree list"]


def test_without_git_the_git_rules_are_silent(gsd, worktree, monkeypatch):
    shutil.rmtree(worktree)
    monkeypatch.setenv("PATH", "")
    assert gsd.found() == []


def test_the_state_is_stale_from_the_twentieth_commit(gsd, git):
    gsd.write({"STATE.md": f"---\nstate_head: {git('rev-parse', '--short', 'HEAD')}\n---\n"})
    for _ in range(19):
        git("commit", "--allow-empty", "-m", "Work")
    assert gsd.found() == []
    git("commit", "--allow-empty", "-m", "Work")
    finding = gsd.only()
    assert (finding["code"], finding["line"]) == ("W024", 2)
    assert "20 commits" in finding["message"]


def test_a_state_head_that_is_no_ancestor_is_ignored(gsd, git):
    elsewhere = git("commit-tree", "HEAD^{tree}", "-m", "Unrelated")
    for head in (elsewhere, "deadbeef"):
        assert gsd.write({"STATE.md": f"---\nstate_head: {head}\n---\n"}).found("--set", "stale_state_commits=1") == []


def test_planning_files_must_not_be_both_tracked_and_ignored(gsd, git):
    fill(gsd.root, {".gitignore": ".planning/\n"})
    assert gsd.found() == ["W029 .planning"]
    git("rm", "-r", "--cached", ".planning")
    assert gsd.found() == []


def test_the_home_folder_is_no_project(gsd, home):
    (home / ".planning").mkdir()
    result = run_json(home, "--policy", "gsd", "--repair")
    assert (result.status, result.json["status"], result.codes) == (1, "error", ["E010", "I010"])
    assert list((home / ".planning").iterdir()) == []


@pytest.fixture
def tasks(home):
    folder = home / ".claude" / "tasks"
    fill(folder, {"old/deep/1.json": "{}", "live/deep/1.json": "{}", "note.txt": ""})
    for path in folder.rglob("*"):
        age(path, 25 * HOUR)
    age(folder / "live/deep/1.json", 23 * HOUR)
    return folder


def test_a_stale_task_folder_is_info_and_not_counted_as_repairable(gsd, tasks):
    result = gsd.check()
    assert [(finding["subject"], finding["repairable"]) for finding in result.findings] == [("old", True)]
    assert (result.json["status"], result.json["repairable_count"]) == ("healthy", 0)


def test_a_repair_moves_a_stale_task_folder_and_undo_brings_it_back(gsd, tasks):
    result = gsd.check("--repair")
    assert sorted(path.name for path in tasks.iterdir()) == ["live", "note.txt"]
    assert run("undo", result.json["run"]["id"]).status == 0
    assert (tasks / "old/deep/1.json").read_text() == "{}"


@posix_only
def test_a_link_among_the_tasks_is_not_followed(gsd, tasks):
    (tasks / "link").symlink_to(tasks / "old")
    os.utime(tasks / "link", (0, 0), follow_symlinks=False)
    assert gsd.found() == ["I002 old"]


def test_a_projects_own_settings_cannot_widen_what_is_moved_from_the_home_folder(gsd, tasks):
    fill(gsd.root, {".policy-check.yaml": "format: 1\npolicies:\n  gsd:\n    params: {stale_task_hours: 1}\n"})
    gsd.run("--repair")
    assert (tasks / "live/deep/1.json").exists()


def install(folder, present=(), listed=()):
    manifest = json.dumps({"files": dict.fromkeys(listed, "digest")})
    fill(folder, dict.fromkeys(present, "") | {"gsd-file-manifest.json": manifest})


AGENTS = ("--agents", "--set", "expected_agents=[gsd-planner, gsd-verifier]")
BOTH = ("agents/gsd-planner.md", "agents/gsd-verifier.toml")


def test_agents_are_sought_in_the_variable_then_the_project_then_the_user_folder(gsd, home, monkeypatch):
    assert gsd.subjects("W010", "--agents") == [(home / ".claude/agents").as_posix()]
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    assert gsd.subjects("W010", "--agents") == [(home / "claude/agents").as_posix()]
    install(gsd.root / ".claude")
    assert gsd.subjects("W010", "--agents") == [(gsd.root / ".claude/agents").as_posix()]
    monkeypatch.setenv("GSD_AGENTS_DIR", str(home / "codex/agents"))
    assert gsd.subjects("W010", "--agents") == [(home / "codex/agents").as_posix()]


def test_missing_and_incomplete_agents_are_both_named(gsd, home):
    listed = ["agents\\gsd-extra.toml", "agents/gsd-absent.md", "agents/mine.toml", *BOTH]
    install(home / ".claude", ["agents/gsd-planner.md", "agents/gsd-extra.md", "agents/mine.md"], listed)
    finding = gsd.only(*AGENTS)
    assert finding["details"] == {"missing": ["gsd-verifier"], "incomplete": ["gsd-absent", "gsd-extra"]}
    assert "missing: gsd-verifier; incomplete: gsd-absent, gsd-extra" in finding["message"]


@pytest.mark.parametrize("manifest", ["{", "[]", '{"files": ["agents/gsd-planner.toml"]}'])
def test_a_malformed_manifest_lists_nothing(gsd, home, manifest):
    fill(home / ".claude", dict.fromkeys(BOTH, "") | {"gsd-file-manifest.json": manifest})
    assert gsd.found(*AGENTS) == []


@pytest.fixture
def installed_twice(gsd, home):
    names = [f"gsd-{letter}" for letter in "gfedcba"]
    listed = [*(f"skills/{name}/SKILL.md" for name in names), *(f"commands/{name}.md" for name in names)]
    install(home / ".claude", listed=listed)
    install(gsd.root / ".claude", BOTH, listed)
    return gsd


def test_shadowed_commands_are_counted_and_the_first_five_named(installed_twice):
    finding = installed_twice.only(*AGENTS)
    assert finding["subject"] == "gsd-a, gsd-b, gsd-c, gsd-d, gsd-e, gsd-f, gsd-g"
    assert finding["message"].endswith("hides 7 of the project's commands: gsd-a, gsd-b, gsd-c, gsd-d, gsd-e, …")


def test_one_installation_does_not_shadow_itself(installed_twice, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(installed_twice.root / ".claude"))
    assert installed_twice.found(*AGENTS) == []


@posix_only
def test_a_linked_installation_shadows_nothing(installed_twice, home):
    (home / ".claude").rename(home / "dotfiles")
    (home / ".claude").symlink_to(home / "dotfiles")
    assert installed_twice.found(*AGENTS) == []
