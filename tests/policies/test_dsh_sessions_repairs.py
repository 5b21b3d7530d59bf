"""The repairs of dsh-sessions, on disk. Each repair's own effect is shown by its rule's examples."""

import hashlib
import os

from support.cli import run, run_json
from support.locks import held
from support.session_logs import SessionLog, encode_row, frame, read_rows, text_blocks


def repair(path, *flags):
    return run_json(path, "--policy", "dsh-sessions", "--repair", *flags)


def logs_in(store):
    return {path.relative_to(store).as_posix(): path.read_bytes() for path in store.rglob("*.jsonl*")}


def test_a_repairable_log_is_repaired_and_a_hopeless_one_beside_it_is_untouched(store):
    repairable = SessionLog(0, "repairable").turn().spoil_output("sent").write(store)
    log = SessionLog(0, "hopeless").turn().spoil_output("sent").turn()
    del log.rows[-3]
    hopeless = log.write(store)

    result = repair(store)

    assert read_rows(repairable) == SessionLog(0, "repairable").turn().spoil_output(text_blocks("sent")).rows
    assert hopeless.read_bytes() == log.encode()
    assert (result.status, {finding["path"].split("/")[1] for finding in result.findings}) == (1, {"hopeless"})
    assert [entry["success"] for entry in result.json["repairs_performed"]] == [False, True]
    assert "DSH would still refuse it: R-02" in result.json["repairs_performed"][0]["error"]


def test_a_live_session_is_skipped_until_its_writer_lets_go(store):
    log = SessionLog().turn().spoil_output("sent")
    path = log.write(store)

    (semaphore,) = run_json("eval", "writer_lock.semaphore", store, "--policy", "dsh-sessions").json.values()
    with held(path.parent / "session.lock", semaphore):
        result = run(store, "--policy", "dsh-sessions", "--repair")
        assert (result.status, path.read_bytes()) == (1, log.encode())
        assert "another program holds the lock" in result.out

    assert repair(store).status == 0


def test_the_windows_lock_has_the_name_that_dsh_gives_it(store):
    path = SessionLog().write(store)
    windows_path = str(path.parent / "session.lock").replace(os.sep, "\\").lower()
    result = run_json("eval", "writer_lock.semaphore", store, "--policy", "dsh-sessions")
    assert hashlib.sha256(windows_path.encode()).hexdigest() in result.out


def test_the_windows_lock_of_a_share_keeps_both_of_its_first_slashes(store):
    SessionLog().write(store)
    result = run_json("eval", "semaphore_under('//Host/Share')", store, "--policy", "dsh-sessions")
    assert hashlib.sha256(rb"\\host\share\--demo--\s1\session.lock").hexdigest() in result.out


def test_other_frames_and_a_torn_tail_are_kept_byte_for_byte(store):
    log = SessionLog().turn().spoil_output("sent")
    index = log.line_of(log.last("tool/result")) - 1
    frames = [frame(encode_row(row)) for row in log.rows]
    path = log.write(store)
    path.write_bytes(b"".join(frames)[:-9])

    assert repair(store).codes == ["F-06"]
    assert path.read_bytes().startswith(b"".join(frames[:index]))
    assert path.read_bytes().endswith(b"".join(frames[index + 1 :])[:-9])


def test_a_fault_inside_a_torn_frame_is_only_reported(store):
    log = SessionLog().start_turn().call().result().spoil_output("sent")
    log.write(store).write_bytes(log.encode()[:-2])
    before = logs_in(store)
    assert (repair(store).json["repairable_count"], logs_in(store)) == (0, before)


def test_a_legacy_result_is_repaired_in_its_own_shape(store):
    log = SessionLog(0).start_turn().call()
    log.add("tool/result", {"callId": "c", "content": "sent", "isError": False}, surfaceOp="append")
    path = log.write(store)
    assert repair(store).status == 0
    assert read_rows(path)[-1]["data"]["content"] == text_blocks("sent")


def test_faults_that_hide_each_other_are_mended_in_one_run_and_undone(store):
    log = SessionLog(4).turn().spoil_output("sent")
    log.rows[4:4] = [log.rows[3], b""]
    misplaced = store / "Renamed" / "s1" / "session.v3.jsonl.zstd"
    misplaced.parent.mkdir(parents=True)
    misplaced.write_bytes(b"\xef\xbb\xbf" + log.encode(plain=True))
    before = logs_in(store)

    result = repair(store)

    assert (result.findings, list(logs_in(store))) == ([], ["--demo--/s1/session.v4.jsonl.zstd"])
    assert read_rows(store / next(iter(logs_in(store)))) == SessionLog(4).turn().spoil_output(text_blocks("sent")).rows
    assert (run("undo", result.json["run"]["id"]).status, logs_in(store)) == (0, before)


def test_closers_that_a_live_writer_overwrote_go_only_when_unsafe_repairs_are_allowed(store):
    log = SessionLog(0).start_turn().call()
    viewer = SessionLog(0).start_turn().call().result().end_step().end_turn("interrupted")
    viewer.last("tool/result")["data"]["message"]["id"] = "interrupted-tool-result-call-4-9"
    sound = list(log.result().end_step().end_turn().rows)
    log.rows[-3:-3] = viewer.rows[-3:]
    path = log.write(store)

    assert (repair(store).codes, path.read_bytes()) == (["R-02"], log.encode())
    assert (repair(store, "--unsafe-repairs").codes, read_rows(path)) == ([], sound)


def test_real_events_whose_seqs_are_used_again_are_never_dropped(store):
    log = SessionLog(0).turn()
    log.rows.append(log.rows[-2] | {"time": 0})
    path = log.write(store)
    assert repair(store, "--unsafe-repairs").codes == []
    assert read_rows(path) == log.rows[:-1]
    assert read_rows(path.parents[1] / "s1-fork-1" / path.name)[-1] == log.rows[-1]


def test_a_stray_copy_that_differs_is_left_to_a_person(store):
    SessionLog().turn().write(store)
    SessionLog().turn().turn().write(store, plain=True)
    before = logs_in(store)
    assert (repair(store).codes, logs_in(store)) == (["S-01"], before)


def test_a_plain_log_is_compressed_only_among_more_zstd_ones(store):
    log = SessionLog(session="plain").turn()
    plain = log.write(store, plain=True)
    SessionLog(session="first").write(store)
    assert repair(store).codes == ["S-01"]

    SessionLog(session="second").write(store)
    assert repair(store).codes == []
    assert read_rows(plain.with_name(plain.name + ".zstd")) == log.rows


def test_a_misplaced_session_is_moved_with_its_other_files(store):
    path = SessionLog().turn().write(store)
    (path.parent / "notes.txt").write_text("mine")
    path.parents[1].rename(store / "--old--")
    assert repair(store).codes == []
    assert (path.exists(), (path.parent / "notes.txt").read_text()) == (True, "mine")


def test_a_plugin_is_named_in_the_queued_messages_too(store):
    log = SessionLog()
    sources = [{"kind": "user"}, {"kind": "plugin", "plugin": "notes", "form": "relay"}]
    log.add("agent/inbox/spliced", {"inserted": [log.message("user", [], source) for source in sources]})
    path = log.write(store)
    assert repair(store).codes == []
    repaired = [message["source"] for message in read_rows(path)[1]["data"]["inserted"]]
    assert repaired == [{"kind": "user"}, {"kind": "plugin:notes", "form": "relay"}]
