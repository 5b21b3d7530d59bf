import codecs
import os
import stat
from pathlib import Path

import pytest

from policy_check.repair.errors import RepairError
from support.disks import posix_only
from support.repairs import build, contents, repair, step

BOM = codecs.BOM_UTF8


def after(target, content, *steps):
    repair(build(target, {"f": content}), steps)
    return (target / "f").read_bytes()


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_create_makes_the_folders_and_writes_json_with_two_spaces(target):
    repair(target, [step("create", "a/b.json", json={"é": [1]})])
    assert contents(target) == {"a/": None, "a/b.json": '{\n  "é": [\n    1\n  ]\n}\n'.encode()}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"a\r\n", b"x\r\ny\r\n"),
        (BOM + b"a\n", BOM + b"x\ny\n"),
        ("\ufeffa\n".encode("utf-16-be"), "\ufeffx\ny\n".encode("utf-16-be")),
    ],
)
def test_write_keeps_line_ends_and_encoding(target, old, new):
    assert after(target, old, step("write", "f", text="x\ny\n")) == new


def test_write_can_change_the_encoding(target):
    assert after(target, "a\r\n".encode("utf-16"), step("write", "f", text="é\n", encoding="utf-8")) == "é\r\n".encode()


def test_write_keeps_the_indentation_of_json(target):
    assert after(target, '{\n\t"broken\n', step("write", "f", json={"a": 1})) == b'{\n\t"a": 1\n}\n'


@pytest.mark.parametrize(
    ("old", "line", "new"),
    [
        (b"a\nb\n", 2, b"a\nx\nb\n"),
        (b"a\nb", None, b"a\nb\nx\n"),
        (b"a\n", 2, b"a\nx\n"),
        (b"", None, b"x\n"),
        (BOM + b"a\n", 1, BOM + b"x\na\n"),
        (b"a\r\nb\nc\r\n", 3, b"a\r\nb\nx\r\nc\r\n"),
        (b"caf\xe9\x0c\nb\n", 2, b"caf\xe9\x0c\nx\nb\n"),
        ("a\n".encode("utf-16"), None, "a\nx\n".encode("utf-16")),
    ],
)
def test_insert_leaves_every_other_byte(target, old, line, new):
    assert after(target, old, step("insert", "f", text="x", before_line=line)) == new


def test_set_and_unset_keep_the_byte_order_mark(target):
    steps = step("set", "f", keys=["b"], value=2), step("unset", "f", keys=["a"])
    assert after(target, BOM + b'{\r\n "a": 1\r\n}\r\n', *steps) == BOM + b'{\r\n "b": 2\r\n}\r\n'


def test_set_indents_an_empty_document(target):
    assert after(target, "{}\n", step("set", "f", keys=["a"], value=1)) == b'{\n  "a": 1\n}\n'


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (step("create", "f", text=""), "cannot create f: a file of that name exists"),
        (step("write", "d", text=""), "cannot write d: it is a folder"),
        (step("write", "f", text="\ud800"), "cannot write f: .*surrogates"),
        (step("insert", "f", text="x", before_line=3), "`before_line` is 3, and must be null or from 1 to 2"),
        (step("set", "f", keys=["a"], value=1), "cannot edit f: it is not valid JSON"),
        (step("set", "f", keys="a", value=1), "must be a list"),
        (step("set", "missing", keys=["a"], value=1), "cannot edit missing: it does not exist"),
        (step("mkdir", "f/below"), "a parent is not a folder"),
        (step("move", "f", to="d"), "d exists, and a move replaces nothing"),
        (step("move", "d", to="d/inside"), "cannot move d"),
        (step("discard", "missing"), "it does not exist"),
    ],
)
def test_a_step_that_cannot_be_done_says_why_and_changes_nothing(target, bad, message):
    before = contents(build(target, {"f": "text\n", "d/": None}))
    with pytest.raises(RepairError, match=message):
        repair(target, [step("create", "first", text=""), bad])
    assert contents(target) == before


@posix_only
def test_an_edited_file_keeps_its_mode_even_if_it_moves(target):
    build(target, {"a": "1\n", "d/b": "1\n"})
    (target / "a").chmod(0o751)
    (target / "d/b").chmod(0o600)
    (target / "d").chmod(0o710)
    repair(target, [step("insert", "a", text="2"), step("insert", "d/b", text="2"), step("move", "d", to="e")])
    assert contents(target) == {"a": b"1\n2\n", "e/": None, "e/b": b"1\n2\n"}
    assert [mode_of(target / name) for name in ("a", "e", "e/b")] == [0o751, 0o710, 0o600]


