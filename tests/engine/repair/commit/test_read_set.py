"""What changed between being read and being written is left alone."""

import os

import pytest

from policy_check.repair.commit.destinations import on_disk
from policy_check.repair.commit.store import stored_runs
from policy_check.repair.errors import RepairError
from policy_check.tree.disk import DiskTree
from support.faults import at_each_write
from support.repairs import build, contents, repair, step

FILES = {"a": "1\n", "b": "1\n", "old/deep/c": "1\n"}
STEPS = [
    step("insert", "a", text="2"),
    step("insert", "b", text="2"),
    step("create", "n", text=""),
    step("discard", "old"),
]
INTRUSIONS = pytest.mark.parametrize("name", ["b", "n", "old/deep/c", "old/deep/new"])


def expected(tmp_path, name):
    return contents(build(tmp_path / "expected", FILES | {name: "theirs"}))


@INTRUSIONS
def test_an_edit_after_planning_fails_the_whole_unit(target, tmp_path, name):
    with pytest.raises(RepairError, match="changed after it was read"):
        repair(build(target, FILES), STEPS, meanwhile=lambda: build(target, {name: "theirs"}))
    assert contents(target) == expected(tmp_path, name)
    assert stored_runs() == []


@INTRUSIONS
def test_an_edit_during_the_commit_rolls_the_unit_back(target, tmp_path, name):
    intrusions = [{name: "theirs"}]

    def intrude(_, call, arguments):
        if call == "replace" and arguments[1] == target / "a" and intrusions:
            build(target, intrusions.pop())

    build(target, FILES)
    with at_each_write(intrude), pytest.raises(RepairError, match="changed after it was read"):
        repair(target, STEPS)
    assert contents(target) == expected(tmp_path, name)


def test_an_edit_that_keeps_size_and_time_is_noticed(target):
    status = (build(target, FILES) / "b").stat()

    def disguised_edit():
        os.utime(build(target, {"b": "9\n"}) / "b", ns=(status.st_atime_ns, status.st_mtime_ns))

    with pytest.raises(RepairError, match="/b changed"):
        repair(target, STEPS, meanwhile=disguised_edit)


@pytest.mark.parametrize(
    ("look", "intrusion"),
    [("read", {"a": "theirs"}), ("facts", {"a": "theirs"}), ("listing", {"new": "theirs"})],
)
def test_the_first_look_counts_even_if_the_step_looks_again(target, look, intrusion):
    (name,) = intrusion

    def plan():
        with on_disk(target.as_posix(), "run", DiskTree()) as disk, disk.drafting() as draft:
            getattr(draft, look)((target if look == "listing" else target / name).as_posix())
            build(target, intrusion)
            draft.write((target / name).as_posix(), b"ours")
            disk.commit([draft], [])

    build(target, FILES)
    with pytest.raises(RepairError, match="changed after it was read"):
        plan()
    assert (target / name).read_text() == "theirs"


def test_a_file_that_was_deleted_after_planning_does_not_come_back(target):
    with pytest.raises(RepairError, match="changed after it was read"):
        repair(build(target, FILES), STEPS, meanwhile=(target / "b").unlink)
    assert not (target / "b").exists()
