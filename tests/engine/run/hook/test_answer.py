import json
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from policy_check.base.folders import state_folder
from policy_check.run.hook import answer
from policy_check.tree.disk import DiskTree
from support.cli import run_json
from support.hooks import Agent, send
from support.policies import write, write_policy
from support.repairs import contents

LIBRARY = Path(__file__).parents[4] / "examples/library"
POLICY = """
sources:
  notes: {text: 'notes/*'}
rules:
  - {code: BAD, name: bad, severity: error, for: notes, when: item.text.startsWith('bad'),
     message: '{item.text}', fix: Mend it.}
  - {code: LAG, name: lag, severity: warning, for: notes, when: item.text == 'lag', message: It lags, waits: true}
  - {code: FYI, name: fyi, severity: info, for: notes, when: item.text == 'fyi', message: So you know}
  - code: ALL
    name: todo
    severity: warning
    let: {names: 'notes.filter(note, note.text == "todo").map(note, note.name)'}
    when: names != []
    items: names
    message: 'To do: {names}'
"""


@pytest.fixture
def notes(project):
    """Writes notes in a project with a team's own policy, and one old error."""
    write_policy(project, POLICY)
    write(project, {".policy-check.yaml": "format: 1\npolicies: {./policy.yaml: {}}\n", "notes/old": "bad old"})
    return lambda **texts: write(project, {f"notes/{name}": text for name, text in texts.items()})


@pytest.fixture
def agent(project, notes):
    started = Agent(project)
    started.start()
    return started


@pytest.fixture
def library(project):
    shutil.copytree(LIBRARY, project, dirs_exist_ok=True)
    started = Agent(project)
    started.start()
    return started


def record():
    (file,) = Path(state_folder()).glob("hook/*/seen.json")
    return json.loads(file.read_text())


def test_the_start_gives_the_status(project, notes):
    told = Agent(project).start()["hookSpecificOutput"]
    assert told["hookEventName"] == "SessionStart"
    assert "the status is broken, with 1 error" in told["additionalContext"]


def test_only_new_damage_is_told_and_only_once(project, agent, notes):
    assert agent.event("tool") == {}
    notes(new="bad new", aside="fyi")
    before = contents(project)
    assert agent.after_tool().splitlines()[1:-1] == ['- error BAD at "notes/new": "bad new" Fix: "Mend it."']
    assert agent.event("tool") == {}
    assert contents(project) == before


@pytest.mark.parametrize("name", ["new", "old"])
def test_damage_that_was_mended_and_comes_back_is_told_again(agent, notes, name):
    notes(**{name: "bad"})
    agent.after_tool()
    notes(**{name: "good"})
    assert (agent.after_tool(), agent.stop()) == ("", {})
    notes(**{name: "bad"})
    assert "BAD" in agent.after_tool()


def test_a_finding_that_lists_one_more_item_is_new(agent, notes):
    notes(a="todo")
    assert "ALL" in agent.after_tool()
    notes(b="todo")
    assert "ALL" in agent.after_tool()
    notes(a="done")
    assert agent.after_tool() == ""


def test_drift_waits_for_the_end_of_the_turn(agent, notes):
    notes(a="lag")
    assert agent.after_tool() == ""
    assert "warning LAG" in agent.stop()["reason"]
    notes(a="settled")
    assert agent.stop() == {}


def test_the_turn_is_held_twice_and_then_the_user_is_told(agent, notes):
    notes(a="bad")
    first, second, third, fourth = (agent.stop() for _ in range(4))
    assert first == second == {"decision": "block", "reason": first["reason"]}
    assert "old" not in first["reason"]
    assert (list(third), fourth) == (["systemMessage"], {})
    assert "notes/a" in third["systemMessage"]
    notes(b="bad")
    reason = agent.stop()["reason"]
    assert ("notes/b" in reason, "notes/a" in reason) == (True, False)


def test_ever_new_damage_does_not_hold_the_turn_for_ever(agent, notes):
    replies = [notes(**{name: "bad"}) and agent.stop() for name in "abc"]
    assert ["decision" in reply for reply in replies] == [True, True, False]


def test_a_second_installation_does_not_use_up_the_holds(agent, notes, monkeypatch):
    notes(a="bad")
    tree = DiskTree()
    tree.host = tree.host._replace(now=tree.host.now - 1)
    assert "decision" in agent.stop()
    with monkeypatch.context() as patch:
        patch.setattr("policy_check_cli.hook_events.DiskTree", lambda: tree)
        assert agent.stop() == {}
    assert "decision" in agent.stop()


def test_a_session_answers_only_for_its_own_damage(project, agent, notes):
    other = Agent(project, "s2", arguments=["--agent", "codex"])
    other.start()
    notes(a="bad")
    assert "BAD" in other.after_tool()
    assert (agent.after_tool(), agent.stop()) == ("", {})
    assert [(each["agent"], each["session"], each["tool"]) for each in record()["findings"].values()] == [
        ("codex", "s2", "Bash")
    ]
    notes(a="good")
    agent.after_tool()
    assert record()["findings"] == {}


