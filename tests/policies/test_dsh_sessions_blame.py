"""`--blame`. The commands here are data, and are never run."""

import os
from pathlib import Path

import pytest

from support.cli import run, run_json
from support.session_logs import SessionLog, text_blocks

CLASSES = {
    "kill-process": [
        "pkill -f node",
        "kill 4242",
        "make && KILLALL node",
        "ps ax | awk '{print $1}' | xargs kill -9",
        "pgrep node | xargs -r -n 1 kill",
        "sudo -u root pkill node",
        "cd app\ntaskkill.exe /F /IM node.exe",
        "if ($x) { Stop-Process -Name node }",
        "(net stop spooler)",
        "wmic process where name='node' delete",
    ],
    "browser-close": ["agent-browser close --all", "true; agent-browser  close"],
    "self-restart": [
        "./restart-harness.sh",
        "systemctl --user harness restart",
        "Start-Process node",
        "cat dsh/bin.js",
    ],
    None: [
        "skill -x",
        "kill -0 1",
        "kill -l",
        "grep -rn pkill .",
        "echo taskkill",
        "xargs -r grep kill",
        "kill-switch --status",
        "systemctl stop x",
        "agent-browser open x",
        "echo agent-browser close",
        "Start-Process notepad",
        "echo harness\necho restart",
    ],
}


def interrupted(session="s1", command="pkill -f node"):
    return SessionLog(session=session).start_turn().call(command=command).end_step().end_turn("interrupted")


def blame(path, *flags):
    return run_json(path, "--policy", "dsh-sessions", "--blame", *flags)


def test_each_command_gets_its_class(store):
    expected = [(command, [name] if name else []) for name, commands in CLASSES.items() for command in commands]
    for number, (command, _) in enumerate(expected):
        interrupted(f"s{number:02}", command).write(store)
    suspects = [session["suspect"] for session in blame(store).json["sessions"]]
    assert [(suspect["command"], suspect["classes"]) for suspect in suspects] == expected


def test_an_accident_is_a_warning_with_the_call_that_caused_it(store):
    log = interrupted()
    call = log.last("tool/call")
    log.write(store)

    result = blame(store)

    assert (result.status, result.codes) == (0, ["B-01"])
    assert result.json["sessions"] == [
        {
            "path": "--demo--/s1/session.v4.jsonl.zstd",
            "verdict": "AGENT-CAUSED",
            "markers": 1,
            "marker": {"line": len(log.rows), "seq": log.seq - 1},
            "suspect": {
                "line": log.line_of(call),
                "seq": call["seq"],
                "time": "2026-09-21T14:13:20.006Z",
                "tool": "bash",
                "call_id": call["data"]["callId"],
                "command": "pkill -f node",
                "classes": ["kill-process"],
            },
            "torn_tail": False,
            "note": None,
        }
    ]


def test_only_the_last_reply_of_the_latest_interruption_is_suspected(store):
    survived = SessionLog(session="a-survived").start_turn().call(command="pkill node").result().end_step()
    survived.start_step().reply(text_blocks("Done.")).end_step().end_turn("interrupted").write(store)
    interrupted("b-again").start_turn().call(command="ls").end_step().end_turn("interrupted").write(store)
    interrupted("c-resumed").turn().write(store)
    SessionLog(session="d-aborted").start_turn().call(command="pkill node").end_step().end_turn("aborted").write(store)

    verdicts = [session["verdict"] for session in blame(store).json["sessions"]]
    assert verdicts == ["EXTERNAL", "EXTERNAL", "AGENT-CAUSED", "NO-ACCIDENT"]


@pytest.mark.parametrize(
    ("arguments", "command"),
    [('{"prompt": "b", "command": "", "script": "a"}', "a"), ('{"path": "a"}', None), ('"pkill a"', None), ("{", None)],
)
def test_the_command_is_the_first_text_among_the_known_arguments(store, arguments, command):
    log = interrupted()
    log.last("tool/call")["data"]["arguments"] = arguments
    log.write(store)
    assert blame(store).json["sessions"][0]["suspect"]["command"] == command


def test_a_torn_tail_adds_a_note_and_changes_no_verdict(store):
    log = SessionLog().start_turn().call(command="pkill node")
    log.write(store).write_bytes(log.encode()[:-2])
    (session,) = blame(store).json["sessions"]
    assert (session["verdict"], session["torn_tail"]) == ("NO-ACCIDENT", True)
    assert "unfinished write" in session["note"]


def test_a_log_that_cannot_be_read_is_not_called_innocent(store):
    SessionLog().write(store).write_bytes(b"no zstd at all")
    result = blame(store)
    assert (result.json["sessions"][0]["verdict"], result.codes) == ("UNREADABLE", ["B-02"])
    assert store.as_posix() in result.findings[0]["message"]


def test_the_patterns_can_be_changed(store):
    interrupted(command="docker stop dsh").write(store)
    assert blame(store).codes == []
    assert blame(store, "--set", "kill_program=docker stop").codes == ["B-01"]


def test_the_command_is_shown_but_never_stored(store):
    interrupted(command="pkill the-launch-code").write(store)
    assert "pkill the-launch-code" in run(store, "--policy", "dsh-sessions", "--blame").out
    stored = [path for path in Path(os.environ["POLICY_CHECK_HOME"]).rglob("*") if path.is_file()]
    assert stored
    assert [path for path in stored if b"the-launch-code" in path.read_bytes()] == []
