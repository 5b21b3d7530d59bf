import os
import shutil
from pathlib import Path

import pytest

from policy_check.base.errors import UsageError
from policy_check.repair.commit.pending import store_folder
from policy_check.repair.commit.undo import undo_last, undo_run
from policy_check.repair.errors import RepairError
from support.disks import posix_only
from support.faults import killed_once
from support.repairs import build, contents, repair, state, step

STEPS = [step("write", "edited", text="new"), step("create", "made/file", text=""), step("discard", "tasks/old")]


@pytest.fixture
def start(target):
    """The state before the run `first`."""
    before = state(build(target, {"edited": "old", "tasks/old/notes": "notes"}))
    repair(target, STEPS, run="first")
    return before


def test_undo_restores_what_was_replaced_and_removes_what_was_made(target, start):
    undone = undo_run("first")
    assert state(target) == start
    assert undone.restored == ["edited", "tasks/old"]
    assert undone.removed == ["made"]


def test_a_run_is_found_by_the_start_of_its_id_if_that_is_unique(target, start):
    repair(target, [step("mkdir", "later")], run="fifth")
    with pytest.raises(UsageError, match="any of these runs: first, fifth"):
        undo_run("fi")
    assert undo_run("fir").run == "first"
    assert (target / "later").exists()


@pytest.mark.parametrize("run", ["nope", "", "*", "../first"])
def test_an_unknown_run_gets_the_known_ones_suggested(start, run):
    with pytest.raises(UsageError, match=r"no repair has the run id.*\n.*undo first"):
        undo_run(run)


def test_a_run_is_undone_only_once(start):
    undo_run("first")
    with pytest.raises(UsageError, match="undone already"):
        undo_run("first")


def test_without_a_run_the_repairs_of_the_enclosing_target_are_undone_last_first(target, start):
    repair(target, [step("write", "edited", text="newer")], run="a-second")
    repair(build(target.parent / "other", {}), [step("mkdir", "x")], run="elsewhere")
    assert [undo_last(target / "tasks").run, undo_last(target).run] == ["a-second", "first"]
    assert state(target) == start
    with pytest.raises(UsageError, match=r"no repair to undo.*\n.*undo elsewhere"):
        undo_last(target)


def test_undoing_a_run_that_died_while_backing_up_spares_the_run_before(target, start):
    repaired = state(target)
    second = [step("discard", "edited")]
    assert killed_once(lambda _: any(Path(store_folder()).glob("*/*-died")), lambda: repair(target, second, run="died"))
    assert undo_last(target).run == "died"
    assert state(target) == repaired


@pytest.mark.parametrize(
    "edit",
    [{"edited": "mine"}, {"made/file": "mine"}, {"made/another": "mine"}, {"tasks/old": "mine"}],
    ids=lambda edit: next(iter(edit)),
)
def test_undo_refuses_to_destroy_a_later_edit_and_names_it(target, start, edit):
    edited = state(build(target, edit))
    with pytest.raises(RepairError, match=rf"nothing was undone.*\n +{target.as_posix()}/{next(iter(edit))}"):
        undo_run("first")
    assert state(target) == edited


def test_a_refusal_says_where_the_original_is(target, start):
    (target / "edited").unlink()
    with pytest.raises(RepairError) as refusal:
        undo_run("first")
    assert Path(str(refusal.value).split("the original is ")[1].rstrip(")")).read_text() == "old"


def test_an_edit_that_was_taken_back_is_no_obstacle(target, start):
    build(target, {"edited": "new"})
    shutil.rmtree(target / "made")
    undo_run("first")
    assert state(target) == start


def test_a_parent_folder_that_has_gone_is_made_again(target, start):
    (target / "tasks").rmdir()
    undo_run("first")
    assert state(target) == start


@posix_only
def test_nothing_is_restored_through_a_folder_that_has_become_a_link(target, start):
    (target / "tasks").rmdir()
    elsewhere = build(target.parent / "elsewhere", {})
    (target / "tasks").symlink_to(elsewhere)
    with pytest.raises(RepairError, match="target/tasks"):
        undo_run("first")
    assert contents(elsewhere) == {}


@posix_only
def test_a_mode_set_after_the_repair_stays(target, start):
    (target / "edited").chmod(0o600)
    undo_run("first")
    assert state(target)["edited"][:2] == (b"old", 0o600)


@posix_only
@pytest.mark.parametrize("text", ["old", "new"])
def test_a_file_that_was_discarded_and_made_anew_gets_its_own_mode_back(target, text):
    (build(target, {"f": "old"}) / "f").chmod(0o600)
    before = state(target)
    repair(target, [step("discard", "f"), step("create", "f", text=text)])
    undo_run("run1")
    assert state(target) == before


def test_a_damaged_backup_stops_the_undo_before_it_starts(target, start):
    repaired = state(target)
    next(file for file in Path(store_folder()).glob("*/*/files/*") if file.read_text() == "notes").write_text("rot")
    with pytest.raises(RepairError, match=r"the backup of .*old/notes, is damaged"):
        undo_run("first")
    assert state(target) == repaired


def test_a_file_edited_after_a_crash_survives_the_recovery(target):
    build(target, {"a": "old", "b": "old"})
    steps = [step("write", "a", text="new"), step("write", "b", text="new")]
    assert killed_once(lambda _: (target / "b").read_text() == "new", lambda: repair(target, steps))
    build(target, {"a": "mine"})
    assert repair(target) == [
        f"rolled back interrupted run run1, except for what was edited since: {target.as_posix()}/a"
    ]
    assert contents(target) == {"a": b"mine", "b": b"old"}


def test_files_of_one_size_and_time_are_not_mixed_up_when_their_identities_are_used_again(target):
    build(target, {"other": "0", "d/a": "1", "d/b": "2", "d/c": "3"})
    for file in (target / "d").iterdir():
        os.utime(file, (1e9, 1e9))
    before = state(target)
    repair(target, [step("discard", "other"), step("move", "d", to="e/f"), step("create", "d", text="")])
    undo_run("run1")
    assert state(target) == before
