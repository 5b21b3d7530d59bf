import os
import threading
import time
from functools import partial
from itertools import islice

import pytest

from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.evaluate.streams.single_pass import StreamPass
from policy_check.run import watch as watch_module
from policy_check.run.discovery import Project
from policy_check.run.watch import LIVE_SECONDS, Watch
from policy_check.tree.protocol import Stamp
from support.disks import linux_only
from support.frames import frame, framed
from support.policies import NOTES, write, write_policy
from support.streams import log_policy, rule, rules, text_of, typed

POLICY = """
state: {previous: {initial: null, updates: [{on: [$any], set: event.key}]}}
repairing: {unit: log}
repairs: {drop: {description: Drop it., safety: safe, steps: [{drop_line: '{log.path}', line: event.line}]}}
""" + rules(
    BAD="on: [bad], repair: drop",
    TWICE="on: [start], when: previous == 'start'",
    EMPTY="when: log.lines == 0, at: log",
    TORN="when: log.torn != null, at: log",
)
OK, BAD, START = (framed({"type": kind}) for kind in ("ok", "bad", "start"))


def watching(folder, repair=False):
    return Watch(partial(Project(folder).jobs, [folder / "policy.yaml"]), Scheduler(), repair=repair, interval=60)


@pytest.fixture
def log(tmp_path):
    log_policy(tmp_path, POLICY)
    return write(tmp_path, {"logs/a.jsonl.zstd": OK}) / "logs/a.jsonl.zstd"


def append(log, data):
    with log.open("ab") as file:
        file.write(data)


def age(log, seconds):
    os.utime(log, (time.time() - seconds,) * 2)


def alerts(watch):
    news = watch.check_again()
    assert (news.failures, news.notices) == ([], [])
    return [(finding.code, finding.line) for finding in news.findings]


def test_what_was_there_at_the_start_is_no_news(tmp_path, log):
    append(log, BAD)
    watch = watching(tmp_path)
    append(log, OK + BAD)
    assert (alerts(watch), alerts(watch)) == ([("BAD", 4)], [])


def test_a_growing_log_is_read_on_with_its_state(tmp_path, log, monkeypatch):
    watch = watching(tmp_path)
    append(log, START)
    assert alerts(watch) == []
    fed, feed = [], StreamPass._feed
    monkeypatch.setattr(StreamPass, "_feed", lambda self, lines: fed.extend(lines) or feed(self, lines))
    append(log, START)
    assert (alerts(watch), len(fed)) == ([("TWICE", 3)], 1)


@pytest.mark.parametrize("remember", [True, False])
def test_only_what_was_appended_to_a_store_is_read(tmp_path, log, monkeypatch, remember):
    monkeypatch.setattr(Stamp, "is_settled", lambda *_: True)
    write(tmp_path, {f"logs/{name}.jsonl.zstd": OK * 3 for name in "bc"})
    log_policy(tmp_path, f"{POLICY}{rule('ALONE', 'when: size(logs) == 1 && log.lines > 0')}")
    load = partial(Project(tmp_path).jobs, [tmp_path / "policy.yaml"])
    watch = Watch(load, Scheduler(remember=remember), repair=False, interval=60)
    fed, feed = [], StreamPass._feed
    monkeypatch.setattr(StreamPass, "_feed", lambda self, lines: fed.extend(lines) or feed(self, lines))
    append(log, BAD)
    assert (alerts(watch), len(fed)) == ([("BAD", 2)], 1)


def test_a_frame_that_comes_byte_by_byte_gives_one_alert(tmp_path, log):
    watch = watching(tmp_path)
    new_log = log.with_name("b.jsonl.zstd")
    new_log.touch()
    told = [alerts(watch)]
    for byte in BAD:
        append(new_log, bytes([byte]))
        told.append(alerts(watch))
    assert told == [[]] * len(BAD) + [[("BAD", 1)]]


def test_a_header_that_comes_late_still_chooses_the_rules(tmp_path, log):
    log_policy(tmp_path, rules(A="on: \"log.first == null ? [] : ['bad']\""))
    log.write_bytes(b"")
    watch = watching(tmp_path)
    alerts(watch)
    append(log, OK + BAD)
    assert alerts(watch) == [("A", 2)]


def test_a_write_that_never_ends_is_reported_in_time(tmp_path, log):
    watch = watching(tmp_path)
    append(log, BAD + BAD[:-1])
    assert alerts(watch) == [("BAD", 2)]
    age(log, 100)
    assert alerts(watch) == [("BAD", 3), ("TORN", None)]
    log.write_bytes(OK + BAD + BAD + OK)
    assert alerts(watch) == []


