"""Locks that are the existence of a file which names its holder."""

import json
import os
import subprocess
import sys
import threading
import time

import pytest

from policy_check import check
from policy_check.repair.commit.foreign_lock import ForeignLock, LockHeldError, require_free
from policy_check.repair.commit.undo import undo_run
from support.policies import write_policy
from support.repairs import build, contents, repair, step

EDIT = [step("write", "notes", text="new")]
POLICY = """
sources: {here: {entry: .}, notes: {text: notes}}
rules:
  - {code: N1, name: old, severity: warning, when: notes.text == 'old', message: m, repair: renew}
  - {code: N2, name: litter, severity: error, for: here.files, unless: item == 'notes', subject: '{item}', message: m}
repairs: {renew: {description: d, safety: safe, steps: [{write: notes, text: new}]}}
repairing:
  keep_if: findings == []
  lock:
    - {file: '{item}.lock', for: "['a', 'b']", holds: pid}
    - {file: nowhere/c.lock, holds: {owner: pid}}
"""


@pytest.fixture
def lock(target):
    file = (build(target, {"notes": "old"}) / "notes.lock").as_posix()
    return ForeignLock(file, holds=(("owner", "pid"), ("since", "time")), stale_after=60)


def hold(lock, body, age=0):
    with open(lock.file, "w") as file:
        file.write(body if isinstance(body, str) else json.dumps({"owner": body}))
    os.utime(lock.file, (time.time() - age,) * 2)


def ended_process():
    with subprocess.Popen([sys.executable, "-c", ""]) as process:
        return process.pid


def test_the_file_names_us_during_the_repair_and_is_gone_afterwards(target, lock):
    bodies = []
    repair(target, EDIT, lock=lock, meanwhile=lambda: bodies.append(json.loads((target / "notes.lock").read_text())))
    assert [(body["owner"], body["since"][-1]) for body in bodies] == [(os.getpid(), "Z")]
    assert contents(target) == {"notes": b"new"}


@pytest.mark.parametrize("body", [os.getpid(), ""], ids=["running", "about to be written"])
def test_a_held_lock_stops_a_repair_and_an_undo_and_is_left_alone(target, lock, body):
    repair(target, EDIT, lock=lock)
    hold(lock, body, age=-30)
    before = contents(target)
    with pytest.raises(LockHeldError):
        repair(target, [step("discard", "notes")], lock=lock, run="run2")
    with pytest.raises(LockHeldError):
        undo_run("run1")
    assert contents(target) == before


@pytest.mark.parametrize(("holder", "age"), [(ended_process, 0), (os.getpid, 61), (str, 2), (lambda: -1, 2)])
def test_an_abandoned_lock_is_taken_over_but_not_by_a_dry_run(target, lock, holder, age):
    hold(lock, holder(), age)
    require_free([lock])
    assert os.path.exists(lock.file)
    repair(target, EDIT, lock=lock)
    assert contents(target) == {"notes": b"new"}


def test_a_lock_is_waited_for(target, lock):
    hold(lock, os.getpid())
    threading.Timer(0.2, os.unlink, [lock.file]).start()
    repair(target, EDIT, lock=lock._replace(wait=60))
    assert contents(target) == {"notes": b"new"}


def test_the_file_of_a_program_that_took_the_lock_over_stays(target, lock):
    repair(target, EDIT, lock=lock, meanwhile=lambda: hold(lock, "theirs"))
    assert (target / "notes.lock").read_text() == "theirs"


def test_the_rules_do_not_see_the_locks_of_their_own_repair(target):
    report = check(build(target, {"notes": "old"}), write_policy(target.parent, POLICY), repair=True)
    assert (report.status, contents(target)) == ("healthy", {"notes": b"new"})


def test_one_held_lock_of_several_is_no_pass(target):
    files = {"notes": b"old", "b.lock": str(os.getpid()).encode()}
    report = check(build(target, files), write_policy(target.parent, POLICY), repair=True)
    assert [attempt["blocked"] for attempt in report.repairs_performed] == ["in_use"]
    assert (report.exit_status("never"), contents(target)) == (2, files)
