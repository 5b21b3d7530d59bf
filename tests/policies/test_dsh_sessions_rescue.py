"""What dsh-sessions foresees of later releases, and how it rescues a session for them."""

import copy
import json
import random
import re

import pytest
from bench.log_damage import DAMAGE, Log

from policy_check import check
from support.cli import run, run_json
from support.eventful_logs import EventfulLog
from support.session_logs import SessionLog, encode_row, read_rows, text_blocks

RESCUE = ("--upgrade", "--repair", "--unsafe-repairs")


def check_store(store, *flags):
    return run_json(store, "--policy", "dsh-sessions", *flags)


def with_source(source, version=0, session="s1"):
    log = SessionLog(version, session).turn()
    log.last("user/message")["data"]["source"] = source
    return log


def leaves(value):
    """Every number, string and constant in a value, with its keys."""
    if isinstance(value, dict):
        return [leaf for key, inner in value.items() for leaf in [key, *leaves(inner)]]
    return [leaf for inner in value for leaf in leaves(inner)] if isinstance(value, list) else [value]


def test_a_log_with_every_type_of_event_is_healthy_in_each_format(store):
    for version in range(5):
        EventfulLog(version, f"s{version}").fill().write(store)
    assert check_store(store).findings == check_store(store, "--upgrade").findings == []


@pytest.mark.parametrize(("version", "releases"), [(0, "0.1.5 to 0.2.1"), (3, "0.1.7 to 0.2.1")])
def test_a_plain_check_warns_at_the_line_and_names_the_releases(store, version, releases):
    log = SessionLog(version).start_turn().call().end_step()
    log.write(store)

    result = check_store(store)

    (finding,) = result.findings
    assert (finding["severity"], finding["line"], releases in finding["message"]) == ("warning", len(log.rows), True)
    assert "--upgrade" in finding["fix"]
    assert (result.status, result.json["logs"]["refused"]) == (0, 1)
    assert "Refused: 1. Only by later releases: 1" in run(store, "--policy", "dsh-sessions").out
    assert [finding["severity"] for finding in check_store(store, "--upgrade").findings] == ["error"]
    assert check_store(store, "--set", "forecast=false").findings == []


def test_a_warning_about_later_releases_hides_no_error_of_the_logs_own(store):
    log = SessionLog(0).start_turn().call().end_step()
    message = log.message("user", [], {"kind": "user"})
    log.add("user/message", message, surfaceOp={"op": "replace", "start": 0, "end": 0}, sourceEventSeqs=[0])
    log.write(store)
    assert {finding["code"]: finding["severity"] for finding in check_store(store).findings} == {
        "T-04": "warning",
        "P-05": "error",
    }


def test_refused_counts_what_dsh_refuses_whatever_the_severity(store):
    SessionLog(0, "refused").turn().spoil_output("bare").write(store)
    torn = SessionLog(0, "torn").turn()
    torn.write(store).write_bytes(torn.encode()[:-2])
    overrides = {"format": 1, "policies": {"dsh-sessions": {"rules": {"C-13": "info", "F-06": "error"}}}}
    (store / ".policy-check.yaml").write_text(json.dumps(overrides))
    assert check_store(store).json["logs"] == {"checked": 2, "refused": 1}
    (store / "--demo--" / "refused" / "session.jsonl.zstd").unlink()
    assert check_store(store).json["logs"] == {"checked": 1, "refused": 0}


def test_a_plain_repair_leaves_a_log_that_its_own_release_loads(store):
    log = with_source({"kind": "notes"})
    path = log.write(store)
    assert check_store(store, "--repair", "--unsafe-repairs").codes == ["U-04"]
    assert path.read_bytes() == log.encode()


def test_a_dropped_key_needs_consent_and_is_named_but_not_quoted(store):
    path = with_source({"kind": "notes", "pinned": "the-launch-code"}).write(store)
    before = path.read_bytes()
    assert "--unsafe-repairs" in check_store(store).findings[0]["fix"]
    assert (check_store(store, "--upgrade", "--repair").codes, path.read_bytes()) == (["U-04"], before)

    result = check_store(store, *RESCUE)

    details = [entry["detail"] for entry in result.json["repairs_performed"]]
    assert (result.findings, "dropped `source.pinned` from user/message" in details) == ([], True)
    assert "the-launch-code" not in result.out
    assert read_rows(path) == with_source({"kind": "plugin", "plugin": "notes"}).rows


def test_a_key_of_a_plugins_own_is_dropped_from_every_type_of_event(store):
    sound = EventfulLog(2).fill()
    log = copy.deepcopy(sound)
    for row in log.rows[1:]:
        row["data"]["mine"] = 1
    path = log.write(store)
    assert check_store(store, *RESCUE).findings == []
    assert read_rows(path) == sound.rows


def test_a_reply_that_no_longer_fits_its_stream_is_parted_from_it(store):
    log = SessionLog(0).turn()
    log.last("assistant/message")["data"]["message"]["content"] = text_blocks("Edited by hand.")
    path = log.write(store)
    assert check_store(store).codes == ["U-08"]
    assert check_store(store, *RESCUE).findings == []
    log.last("assistant/message")["sourceEventSeqs"] = []
    assert read_rows(path) == log.rows