@pytest.mark.parametrize("content", [BAD, BAD + OK + OK, BAD + frame('{"type": "ok"}\n')])
def test_a_log_that_is_cut_or_rewritten_is_read_from_its_start(tmp_path, log, content):
    append(log, OK)
    watch = watching(tmp_path)
    alerts(watch)
    log.write_bytes(content)
    assert alerts(watch) == [("BAD", 1)]


def test_an_unfinished_plain_line_may_be_replaced(tmp_path, log):
    plain = write(tmp_path, {"logs/b.jsonl": text_of(*typed("ok")) + '{"type": "o'}) / "logs/b.jsonl"
    watch = watching(tmp_path)
    alerts(watch)
    plain.write_text(text_of(*typed("ok", "bad")))
    assert alerts(watch) == [("BAD", 2)]


def test_any_policy_is_watched_and_a_fault_that_returns_is_news(tmp_path):
    write_policy(tmp_path, NOTES)
    watch, told = watching(tmp_path), []
    for text in ("asap", "\nasap", "soon", "asap"):
        write(tmp_path, {"notes/a.md": text.encode()})
        told.append(alerts(watch))
    assert told == [[("N2", 1)], [], [], [("N2", 1)]]


def test_a_broken_policy_is_told_once_and_the_watch_goes_on(tmp_path, log):
    watch = watching(tmp_path)
    (tmp_path / "policy.yaml").write_text("rules: [")
    assert [len(watch.check_again().notices) for _ in range(2)] == [1, 0]
    log_policy(tmp_path, POLICY + "  - {code: NEW, name: new, severity: info, on: [ok], message: new}")
    assert alerts(watch) == [("NEW", 1)]


def test_a_live_log_is_not_repaired(tmp_path, log):
    append(log, BAD)
    old = write(tmp_path, {"logs/b.jsonl.zstd": OK + BAD}) / "logs/b.jsonl.zstd"
    age(old, LIVE_SECONDS + 1)
    watch = watching(tmp_path, repair=True)
    assert [attempt["path"] for attempt in watch.repair().repairs_performed] == ["logs/b.jsonl.zstd"]
    assert (log.read_bytes(), old.read_bytes()) == (OK + BAD, OK)
    assert alerts(watch) == []
    assert not watch.repair().repairs_performed


def test_a_repair_that_failed_is_not_tried_at_once_again(tmp_path, log):
    log_policy(tmp_path, POLICY.replace("unit: log", "unit: log, keep_if: false"))
    append(log, BAD)
    age(log, LIVE_SECONDS + 1)
    watch = watching(tmp_path, repair=True)
    assert [[attempt["success"] for attempt in watch.repair().repairs_performed] for _ in range(2)] == [[False], []]


def test_changes_are_polled_for_when_the_system_has_no_watches_left(tmp_path, monkeypatch):
    def limited(*folders, force_polling, **options):
        if not force_polling:
            raise OSError("OS file watch limit reached")
        yield from [set(), set()]

    monkeypatch.setattr(watch_module.watchfiles, "watch", limited)
    monkeypatch.setattr(watch_module.time, "sleep", lambda seconds: None)
    changes = watch_module._changes({str(tmp_path)}, threading.Event())
    assert [next(changes) for _ in range(3)] == [True, True, False]


def test_a_tree_with_an_unreadable_folder_is_checked_without_waiting_for_events(tmp_path, monkeypatch):
    def denied(*folders, ignore_permission_denied, force_polling, **options):
        assert not force_polling
        if not ignore_permission_denied:
            raise PermissionError
        yield from [set(), set()]

    monkeypatch.setattr(watch_module.watchfiles, "watch", denied)
    monkeypatch.setattr(watch_module.time, "sleep", lambda seconds: None)
    changes = watch_module._changes({str(tmp_path)}, None)
    assert [next(changes), next(changes)] == [True, True]


@linux_only
def test_a_target_whose_name_is_not_utf_8_is_checked_without_waiting_for_events(tmp_path, monkeypatch):
    target = tmp_path / os.fsdecode(b"caf\xe9")
    target.mkdir()
    monkeypatch.setattr(watch_module.time, "sleep", lambda seconds: None)
    assert next(watch_module._changes({str(target)}, None))


@linux_only
def test_a_folder_that_takes_the_place_of_the_target_is_watched_too(tmp_path):
    target = tmp_path / "target"
    target.mkdir()
    changes = watch_module._changes({str(target)}, None)
    next(changes)
    target.rename(tmp_path / "old")
    target.mkdir()
    assert any(islice(changes, 20))
    assert not all(islice(changes, 20))
    (target / "new").touch()
    assert any(islice(changes, 20))
