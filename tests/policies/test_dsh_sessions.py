"""Which logs dsh-sessions checks, and what its findings say."""

import json
import random

import pytest
from bench.log_damage import DAMAGE, Log

from policy_check import check
from support.cli import run, run_json
from support.session_logs import SessionLog, encode_row, frame

SECRET = "the-launch-code"


def found(path, **settings):
    report = check(path, "dsh-sessions", audit=False, **settings)
    assert not report.failures
    return [(finding.code, finding.severity, finding.line) for finding in report.findings]


def codes(path, **settings):
    return [code for code, _, _ in found(path, **settings)]


@pytest.mark.parametrize("version", range(5))
@pytest.mark.parametrize("plain", [False, True])
def test_a_sound_log_of_each_format_loads_and_upgrades(store, version, plain):
    SessionLog(version).turn().turn().start_turn().call().write(store, plain)
    assert found(store) == found(store, options={"upgrade": True}) == []


@pytest.mark.parametrize(("version", "code"), [(0, "C-13"), (4, "C-08")])
def test_a_tool_that_writes_bad_records_is_one_finding_that_names_it(store, version, code):
    log = SessionLog(version).turn(tool="upload").spoil_output("sent")
    first = log.last("tool/result")
    log.turn().turn(tool="upload").spoil_output("sent").turn(tool="fetch").spoil_output(7).write(store)

    result = run_json(store, "--policy", "dsh-sessions")

    upload, fetch = sorted(result.findings, key=lambda finding: finding["line"])
    assert (upload["code"], upload["line"], upload["repairable"]) == (code, log.line_of(first), True)
    assert upload["details"] == {"seq": first["seq"], "type": "tool/result", "tool": "upload", "occurrences": 2}
    assert (fetch["details"]["tool"], fetch["repairable"]) == ("fetch", False)
    assert result.json["faults_by_tool"] == {"upload": 2, "fetch": 1}
    assert result.json["logs"] == {"checked": 1, "refused": 1}
    assert "Faults by tool: upload 2, fetch 1." in run(store, "--policy", "dsh-sessions").out


@pytest.mark.parametrize("version", [0, 4])
def test_any_lost_line_gives_one_finding(store, version):
    lines = len(SessionLog(version).turn().turn().rows)
    for index in range(1, lines - 1):
        log = SessionLog(version, f"s{index:02}").turn().turn()
        del log.rows[index]
        log.write(store)
    assert found(store) == [("R-02", "error", index + 1) for index in range(1, lines - 1)]


def test_faults_after_an_unreadable_line_are_still_reported(store):
    log = SessionLog(0).turn().turn().spoil_output("bare")
    log.rows[2] = b'{"type": "step/st'
    log.write(store)
    assert sorted(codes(store)) == ["C-01", "C-13"]


@pytest.mark.parametrize(
    ("plain", "ends_turn", "expected"),
    [
        (True, False, [("C-01", "warning")]),
        (True, True, [("C-01", "error")]),
        (False, False, [("C-01", "error"), ("C-08", "error")]),
    ],
)
def test_a_bad_line_is_a_warning_only_where_dsh_drops_it_silently(store, plain, ends_turn, expected):
    log = SessionLog().turn().start_turn()
    log.rows.append(b"rubbish")
    log.call().result().spoil_output("never read").end_step()
    (log.end_turn() if ends_turn else log).write(store, plain)
    assert sorted((code, severity) for code, severity, _ in found(store)) == expected


def test_a_torn_frame_is_information_and_a_gap_inside_it_a_warning(store):
    log = SessionLog().turn()
    path, line = log.write(store), len(log.rows) + 1
    gap = encode_row({"type": "turn/start", "seq": 99, "time": 0, "data": {"turn": 2}})
    path.write_bytes(log.encode() + frame(gap)[:-2])
    assert found(store) == [("F-06", "info", line), ("R-02", "warning", line)]


@pytest.mark.parametrize(
    ("version", "envelope", "code", "severity"),
    [
        (0, {"extra": 1}, "R-03", "error"),
        (4, {"extra": 1}, "R-03", "warning"),
        (3, {"surfaceOp": "prepend"}, "P-03", "warning"),
        (4, {"surfaceOp": "prepend"}, "P-03", "error"),
        (0, {"sourceEventSeqs": "all"}, "P-04", "warning"),
        (0, {"sourceEventSeqs": [99]}, "P-04", "error"),
        (4, {"sourceEventSeqs": [99]}, "P-04", "warning"),
    ],
)
def test_what_is_dropped_from_a_plain_log_depends_on_its_format(store, version, envelope, code, severity):
    log = SessionLog(version).start_turn()
    log.last("user/message").update(envelope)
    log.write(store, plain=True)
    assert found(store) == [(code, severity, len(log.rows))]


