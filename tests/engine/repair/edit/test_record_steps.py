import pytest

from policy_check.repair.edit.record_steps import edit_records
from policy_check.repair.edit.step import Step
from policy_check.repair.errors import RepairError
from policy_check.tree.disk import DiskTree
from policy_check.tree.overlay import Overlay
from support.frames import frame, unframed

ODD = b'"n":1.0E2, "big":123456789012345678901234567890,"s":"\\u00e9\\/\\ud800\xff","far":1e999'


def step(name, line=1, **arguments):
    return Step(name, "log", {"line": line, **arguments})


@pytest.fixture
def edited(tmp_path):
    def edit(content, *steps, name="log.jsonl"):
        (tmp_path / name).write_bytes(content)
        tree, path = Overlay(DiskTree()), (tmp_path / name).as_posix()
        edit_records(tree, path, steps)
        return tree.read(path)

    return edit


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (b'"a":["\\u0078"]', step("wrap_in_line", keys=["a", 0], before='{"t":', after="}"), b'"a":[{"t":"\\u0078"}]'),
        (b'"a":1,"a":2', step("wrap_in_line", keys=["a"], before="[", after="]"), b'"a":1,"a":[2]'),
        (b'"a":null', step("set_in_line", keys=["a"], value=[]), b'"a":[]'),
        (b'"a":{"b":1}', step("set_in_line", keys=["a", "c"], value=True), b'"a":{"b":1,"c":true}'),
        (b'"a":{"b":1,"c":2}', step("unset_in_line", keys=["a", "b"]), b'"a":{"c":2}'),
    ],
)
def test_an_edit_keeps_every_other_byte(edited, before, edit, after):
    assert edited(b"{%s,%s}\r\n2" % (ODD, before), edit) == b"{%s,%s}\r\n2" % (ODD, after)


def test_lines_keep_their_numbers_throughout_one_repair(edited):
    steps = [step("strip_from_line", prefix="\ufeff"), step("drop_line", 2), step("set_in_line", 3, keys=[0], value=4)]
    result = edited(frame("\ufeff[1]\n\n[3]\n"), *steps, Step("reframe", "log", {}), name="log.zstd")
    assert unframed(result) == b"[1]\n[4]\n"


def test_a_repeated_step_is_made_once(edited):
    assert edited(b"1\n", *[step("wrap_in_line", keys=[], before="[", after="]")] * 2) == b"[1]\n"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (step("wrap_in_line", keys=["b"], before="[", after="]"), "line 1: there is no value at"),
        (step("wrap_in_line", keys=["a"], before="[", after=""), "line 1: it is not valid JSON"),
        (step("wrap_in_line", keys=["a"], before="[\n", after="]"), "break it in two"),
        (step("unset_in_line", keys="a"), "must be a list of keys and indexes"),
        (step("drop_line", None), "not a line's number"),
        (step("drop_line", 2), "line 2 is not in the complete part"),
    ],
)
def test_a_step_that_cannot_be_made_says_why(edited, edit, cause):
    with pytest.raises(RepairError, match=cause):
        edited(b'{"a":1}\n', edit)


def test_indexes_are_those_from_before_the_repair(edited):
    steps = [step("unset_in_line", keys=[0]), step("unset_in_line", keys=[1]), step("set_in_line", keys=[3], value=9)]
    assert edited(b"[0,1,2,3]\n", *steps) == b"[2,9]\n"


@pytest.mark.parametrize("name", ["log.jsonl", "log.zstd"])
def test_lines_are_moved_inserted_and_edited_in_one_rewrite(edited, name):
    content = b"[1]\n[2]\n[3]\n[4]\n" if name == "log.jsonl" else frame("[1]\n[2]\n[3") + frame("]\n[4]\n")
    steps = [
        step("insert", text="[0]", before_line=2),
        step("move_line", 3, through=4, before_line=2),
        step("set_in_line", 4, keys=[0], value=9),
        step("insert", text="[5]", before_line=5),
    ]
    result = edited(content, *steps, name=name)
    assert (result if name == "log.jsonl" else unframed(result)) == b"[1]\n[0]\n[3]\n[9]\n[2]\n[5]\n"


@pytest.mark.parametrize("name", ["log.jsonl", "log.zst"])
def test_new_and_moved_lines_end_as_the_log_does(edited, name):
    content = b"[1]\r\n[2]\r\n[3]"
    steps = [step("insert", text="[0]\n[9]", before_line=1), step("move_line", 2, through=3, before_line=1)]
    result = edited(content if name == "log.jsonl" else frame(content), *steps, name=name)
    assert (result if name == "log.jsonl" else unframed(result)) == b"[0]\r\n[9]\r\n[2]\r\n[3]\r\n[1]\r\n"


def test_a_last_line_without_its_newline_and_a_first_behind_a_mark_can_be_edited(edited):
    steps = [step("set_in_line", number, keys=[0], value=9) for number in (1, 2)]
    assert edited("\ufeff[1]\n[2]".encode(), *steps) == "\ufeff[9]\n[9]".encode()


@pytest.mark.parametrize(
    ("content", "line", "left"),
    [
        (frame("[1]\n[2"), 2, b"[1]\n"),
        (frame("[1]\n") + frame("[2]\n")[:3], 2, b"[1]\n"),
        (frame("[1]\n") + frame("[2]\n")[:7], 2, b"[1]\n"),
        (frame("[1]\n") + frame("[2]\n[3")[:-1], 3, b"[1]\n[2]\n"),
    ],
)
def test_a_torn_last_line_can_be_cut(edited, content, line, left):
    assert unframed(edited(content, step("drop_line", line), name="log.zstd")) == left
    assert edited(b"[1]\n[2", step("drop_line", 2)) == b"[1]\n"


def test_a_log_in_utf_16_is_not_edited(edited):
    with pytest.raises(RepairError, match="only if it is UTF-8"):
        edited("[1]\n[2]\n".encode("utf-16"), step("drop_line"))


@pytest.mark.parametrize(
    ("edit", "after"),
    [
        (step("insert", text="[0]", before_line=1), "\ufeff[0]\n[1]\n[2]\n"),
        (step("move_line", 2, before_line=1), "\ufeff[2]\n[1]\n"),
        (step("move_line", 1, before_line=3), "[2]\n[1]\n"),
    ],
)
def test_a_byte_order_mark_never_ends_up_inside_a_log(edited, edit, after):
    assert edited("\ufeff[1]\n[2]\n".encode(), edit) == after.encode()