def test_safe_repairs_keep_every_value_or_name_it(store):
    """Seqs may change, and `kind` may move into `plugin`. Nothing that is text goes unnamed."""
    logs = [
        with_source({"kind": "notes", "form": "relay"}, session="own-kind"),
        with_source({"kind": "agent-instructions", "baselineIdentity": "b"}, session="no-changes"),
        with_source({"kind": "plugin", "plugin": "notes", "pinned": "yes"}, 4, "plugin"),
        SessionLog(0, "string").turn().spoil_output("sent"),
        SessionLog(4, "block").turn().spoil_output({"type": "text", "text": "sent", "mine": "yes"}),
        SessionLog(3, "settings").turn(),
        SessionLog(0, "prompt-first").turn(),
    ]
    logs[-2].last("request/header")["data"]["header"] |= {"tools": [], "adapterDefaults": {}}
    logs[-2].last("request/header")["data"]["header"]["config"]["reasoningEffort"] = ""
    step, request, prompt = logs[-1].rows[2:5]
    logs[-1].rows[2:5] = [prompt | {"seq": 1}, step | {"seq": 2}, request | {"seq": 3}]
    paths = [log.write(store) for log in logs]

    result = check_store(store, "--upgrade", "--repair")

    assert result.findings == []
    for log, path in zip(logs, paths, strict=True):
        said = " ".join(e.get("detail", "") for e in result.json["repairs_performed"] if log.folder in e["path"])
        kept = json.dumps(read_rows(path))
        assert [leaf for leaf in leaves(log.rows) if json.dumps(leaf).strip('"') not in kept + said] == []


def forked(version, turns_taken):
    """Two writers that each went on after the first turn, and the log in which they took turns of so many lines."""
    first, second = (SessionLog(version).turn().turn(prompt).turn(prompt) for prompt in ("Mine.", "No, mine."))
    start = len(SessionLog(version).turn().rows)
    second.rows[start:] = [row | {"time": row["time"] + 1} for row in second.rows[start:]]
    log, waiting = SessionLog(version).turn(), [first.rows[start:], second.rows[start:]]
    for turn, count in enumerate([*turns_taken, None, None]):
        rows = waiting[turn % 2]
        log.rows += rows[:count]
        del rows[:count]
    return log, first, second


@pytest.mark.parametrize("version", [0, 4])
@pytest.mark.parametrize("turns_taken", [(), (3, 7), (9, 2, 4, 5)])
def test_a_forked_log_is_split_into_what_each_writer_saw(store, version, turns_taken):
    log, first, second = forked(version, turns_taken)
    path = log.write(store)
    (finding,) = check_store(store, "--repair").findings
    assert (finding["code"], finding["repairable"], path.read_bytes()) == ("R-02", True, log.encode())

    result = check_store(store, "--repair", "--unsafe-repairs")

    assert (result.findings, read_rows(path)) == ([], first.rows)
    assert read_rows(store / "--demo--/s1-fork-1" / path.name) == [
        second.rows[0] | {"id": "s1-fork-1"},
        *second.rows[1:],
    ]
    assert run("undo", result.json["run"]["id"]).status == 0
    assert (path.read_bytes(), [each.name for each in path.parents[1].iterdir()]) == (log.encode(), ["s1"])


def test_a_third_writer_gets_a_third_session(store):
    log, _, _ = forked(0, ())
    log.rows += [row | {"time": 0} for row in SessionLog(0).turn("Mine too.").rows[1:]]
    log.write(store)
    assert check_store(store, *RESCUE).findings == []
    assert len(list(store.glob("*/*/session.jsonl.zstd"))) == 3


def test_a_fork_is_not_split_where_the_second_session_has_no_place(store):
    (finding,) = check_store(forked(0, ())[0].write(store)).findings
    assert (finding["repairable"], "whole store" in finding["fix"]) == (False, True)


@pytest.mark.parametrize("upgrade", [False, True])
def test_advice_names_a_repair_exactly_where_one_applies(store, upgrade):
    rng = random.Random(upgrade)
    for number, damage in enumerate(DAMAGE * 4):
        log = SessionLog(number % 5, f"s{number}").turn().turn()
        log.write(store).write_bytes(damage(Log([encode_row(row) for row in log.rows], False, rng)))
    findings = check(store, "dsh-sessions", options={"upgrade": upgrade}, audit=False).findings
    when_upgrading = check(store, "dsh-sessions", options={"upgrade": True}, audit=False).findings
    repairs = {finding.fingerprint: finding.repair for finding in when_upgrading}

    advised = [finding for finding in findings if "--repair" in (finding.fix or "")]
    assert len({finding.code for finding in advised}) > 5
    for finding in advised:
        flags = re.findall(r"--[a-z-]+", finding.fix)
        repair = repairs[finding.fingerprint] if "--upgrade" in flags else finding.repair
        assert repair is not None, finding
        assert repair["safe"] or "--unsafe-repairs" in flags, finding
    assert [each.code for each in findings if each.repairable and each not in advised and each.code[0] != "S"] == []