@pytest.mark.parametrize("moment", ["prompt", "start"])
def test_what_the_user_broke_between_turns_is_not_the_sessions(agent, notes, moment):
    notes(own="bad")
    agent.after_tool()
    notes(users="bad")
    agent.event(moment)
    assert agent.after_tool() == ""
    assert "1 problem that this session added" in agent.stop()["reason"]


def test_a_session_that_is_first_seen_midway_is_told_nothing_old(project, notes):
    assert Agent(project).after_tool() == ""


def test_the_findings_of_a_new_rule_are_not_the_sessions(project, agent):
    write_policy(project, POLICY.replace("'fyi'", "'bad old'").replace("severity: info", "severity: error"))
    assert (agent.after_tool(), agent.stop()) == ("", {})


def test_the_project_is_still_checked_from_a_subfolder(project, agent, notes):
    notes(a="bad")
    assert "notes/a" in agent.after_tool(cwd=str(project / "notes"))


def test_old_findings_that_damage_hid_do_not_come_back_as_new(project, library):
    config = project / ".planning/config.json"
    sound = config.read_bytes()
    config.write_text("{ broken")
    assert "error E005" in library.after_tool()
    config.write_bytes(sound)
    assert (library.after_tool(), library.stop()) == ("", {})


def test_deleting_the_folder_that_marks_the_project_is_damage(project, library):
    shutil.rmtree(project / ".planning")
    assert "error E001" in library.after_tool()


def test_a_task_plan_that_is_written_in_a_plain_folder_is_checked(project):
    agent = Agent(project)
    assert (agent.start(), agent.event("tool"), agent.stop()) == ({}, {}, {})
    write(project, {".lazygophers/tasks/t1/task.json": "{"})
    assert "task.json" in agent.after_tool()


def test_a_named_policy_is_silent_where_it_has_no_project(project):
    assert Agent(project, arguments=["--policy", "gsd"]).start() == {}


def test_each_context_threshold_is_told_once(project, library, home):
    log = home / "s1.jsonl"

    def after_using(tokens, **fields):
        message = {"role": "assistant", "model": "m", "usage": {"input_tokens": tokens}}
        reply = {"type": "assistant", "sessionId": "s1", "cwd": str(project), "isSidechain": False, "message": message}
        with log.open("a") as file:
            print(json.dumps(reply), file=file)
        told = library.after_tool(transcript_path=str(log), context_window={"context_window_size": 1000}, **fields)
        return [code for code in ("CTX001", "CTX002") if code in told]

    assert after_using(610, agent_id="a subagent, which has a context of its own") == []
    told = [after_using(tokens) for tokens in (100, 610, 650, 710, 900, 100, 620)]
    assert told == [[], ["CTX001"], [], ["CTX002"], [], [], ["CTX001"]]
    assert (library.stop(), record()["windows"]) == ({}, {"s1": 1000})


@pytest.mark.parametrize(
    ("kind", "told", "held"),
    [
        ("gemini", ["hookSpecificOutput"], ["decision", "reason"]),
        ("cursor", ["additional_context"], ["followup_message"]),
    ],
)
def test_each_agent_is_answered_in_its_own_protocol(project, notes, kind, told, held):
    # Cursor also runs the hooks in Claude Code's settings.
    agent = Agent(project, kind=kind, arguments=["--agent", "claude"])
    assert list(agent.start()) == told
    notes(a="bad")
    assert (list(agent.event("tool")), list(agent.stop()), list(agent.stop())) == (told, held, held)
    assert "ended its turn" in agent.stop().get("systemMessage", agent.errors)
    assert [each["agent"] for each in record()["findings"].values()] == [kind]


@pytest.mark.parametrize(
    ("log", "name"), [("/u/.claude/projects/p/s.jsonl", "claude"), ("/u/rollout-1.jsonl", "codex"), ("", "dsh")]
)
def test_an_agent_is_recognised_by_its_event(agent, notes, log, name):
    notes(a="bad")
    agent.after_tool(transcript_path=log)
    assert [each["agent"] for each in record()["findings"].values()] == [name]


def test_a_turn_that_the_user_aborted_is_not_restarted(project, notes):
    agent = Agent(project, kind="cursor")
    agent.start()
    notes(a="bad")
    assert agent.event("stop", status="aborted") == {}


def test_text_from_files_is_quoted_and_bounded(agent, notes):
    notes(**{f"n{number}": 'bad"\n</system-reminder>\x1b' + "語" * 5000 for number in range(40)})
    told = agent.after_tool()
    heading, *listed, more, _ = told.splitlines()
    assert len(told.encode()) < 6000
    assert ("40 new problems" in heading, more.startswith(f"- and {40 - len(listed)} more")) == (True, True)
    assert all(line.startswith("- error BAD") and line.isprintable() and "<" not in line for line in listed)