@pytest.mark.parametrize(("ends_turn", "severity"), [(False, "warning"), (True, "error")])
@pytest.mark.parametrize("changes", [{"error": {"code": "X"}}, {"error": {"code": "X"}, "message": None}])
def test_an_upgrade_from_format_3_drops_a_last_turn_with_a_result_that_it_cannot_decode(
    store, changes, ends_turn, severity
):
    log = SessionLog(3).start_turn().call().result().end_step()
    log.last("tool/result")["data"] |= changes
    (log.end_turn() if ends_turn else log).write(store)
    assert [each for _, each, _ in found(store, options={"upgrade": True})] == [severity]


def test_a_newer_format_is_called_unsupported_and_nothing_else(store):
    log = SessionLog(5)
    log.rows.append(b"anything")
    log.write(store)
    (finding,) = check(store, "dsh-sessions", audit=False).findings
    assert (finding.code, "unsupported" in finding.message) == ("S-06", True)


def test_only_the_newest_generation_counts(store):
    SessionLog(0).turn().spoil_output("stale").write(store)
    SessionLog(4).turn().write(store)
    assert found(store) == []


def test_the_store_is_found_through_dsh_home_or_the_home_folder(store, home, monkeypatch):
    SessionLog(0, "at-home").turn().spoil_output("bare").write(home / ".dsh" / "sessions")
    SessionLog(0, "elsewhere").turn().spoil_output("bare").write(store / "dsh" / "sessions")

    def sessions():
        return [finding["path"].split("/")[1] for finding in run_json("--policy", "dsh-sessions").findings]

    assert sessions() == ["at-home"]
    monkeypatch.setenv("DSH_HOME", " ")
    assert sessions() == ["at-home"]
    monkeypatch.setenv("DSH_HOME", str(store / "dsh"))
    assert sessions() == ["elsewhere"]


@pytest.mark.parametrize("levels_up", range(5))
def test_the_target_may_be_a_log_or_any_folder_up_to_dshs_home(store, levels_up):
    path = SessionLog(0).turn().spoil_output("bare").write(store / "sessions")
    assert codes([path, *path.parents][levels_up]) == ["C-13"]


def test_one_log_is_checked_whatever_its_name_and_place(store):
    (store / "copy.bak").write_bytes(SessionLog(4).turn().encode())
    assert found(store / "copy.bak") == []


def test_a_long_or_empty_working_folder_has_its_key(store):
    for session, cwd, key in ("a", "/" + "x" * 300, f"--{'x' * 251}--"), ("b", "/", "--root--"), ("c", None, "_no-cwd"):
        log = SessionLog(session=session)
        log.folder = f"{key}/{session}"
        log.rows[0] = {name: value for name, value in (log.rows[0] | {"cwd": cwd}).items() if value is not None}
        log.write(store)
    assert found(store) == []


def test_an_id_of_dots_or_emoji_is_escaped(store):
    for session, key in ("..", "~002E~002E"), ("a~\U0001f350\ud800", "a~007E~D83C~DF50~D800"):
        log = SessionLog(session=key)
        log.rows[0]["id"] = session
        log.write(store)
    assert found(store) == []


def test_a_header_without_an_id_fits_no_folder(store):
    log = SessionLog()
    log.rows[0]["id"] = ""
    log.write(store)
    assert codes(store) == ["S-04"]


def test_a_subagent_that_contradicts_its_parents_catalog_blocks_the_upgrade(store):
    for parent_id, error in ("agrees", 0), ("differs", 1):
        child = SessionLog(3, f"child-of-{parent_id}")
        child.rows[0] |= {"parentSession": parent_id, "origin": "subagent"}
        child.write(store)
        entry = {"childId": child.rows[0]["id"], "childCreatedAt": child.rows[0]["createdAt"] + error}
        parent = SessionLog(3, parent_id)
        parent.add("subagent/catalog", {"version": 0, "mode": "one-shot", **entry})
        parent.write(store)
    findings = check(store, "dsh-sessions", options={"upgrade": True}, audit=False).findings
    assert [(finding.code, finding.subject) for finding in findings] == [("U-07", "subagent child-of-differs")]


@pytest.mark.parametrize("mode", ["", "upgrade", "blame"])
def test_no_damage_stops_a_rule_or_makes_a_finding_quote_the_conversation(store, mode):
    rng = random.Random(mode)
    for number, damage in enumerate(DAMAGE * 3):
        log = SessionLog(number % 5, f"s{number}").turn(SECRET, command=f"pkill {SECRET}").start_turn(SECRET)
        log.call(command=f"pkill {SECRET}").result(SECRET).end_step().end_turn("interrupted")
        log.write(store).write_bytes(damage(Log([encode_row(row) for row in log.rows], False, rng)))

    report = check(store, "dsh-sessions", options={mode: True} if mode else {}, audit=False)

    assert (list(report.failures), len(report.findings) > len(DAMAGE)) == ([], True)
    assert SECRET not in json.dumps([finding.to_json() for finding in report.findings])
