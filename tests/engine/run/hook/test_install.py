import json
import os
import subprocess

import pytest

from policy_check.run.hook.agents import load_protocols
from support.cli import run
from support.disks import posix_only
from support.hooks import Agent
from support.policies import write
from support.repairs import contents

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "dsh": ".dsh/hooks.json",
}
SETTINGS = FILES["claude"]
THEIRS = {"matcher": "Edit", "hooks": [{"type": "command", "command": "lint && policy-check hook"}]}
WRITTEN = {
    "tabs and CRLF": json.dumps({"a": 1.50, "hooks": {"Stop": [THEIRS]}}, indent="\t").replace("\n", "\r\n"),
    "a byte order mark": '\ufeff{\n    "name": "Zoë",\n    "big": 1e3\n}\n',
    "one line": '{"a":[1,2],"hooks":{"Other":[]}}',
}


def settings(project, agent="claude"):
    return json.loads((project / FILES[agent]).read_bytes())


def commands(project):
    return [hook["command"] for entry in settings(project)["hooks"]["Stop"] for hook in entry["hooks"]]


@pytest.mark.parametrize("agent", FILES)
def test_install_twice_changes_nothing_and_uninstall_leaves_nothing(project, agent):
    assert run("hook", "install", agent).status == 0
    assert list(settings(project, agent)["hooks"]) == list(load_protocols().agents[agent].events)
    installed = contents(project)
    assert "already" in run("hook", "install", agent).out
    assert contents(project) == installed
    assert [run("hook", "uninstall", agent).status for _ in range(2)] == [0, 0]
    assert list(project.iterdir()) == []


def test_each_agent_gets_its_own_shape_and_unit(project):
    for agent in ("claude", "gemini", "cursor"):
        run("hook", "install", agent)
    assert settings(project)["hooks"]["Stop"][0]["hooks"][0]["timeout"] == 60
    assert settings(project, "gemini")["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 60_000
    assert settings(project, "cursor")["version"] == 1
    assert settings(project, "cursor")["hooks"]["stop"][0]["command"].endswith(" hook --agent cursor")


@pytest.mark.parametrize("style", WRITTEN)
def test_every_other_byte_is_kept(project, style):
    before = WRITTEN[style].encode()
    write(project, {SETTINGS: before})
    run("hook", "install", "claude")
    after = (project / SETTINGS).read_bytes()
    remaining = iter(after)
    assert all(byte in remaining for byte in before)
    assert after.count(b"\r\n") in (0, after.count(b"\n"))
    assert commands(project)[-1].endswith("--agent claude")
    run("hook", "uninstall", "claude")
    assert (project / SETTINGS).read_bytes() == before


@pytest.mark.parametrize("text", [b"", b" \n", b"{}"])
def test_an_empty_file_has_no_settings(project, text):
    write(project, {SETTINGS: text})
    run("hook", "install", "claude")
    assert len(commands(project)) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"{,}", "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b'{"hooks": []}', "`hooks` is not an object"),
        (b'{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_settings_that_cannot_be_edited_are_left_alone(project, text, cause):
    before = contents(write(project, {SETTINGS: text}))
    result = run("hook", "install", "claude")
    assert (result.status, SETTINGS in result.err, cause in result.err) == (2, True, True)
    assert contents(project) == before


def test_a_hook_that_is_there_keeps_its_arguments_and_its_neighbours(project):
    ours = {"type": "command", "command": "'/old place/policy-check' hook --policy team.yaml", "timeout": 5}
    write(project, {SETTINGS: json.dumps({"hooks": {"Stop": [{"hooks": [*THEIRS["hooks"], ours]}]}})})
    run("hook", "install", "claude")
    _, command = commands(project)
    assert ("old place" in command, command.endswith(" hook --policy team.yaml")) == (False, True)
    run("hook", "uninstall", "claude")
    assert settings(project) == {"hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]}}


@pytest.mark.parametrize(("first", "command", "sign"), [([], "install", "+"), (["install"], "uninstall", "-")])
def test_a_dry_run_shows_a_diff_and_writes_nothing(project, first, command, sign):
    for earlier in first:
        run("hook", earlier, "claude")
    before = contents(project)
    assert f'{sign}    "PostToolUse": [' in run("hook", command, "claude", "--dry-run").out
    assert contents(project) == before


def test_an_edited_command_or_skill_is_neither_replaced_nor_removed(project):
    run("hook", "install", "claude")
    command, skill = project / ".claude/commands/policy-check.md", project / ".claude/skills/check-task-plan/SKILL.md"
    assert ("--context" in command.read_text(), "$program" in skill.read_text()) == (True, False)
    command.write_text(edited := command.read_text() + "Be brief.\n")
    assert ["left as it is" in run("hook", verb, "claude").out for verb in ("install", "uninstall")] == [True, True]
    assert (command.read_text(), skill.exists()) == (edited, False)


def test_from_a_subfolder_it_is_installed_at_the_top_of_the_project(project, monkeypatch):
    write(project, {".planning/STATE.md": "", "src/a.py": ""})
    monkeypatch.chdir(project / "src")
    run("hook", "install", "codex")
    assert (project / FILES["codex"]).exists()


def test_the_users_own_settings_are_where_the_agent_looks(project, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "moved"))
    run("hook", "install", "claude", "--user"), run("hook", "install", "codex", "--user")
    assert [(home / SETTINGS).exists(), (home / "moved/hooks.json").exists()] == [True, True]
    assert list(project.iterdir()) == []


@posix_only
def test_a_users_link_and_mode_are_kept_but_a_projects_link_cannot_lead_out(project, home):
    real = write(home, {"dotfiles/settings.json": "{}"}) / "dotfiles/settings.json"
    real.chmod(0o600)
    for folder in (home, project):
        (folder / ".claude").mkdir()
        (folder / SETTINGS).symlink_to(real)
    assert (run("hook", "install", "claude").status, real.read_text()) == (2, "{}")
    run("hook", "install", "claude", "--user")
    assert ((home / SETTINGS).is_symlink(), real.stat().st_mode & 0o777, len(commands(home))) == (True, 0o600, 1)


def test_the_installed_command_runs_without_our_path(project):
    write(project, {".planning/STATE.md": ""})
    run("hook", "install", "claude")
    event, bare = Agent(project).message("start"), os.environ | {"PATH": os.defpath}
    done = subprocess.run(commands(project)[0], shell=True, input=event, env=bare, capture_output=True, check=True)
    assert b"the status is broken" in done.stdout


def test_an_unknown_agent_is_refused():
    assert "did you mean `claude`" in run("hook", "install", "claud").err