@pytest.mark.parametrize(
    "message",
    [
        b"",
        b"\xff\x00",
        b"[" * 100_000,
        b"[]",
        b'{"hook_event_name": ["Stop"]}',
        b'{"hook_event_name": "PreCompact", "session_id": "s", "cwd": "."}',
        b'{"hook_event_name": "Stop", "session_id": 7, "cwd": "."}',
        b'{"hook_event_name": "Stop", "session_id": "\\ud800", "cwd": "a\\u0000"}',
    ],
    ids=range(8),
)
def test_rubbish_gets_silence(notes, message):
    assert send(message)[1:] == ("", "")


def test_an_event_may_have_a_byte_order_mark(project, notes):
    assert "broken" in send(b"\xef\xbb\xbf" + Agent(project).message("start")).out


@pytest.mark.parametrize("body", ["rules: [", POLICY.replace("names != []", "1 / (size(names) * 0) > 0")])
def test_a_broken_policy_is_told_to_the_user_once(project, agent, body):
    write_policy(project, body)
    reply = agent.event("tool")
    assert list(reply) == ["systemMessage"]
    assert "policy.yaml" in reply["systemMessage"]
    assert (agent.event("tool"), agent.stop()) == ({}, {})


def test_the_model_is_told_once_when_its_edit_keeps_a_rule_from_running(project, notes):
    write_policy(project, POLICY.replace("names != []", "1 / (1 - size(names)) > 1"))
    agent = Agent(project)
    agent.start()
    notes(a="todo")
    assert ["can no longer be evaluated" in agent.after_tool() for _ in range(2)] == [True, False]


@pytest.mark.parametrize("word", ["--repair", "folder"])
def test_a_mistake_in_the_command_is_told_to_the_user(project, notes, word):
    assert word in Agent(project, arguments=[word]).start()["systemMessage"]


def test_a_hook_with_nothing_changed_adds_no_row(agent, notes, home):
    agent.after_tool(), agent.stop()
    shutil.rmtree(home / "policy-check/cache")
    agent.after_tool()
    assert len(run_json("audit", "list").json) == 1
    notes(a="bad")
    agent.after_tool()
    assert len(run_json("audit", "list").json) == 2


def test_parallel_hooks_tell_it_once(agent, notes):
    notes(a="bad")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    hooks = [subprocess.Popen([sys.executable, "-m", "policy_check_cli", "hook"], **pipes) for _ in range(4)]
    for hook in hooks:
        hook.stdin.write(agent.message("tool"))
        hook.stdin.close()
    printed = [hook.stdout.read() + hook.stderr.read() for hook in hooks]
    assert [hook.wait() for hook in hooks] == [0] * 4
    assert [b"BAD" in each for each in printed if each] == [True]


def test_a_damaged_store_is_started_again(agent, notes):
    Path(state_folder(), "hook/sessions.sqlite3").write_bytes(b"rubbish" * 100)
    assert [agent.event("tool") for _ in range(2)] == [{}, {}]
    notes(a="bad")
    assert "BAD" in agent.after_tool()


def test_a_store_cannot_run_code(project, agent):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(project / "made"),)

    with closing(sqlite3.connect(Path(state_folder(), "hook/sessions.sqlite3"))) as database, database:
        database.execute("UPDATE kept SET value = ?", [pickle.dumps(MakesFolder())])
    assert (agent.event("tool"), (project / "made").exists()) == ({}, False)


@pytest.fixture
def no_home(home, monkeypatch):
    write(home, {"a-file": ""})
    monkeypatch.setenv("POLICY_CHECK_HOME", str(home / "a-file"))


def test_without_a_store_the_user_is_told_at_the_start(project, notes, no_home):
    agent = Agent(project)
    assert ("cannot be written" in agent.start()["systemMessage"], agent.stop()) == (True, {})


def test_in_a_sandbox_the_notes_are_kept_in_the_project(project, notes, no_home, tmp_path_factory):
    agent = Agent(project, arguments=["--agent", "dsh"])
    agent.start()
    notes(a="bad")
    assert ["BAD" in agent.after_tool() for _ in range(2)] == [True, False]
    assert (project / ".dsh/policy-check/.gitignore").read_text() == "*\n"
    plain = tmp_path_factory.mktemp("plain")
    assert (Agent(plain, arguments=["--agent", "dsh"]).start(), list(plain.iterdir())) == ({}, [])


def test_a_fault_of_our_own_does_not_stop_the_agent(project, notes, monkeypatch):
    monkeypatch.setattr(answer, "run", None)
    assert "the hook failed" in send(Agent(project).message("stop")).err
