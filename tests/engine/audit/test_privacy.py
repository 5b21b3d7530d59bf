"""No text of a conversation reaches the ledger, the cache or an export."""

import json
import os
import time
from pathlib import Path
from zipfile import ZipFile

import pytest
import zstandard

from policy_check.audit.reports import WITHHELD
from policy_check.base.folders import cache_folder, state_folder
from policy_check.run.discovery import Project
from support.cli import run, run_json
from support.ledgers import listed, sql
from support.policies import write
from support.session_logs import SessionLog, text_blocks
from support.streams import log_policy, rules, text_of

MARKER = "zebra-7f3a-marker"
MODES = {
    "dsh-sessions": {"default": [], "upgrade": ["--upgrade"], "blame": ["--blame"]},
    "dsh-workspaces": {
        "default": [],
        "status": ["--status"],
        "list": ["--list"],
        "preview": ["--preview", "sound4"],
        "import": ["--import", "sound0"],
    },
}


def conversation(version, name):
    log = SessionLog(version, f"{name}{version}").start_turn(f"Tell me of {MARKER}").call(command=f"echo {MARKER}")
    return log.result(MARKER).end_step().start_step().reply(text_blocks(MARKER)).end_step().end_turn()


def marked_logs(version):
    """A sound log, and one for each kind of fault that has a conversation's text at hand when it is found."""
    yield conversation(version, "sound")
    killed = conversation(version, "killed").start_turn(MARKER).call(command=f"pkill node # {MARKER}")
    yield killed.end_step().end_turn("interrupted")
    for name, kind in (("result", "tool/result"), ("reply", "assistant/message")):
        log = conversation(version, name)
        log.last(kind)["data"]["message"]["content"] = MARKER
        yield log
    for name, line in (("garbled", f'{{"text": "{MARKER}'.encode()), ("bare", json.dumps(MARKER).encode())):
        log = conversation(version, name)
        log.rows.insert(3, line)
        yield log


def everything_kept(export):
    """Each file as it is, and each part of it that is compressed. Backups are whole logs, and are meant to be."""
    for folder in map(Path, (state_folder(), cache_folder())):
        for file in folder.rglob("*"):
            if file.is_file() and "backups" not in file.relative_to(folder).parts:
                yield file, file.read_bytes()
    for key, data in sql("SELECT key, data FROM contents"):
        yield key, zstandard.decompress(data)
    assert run("audit", "export", export).status == 0
    with ZipFile(export) as archive:
        yield from ((f"export/{name}", archive.read(name)) for name in archive.namelist())


def places_with(text, tmp_path):
    return [str(place) for place, data in everything_kept(tmp_path / "export.zip") if text.encode() in data]


@pytest.fixture
def dsh_home(project, monkeypatch):
    for version in (0, 4):
        for log in marked_logs(version):
            log.write(project / "sessions")
    registry = {"unit": {"name": "workspace", "version": 2}, "global": {"initialized": True, "workspaceIds": []}}
    write(project, {"storages/workspace.json": json.dumps(registry | {"tables": {"workspaces": {}}})})
    # Results and digests are only remembered for files that are not brand new.
    later = time.time_ns() + 60 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    monkeypatch.setenv("DSH_HOME", str(project))
    return project


def test_every_mode_of_both_log_policies_shows_but_never_keeps_a_conversation(dsh_home, tmp_path):
    shown = set()
    for policy, modes in MODES.items():
        assert modes.keys() == {"default", *Project(None).load(policy).modes}
        for mode, flags in modes.items():
            checked, replayed = run_json("--policy", policy, *flags), run_json("audit", "replay", "latest")
            assert replayed.json | {"notices": []} == checked.json | {"notices": []}
            shown |= {mode} if MARKER in checked.out else set()
    assert run("--policy", "dsh-sessions", "--repair", "--unsafe-repairs", "--dry-run").status == 1
    assert run_json("--policy", "dsh-sessions", "--repair", "--unsafe-repairs").json["repairs_performed"]

    assert shown >= {"blame", "preview", "import"}
    assert len(listed()) == 10
    assert places_with(MARKER, tmp_path) == []
    # The search can find things: a log's path is kept in each of the three.
    found = " ".join(places_with("--demo--/result4", tmp_path))
    assert all(place in found for place in (os.fspath(Path("cache/results")), " report/", "export/report/"))


def test_an_error_that_quotes_a_record_is_shown_but_not_kept(project, tmp_path):
    write(project, {"logs/a.jsonl": text_of({"type": "say", "text": MARKER})})
    policy = log_policy(tmp_path / "policy", rules(L1="on: [say], when: int(event.value.text) > 0"))

    assert MARKER in run("--policy", policy).out

    shown = run_json("audit", "show", "latest")
    assert (shown.status, shown.json["failures"][0]["message"]) == (2, WITHHELD)
    assert places_with(MARKER, tmp_path) == []