@pytest.mark.skipif(os.name == "nt" or os.getuid() != 0, reason="only root can give a file away")
def test_an_edited_file_keeps_its_owner(target):
    os.chown(build(target, {"f": ""}) / "f", 1234, 5678)
    repair(target, [step("write", "f", text="new")])
    assert ((target / "f").stat().st_uid, (target / "f").stat().st_gid) == (1234, 5678)


@posix_only
def test_new_files_and_folders_follow_the_umask(target):
    previous = os.umask(0o027)
    try:
        repair(target, [step("create", "d/f", text="")])
    finally:
        os.umask(previous)
    assert (mode_of(target / "d"), mode_of(target / "d/f")) == (0o750, 0o640)


def test_a_moved_file_is_the_same_file(target):
    identity = (build(target, {"a": "1"}) / "a").stat().st_ino
    repair(target, [step("move", "a", to="d/b")])
    assert (target / "d/b").stat().st_ino == identity


def test_two_files_can_swap_names(target):
    moves = [step("move", "a", to="c"), step("move", "b", to="a"), step("move", "c", to="b")]
    repair(build(target, {"a": "1", "b": "2"}), moves)
    assert contents(target) == {"a": b"2", "b": b"1"}


@posix_only
def test_an_edit_goes_through_a_link_and_a_discard_takes_only_the_link(target):
    build(target, {"real": "1\n", "edited": Path("real"), "gone": Path("real")})
    repair(target, [step("insert", "edited", text="2"), step("discard", "gone")])
    assert contents(target) == {"real": b"1\n2\n", "edited": Path("real")}


def test_a_file_written_back_as_it_was_is_not_touched(target):
    before = (build(target, {"f": "same"}) / "f").stat()
    repair(target, [step("write", "f", text="other"), step("write", "f", text="same")])
    assert ((target / "f").stat().st_ino, (target / "f").stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@posix_only
def test_a_folder_with_a_pipe_in_it_is_not_discarded(target):
    os.mkfifo(build(target, {"d/": None}) / "d/pipe")
    with pytest.raises(RepairError, match="pipe, socket or device"):
        repair(target, [step("discard", "d")])
    assert (target / "d/pipe").exists()


def test_indexes_in_a_json_file_are_those_from_before_the_repair(target):
    steps = [step("unset", "f", keys=keys) for keys in (["a", 0], ["a", 2, 0], ["a", 1], ["a", 0], ["a", 2, 1])]
    assert after(target, '{"a": [0, 1, [2, 3, 4]]}', *steps) == b'{"a": [[4]]}'


def test_lines_are_counted_afresh_in_a_file_that_a_step_has_replaced(target):
    steps = step("drop_line", "f", line=1), step("write", "f", text="x\ny\n"), step("drop_line", "f", line=2)
    assert after(target, "a\n", *steps) == b"x\n"


@posix_only
def test_a_copy_is_of_the_file_as_it_was_and_as_private(target):
    build(target, {"a/log": "1\n2\n"})
    (target / "a").chmod(0o700)
    (target / "a/log").chmod(0o600)
    steps = [step("drop_line", "a/log", line=1), step("drop_line", "b/log", line=2), step("copy", "a/log", to="b/log")]
    repair(target, steps)
    assert contents(target) == {"a/": None, "a/log": b"2\n", "b/": None, "b/log": b"1\n"}
    assert (mode_of(target / "b"), mode_of(target / "b/log")) == (0o700, 0o600)


def test_making_a_folder_does_not_renumber_the_lines_of_a_file_in_it(target):
    build(target, {"notes/a": "1\n2\n3\n"})
    repair(target, [step("drop_line", "notes/a", line=1), step("mkdir", "notes"), step("drop_line", "notes/a", line=2)])
    assert (target / "notes/a").read_bytes() == b"3\n"


def test_a_line_is_not_edited_by_its_old_number_after_another_kind_of_step_has_moved_it(target):
    build(target, {"log": "[1]\n[2]\n[2]\n"})
    steps = [step("drop_line", "log", line=1), step("replace_in_line", "log", line=2, old="2", new="3")]
    with pytest.raises(RepairError, match="`replace_in_line` could hit the wrong line after `drop_line`"):
        repair(target, [each._replace(in_log=True) for each in steps])
