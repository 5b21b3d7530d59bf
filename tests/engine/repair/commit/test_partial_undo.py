import json

import pytest

from policy_check.repair.commit.undo import undo_last, undo_run
from policy_check.repair.errors import RepairError
from support.cli import run
from support.repairs import build, contents, repair, step


@pytest.fixture
def resumed(target):
    """Three units were repaired, and a file of the second has been written to since."""
    build(target, {"a": "old", "b": "old", "c": "old"})
    first, second, third = ([step("write", name, text="new")] for name in "abc")
    repair(target, first, [*second, step("create", "b2", text="")], third)
    return build(target, {"b": "resumed"})


def test_the_refusal_names_the_flag(resumed):
    with pytest.raises(RepairError, match="\n    To undo the rest: policy-check undo run1 --partial"):
        undo_run("run1")


def test_the_rest_is_undone_and_the_changed_unit_stays_whole(resumed):
    undone = undo_run("run1", partial=True)
    assert (undone.restored, list(undone.left)) == (["a", "c"], ["b", "b2"])
    assert contents(resumed) == {"a": b"old", "b": b"resumed", "b2": b"", "c": b"old"}


def test_what_was_left_can_be_undone_later(resumed):
    undo_run("run1", partial=True)
    assert undo_last(build(resumed, {"b": "new"})).removed == ["b2"]
    assert contents(resumed) == dict.fromkeys("abc", b"old")


def test_a_preview_says_the_same_and_changes_nothing(resumed):
    before = contents(resumed)
    preview = undo_run("run1", partial=True, dry_run=True)
    assert contents(resumed) == before
    assert preview == undo_run("run1", partial=True)


def test_the_command_names_what_it_leaves(resumed):
    assert "leave    b (it was changed after the repair)" in run("undo", "run1", "--partial", "--dry-run").out
    result = run("undo", "run1", "--partial", "--format", "json")
    assert [each["path"] for each in json.loads(result.out)["left"]] == ["b", "b2"]
