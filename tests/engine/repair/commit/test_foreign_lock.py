import os

import pytest

from policy_check.repair.commit.foreign_lock import ForeignLock, LockHeldError, require_free
from policy_check.repair.commit.undo import undo_run
from support.locks import held
from support.repairs import build, contents, repair, step

EDIT = [step("write", "log", text="new")]


@pytest.fixture
def lock(target):
    return ForeignLock(str(build(target, {"log": "old"}) / "writer.lock"), semaphore=f"writer-{os.getpid()}")


def test_the_program_is_kept_out_during_the_repair_and_its_lock_file_stays(target, lock):
    def try_to_write():
        with pytest.raises(BlockingIOError), held(lock.file, lock.semaphore):
            pass

    repair(target, EDIT, lock=lock, meanwhile=try_to_write)
    assert contents(target) == {"log": b"new"} | ({} if os.name == "nt" else {"writer.lock": b""})
    require_free([lock])


def test_a_held_lock_stops_a_repair(target, lock):
    with held(lock.file, lock.semaphore), pytest.raises(LockHeldError, match=r"holds the lock .*writer\.lock"):
        repair(target, EDIT, lock=lock)
    assert (target / "log").read_text() == "old"


def test_a_held_lock_stops_an_undo(target, lock):
    repair(target, EDIT, lock=lock)
    with held(lock.file, lock.semaphore), pytest.raises(LockHeldError):
        undo_run("run1")
    assert (target / "log").read_text() == "new"


def test_asking_whether_a_lock_is_free_creates_nothing(target, lock):
    require_free([lock])
    assert contents(target) == {"log": b"old"}


def test_a_lock_file_that_is_replaced_while_it_is_locked_is_locked_again(target, lock, monkeypatch):
    fcntl = pytest.importorskip("fcntl", reason="Windows locks a semaphore, which cannot be replaced")
    flock, replacements = fcntl.flock, [None]

    def flock_and_replace(descriptor, operation):
        flock(descriptor, operation)
        if os.path.exists(lock.file) and replacements:
            replacements.pop()
            os.replace(build(target, {"other": ""}) / "other", lock.file)

    def try_to_write():
        with open(lock.file) as file, pytest.raises(BlockingIOError):
            flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)

    monkeypatch.setattr(fcntl, "flock", flock_and_replace)
    repair(target, EDIT, lock=lock, meanwhile=try_to_write)
    assert (replacements, (target / "log").read_text()) == ([], "new")
