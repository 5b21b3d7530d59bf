"""The hook inside the real agents, each with a scripted model and no network. `make agents` installs and runs them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from support.cli import run, run_json
from support.policies import write

ROOT = Path(__file__).parents[2]
AGENTS, SUITES = os.environ.get("REAL_AGENTS"), os.environ.get("SUITES")
PROGRAMS = {
    "claude": "node_modules/@anthropic-ai/claude-code-linux-*/claude",
    "codex": "node_modules/@openai/codex-linux-*/vendor/*/bin/codex",
    "gemini": "node_modules/.bin/gemini",
    "dsh": "dsh/deepseek_harness_runtime/runtime/deepseek-harness-sdk-runtime-linux-*64",
}
# The second command fails after its write, which some agents report as another event.
COMMANDS = ["echo one", "echo '{ broken' > .planning/config.json; exit 3", "echo three"]
# Nearly three quarters of each window: past the last threshold, and short of the agent's own compaction.
TOKENS = {"claude": 720_000, "codex": 190_000, "gemini": 1000, "dsh": 720_000}

pytestmark = pytest.mark.skipif(not (AGENTS and SUITES), reason="needs the real agents: run `make agents`")


@pytest.fixture
def home(monkeypatch):
    """The agent's and ours. It is not under /tmp, which a sandbox replaces."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        for name in [
            name for name in os.environ if name.startswith(("POLICY_CHECK_", "XDG_", "CLAUDE", "CODEX", "DSH"))
        ]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", folder)
        yield Path(folder)


def follow_the_note(agent, note, project, home):
    """Does what a user must do for the agent to run a project's hooks."""
    if agent == "codex":
        write(home, {".codex/config.toml": f'[projects."{project}"]\ntrust_level = "trusted"\n'})
    elif agent == "gemini":
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        trusted = {str(project): "TRUST_FOLDER"}
        write(home, {".gemini/settings.json": json.dumps(settings), ".gemini/trustedFolders.json": json.dumps(trusted)})
    elif agent == "dsh":
        patch = [line[2:] for line in note.splitlines() if line.startswith("  ")]
        # This build lacks the plugin that makes up titles.
        write(home, {".dsh/cordis.patch.yml": "\n".join([*patch, "- {id: session-title-llm, disabled: true}\n"])})


def take_turn(agent, project, home):
    """Returns what the model was sent in each request."""
    program = min(Path(AGENTS).resolve().glob(PROGRAMS[agent]))
    if agent in ("gemini", "dsh"):
        script = Path(__file__).with_name("turn.py")
        command = [
            "unshare",
            "--net",
            sys.executable,
            script,
            agent,
            program,
            project,
            home,
            str(TOKENS[agent]),
            *COMMANDS,
        ]
    else:
        write(home, {"steps.json": json.dumps([{"shell": command} for command in COMMANDS])})
        command = [sys.executable, (ROOT / SUITES / "tools/real-agents/scripted_turn.py"), agent, program]
        command += [
            f"--project={project}",
            f"--home={home}",
            f"--steps={home / 'steps.json'}",
            f"--tokens={TOKENS[agent]}",
        ]
        command += ["--extra=--dangerously-bypass-hook-trust"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return [json.dumps(request["messages"]) for request in json.loads(done.stdout)]


@pytest.mark.parametrize("agent", PROGRAMS)
def test_an_agent_that_breaks_the_config_is_told_held_let_go_and_named(agent, project, home):
    if agent == "dsh" and Path(sys.prefix).is_relative_to("/tmp"):
        pytest.skip("DSH runs hooks in a sandbox, which hides /tmp and so this installation")
    shutil.copytree(ROOT / "examples/library", project, dirs_exist_ok=True)
    old_codes = run_json().codes
    follow_the_note(agent, run("hook", "install", agent).out, project, home)

    requests = take_turn(agent, project, home)

    assert len(requests) == len(COMMANDS) + 3, "the turn is held twice, and then ends"
    assert "the status is degraded" in requests[1]
    assert [request.count("1 new problem") for request in requests] == [0, 0, 1, 1, 1, 1]
    assert ["error E005" in request for request in requests] == [False, False, True, True, True, True]
    assert ["the turn is not finished" in request for request in requests] == [False] * 4 + [True] * 2
    assert [code for code in old_codes if f" {code}" in requests[-1]] == []

    report = run_json("--who").json
    (error,) = report["errors"]
    (author,) = [each for each in report["who"] if each["fingerprint"] == error["fingerprint"]]
    assert (error["code"], author["agent"]) == ("E005", agent)
    if agent != "gemini":
        context = run_json("--context").json
        assert context["session"] == {"agent": agent, "id": author["session"]}
        assert context["tokens_used"] == pytest.approx(TOKENS[agent], abs=5)
        assert requests[-1].count("error CTX002") == 1
