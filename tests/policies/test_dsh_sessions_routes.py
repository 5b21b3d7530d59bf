from pathlib import Path

import pytest

from support.panel import client
from support.session_logs import SessionLog, read_rows, text_blocks

REPORT, REPAIR = "/session-doctor/report", "/session-doctor/repair"


@pytest.fixture
def panel(project):
    return client(project, policies=["dsh-sessions"])


def with_bare_output(session):
    log = SessionLog(0, session).turn(tool="fetch")
    log.last("tool/result")["data"]["message"]["content"][0]["content"] = "bare"
    return log


def test_the_report_lists_every_log(project, panel):
    log = with_bare_output("bad")
    bad, good, result = log.write(project), SessionLog(0, "good").turn().write(project), log.last("tool/result")
    reply = panel.get(REPORT).json()
    (fault,) = reply["sessions"][0].pop("findings")
    usual = {"lines": len(log.rows), "error": None}
    assert reply == {
        "ok": True,
        "root": project.as_posix(),
        "summary": {"scanned": 2, "clean": 1, "corrupt": 1},
        "sessions": [
            {"file": bad.as_posix(), "ok": False, "repairable": True, **usual},
            {"file": good.as_posix(), "ok": True, "repairable": False, "findings": [], **usual},
        ],
    }
    expected = {"line": log.line_of(result), "seq": result["seq"], "type": "tool/result", "tool": "fetch"}
    assert fault.items() >= expected.items()


def test_the_repair_mends_one_log_and_names_its_backup(project, panel):
    log = with_bare_output("one")
    path, other, result = log.write(project), with_bare_output("other").write(project), log.last("tool/result")
    reply = panel.post(REPAIR, json={"file": path.as_posix()}).json()
    assert (reply["ok"], reply["changed"], reply["patchedSeqs"]) == (True, True, [result["seq"]])
    assert Path(reply["backupPath"]).read_bytes() == log.encode()
    assert read_rows(path)[log.line_of(result) - 1]["data"]["message"]["content"][0]["content"] == text_blocks("bare")
    assert other.read_bytes() == with_bare_output("other").encode()

    again = panel.post(REPAIR, json={"file": reply["file"]}).json()
    assert (again["ok"], again["changed"], again["patchedSeqs"], again["backupPath"]) == (True, False, [], None)


def test_every_patched_seq_is_listed_even_if_one_finding_stands_for_them(project, panel):
    log = with_bare_output("s1")
    first = log.last("tool/result")
    second = log.turn(tool="fetch").last("tool/result")
    second["data"]["message"]["content"][0]["content"] = "bare again"
    path = log.write(project)
    assert [fault["occurrences"] for fault in panel.get(REPORT).json()["sessions"][0]["findings"]] == [2]
    assert panel.post(REPAIR, json={"file": path.as_posix()}).json()["patchedSeqs"] == [first["seq"], second["seq"]]


@pytest.mark.parametrize("partly_repairable", [True, False])
def test_a_log_that_would_still_be_refused_is_not_ok(project, panel, partly_repairable):
    log = with_bare_output("s1") if partly_repairable else SessionLog(0).turn()
    log.rows.insert(-2, b"{not json")
    path = log.write(project)
    reply = panel.post(REPAIR, json={"file": path.as_posix()}).json()
    assert reply["ok"] is False
    assert "refuse" in reply["error"]
    assert path.read_bytes() == log.encode()


def test_mistakes_get_the_doctors_statuses_but_a_log_outside_the_root_is_forbidden(project, panel):
    outside = with_bare_output("s1").write(project.parent / "elsewhere")
    replies = [panel.post(REPAIR, json=body) for body in ({}, {"file": outside.as_posix()})]
    assert [(reply.status_code, reply.json()["ok"]) for reply in replies] == [(200, False), (403, False)]
    assert panel.get(REPAIR).status_code == panel.post(REPORT).status_code == 405
    assert outside.read_bytes() == with_bare_output("s1").encode()
