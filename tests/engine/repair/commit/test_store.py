import hashlib
import json
import os
import stat
from pathlib import Path

import pytest

from policy_check.repair.commit import store
from policy_check.repair.commit.pending import pending_notice, store_folder
from policy_check.repair.commit.store import drop_runs, stored_runs
from policy_check.repair.commit.undo import undo_run
from policy_check.repair.errors import RepairError
from support.disks import posix_only
from support.faults import at_each_write, killed_once
from support.repairs import build, contents, repair, step

EDIT = [step("write", "f", text="new")]


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_the_backup_and_the_journal_are_synced_before_the_target_is_touched(target):
    build(target, {"f": "old"})
    seen = []
    with at_each_write(lambda _, name, arguments: seen.append((name, str(arguments[name == "replace"])))):
        repair(target, EDIT)
    renames = [number for number, (name, _) in enumerate(seen) if name == "replace"]
    names = [os.path.basename(seen[number][1]) for number in renames]
    assert names == ["target.json", sha256("old"), "journal.json", "f", "000001.unit.json"]
    assert all(seen[number - 1][0] == "fsync" for number in renames[:-1])


@posix_only
def test_only_the_user_can_read_the_store(target):
    repair(build(target, {"f": "secret"}), EDIT)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [Path(store_folder()), *Path(store_folder()).rglob("*")]}
    assert modes == {0o700, 0o600}


def test_without_a_store_there_is_no_repair(target, monkeypatch):
    monkeypatch.setenv("POLICY_CHECK_HOME", str(build(target, {"f": "old"}) / "f"))
    with pytest.raises(RepairError, match=r"nothing was changed, as the backup store .* cannot be written"):
        repair(target, EDIT)
    assert contents(target) == {"f": b"old"}


def test_a_backup_that_reads_back_wrong_stops_the_repair(target, monkeypatch):
    monkeypatch.setattr(store, "digest_of", lambda path: sha256("rot"))
    with pytest.raises(RepairError, match=r"the backup of .*/f does not match"):
        repair(build(target, {"f": "old"}), EDIT)
    assert contents(target) == {"f": b"old"}


def test_a_second_repair_of_a_target_cannot_start_during_the_first(target, monkeypatch):
    monkeypatch.setattr(store, "LOCK_WAIT_SECONDS", 0)

    def intrude():
        repair(build(target.parent / "another", {}), EDIT)
        with pytest.raises(RepairError, match="another policy-check is repairing"):
            repair(target, [step("mkdir", "intruder")], run="run2")

    repair(target, EDIT, meanwhile=intrude)
    assert contents(target) == {"f": b"new"}


def test_runs_can_be_listed_and_dropped_one_by_one(target):
    repair(build(target, {"f": "old"}), EDIT, run="one")
    undo_run("one")
    repair(target, EDIT, run="two")
    repair(target, EDIT, run="changed-nothing")
    one, two = stored_runs()
    assert [(run.id, run.target, run.undone) for run in (one, two)] == [
        ("one", target.as_posix(), True),
        ("two", target.as_posix(), False),
    ]
    assert drop_runs([one]) == [one]
    assert stored_runs() == [two]
    undo_run("two")
    assert contents(target) == {"f": b"old"}


def test_an_interrupted_run_is_not_dropped(target):
    repair(build(target, {"f": "old"}), EDIT)
    assert killed_once(lambda _: pending_notice(target.as_posix()), lambda: undo_run("run1"))
    assert drop_runs(stored_runs()) == []


def format_1_store(target, version=1):
    """Spelt out here, so that a change which would orphan users' backups fails."""

    def file(text):
        return {
            "kind": "file",
            "content": sha256(text),
            "mode": None,
            "owner": None,
            "modified_ns": None,
            "stamp": None,
        }

    path = target.as_posix()
    change = {"path": f"{path}/f", "before": file("old"), "after": file("new")}
    unit = {"format": version, "action": "repair", "run": "r", "time": 1.5, "lock": None, "changes": [change]}
    files = {
        "target.json": json.dumps({"format": 1, "target": path}),
        "000001-r/000001.unit.json": json.dumps(unit),
        f"000001-r/files/{sha256('old')}": "old",
    }
    build(target, {"f": "new"})
    return build(Path(store_folder()) / sha256(os.path.normcase(path))[:32], files)


def test_a_store_in_format_1_can_be_undone(target):
    format_1_store(target)
    undo_run("r")
    assert contents(target) == {"f": b"old"}


def test_a_store_from_a_later_release_is_refused_and_kept(target):
    folder = format_1_store(target, version=2)
    with pytest.raises(RepairError, match="newer policy-check"):
        undo_run("r")
    assert (folder / "000001-r/files" / sha256("old")).exists()


def test_a_damaged_journal_is_named(target):
    build(format_1_store(target), {"000001-r/000001.unit.json": "{"})
    with pytest.raises(RepairError, match=r"000001\.unit\.json is damaged"):
        undo_run("r")


@pytest.mark.parametrize("damaged", ["000001-r/000001.unit.json", "target.json"])
def test_a_damaged_run_is_listed_with_the_way_out_and_does_not_keep_others_from_being_dropped(target, damaged):
    folder = build(format_1_store(target), {damaged: "{"})
    repair(build(target.parent / "another", {}), EDIT, run="sound")
    assert [run.id for run in drop_runs(stored_runs())] == ["sound"]
    [left] = stored_runs()
    assert f"delete {folder / '000001-r'}" in left.damage
