import os

import pytest

from policy_check.base import limits
from policy_check.base.errors import EvaluationError, LimitError
from support.disks import WatchedDisk, posix_only, snapshot_of


def text_of(folder, content):
    return snapshot_of(folder, {"a.txt": content}).document("text", "a.txt")


def test_lines_are_numbered_from_one_and_split_only_at_line_ends(tmp_path):
    assert text_of(tmp_path, "a\u2028\fb\r\n\rc\n").lines == [
        {"path": "a.txt", "line": 1, "text": "a\u2028\fb"},
        {"path": "a.txt", "line": 2, "text": ""},
        {"path": "a.txt", "line": 3, "text": "c"},
    ]


def test_a_file_from_a_windows_editor_reads_like_the_clean_one(tmp_path):
    text = text_of(tmp_path, "\ufeffé\r\n".encode("utf-16-le"))
    assert (text.text, text.encoding, text.has_bom, text.error) == ("é\n", "utf-16-le", True, None)


def test_an_absent_file_is_empty(tmp_path):
    text = snapshot_of(tmp_path).document("text", "gone")
    assert (text.text, text.lines, text.readable, text.error) == ("", [], False, None)


def test_undecodable_bytes_are_replaced_and_located(tmp_path):
    text = text_of(tmp_path, b"one\r\ncaf\xe9")
    assert (text.text, text.readable) == ("one\ncaf\ufffd", True)
    assert text.error == "line 2, column 4: the byte 0xE9 is not valid UTF-8"


def assert_unreadable(text, cause):
    assert (text.exists, text.readable, text.error) == (True, False, cause)
    with pytest.raises(EvaluationError) as raised:
        text["lines"]
    assert str(raised.value) == f"{text.path} cannot be read: {cause}"


def test_a_forbidden_file_is_not_taken_for_empty(tmp_path):
    snapshot = snapshot_of(tmp_path, {"a": "x"}, tree=WatchedDisk(read="/a"))
    assert_unreadable(snapshot.document("text", "a"), "permission denied")


def test_a_file_in_a_forbidden_folder_is_not_taken_for_empty(tmp_path):
    snapshot = snapshot_of(tmp_path, {"locked/a": "x"}, tree=WatchedDisk(listing="locked", facts="locked/a"))
    with pytest.raises(EvaluationError, match="locked/a cannot be read: permission denied"):
        snapshot.document("text", "locked/a")["text"]


def test_a_folder_is_not_a_text(tmp_path):
    assert_unreadable(snapshot_of(tmp_path, {"a/": ""}).document("text", "a"), "it is a folder, not a file")


@posix_only
def test_a_pipe_is_not_a_text(tmp_path):
    os.mkfifo(tmp_path / "a")
    assert_unreadable(snapshot_of(tmp_path).document("text", "a"), "it is a pipe, socket or device, not a file")


def test_a_file_that_vanishes_after_it_was_listed_says_so(tmp_path):
    [text] = snapshot_of(tmp_path, {"a": "x"}).documents("text", "*")
    (tmp_path / "a").unlink()
    assert_unreadable(text, "it vanished during the run")


def test_a_private_file_is_streamed_so_that_it_is_not_recorded(tmp_path):
    disk = WatchedDisk()
    assert snapshot_of(tmp_path, {"a": "secret"}, tree=disk).document("text", "a", private=True).text == "secret"
    assert [method for method, path in disk.calls if path.endswith("/a")] == ["open"]


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("key", ["text", "readable", "error"])
def test_no_field_hides_the_size_limit(tmp_path, monkeypatch, private, key):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 3)
    with pytest.raises(LimitError):
        snapshot_of(tmp_path, {"a": "1234"}).document("text", "a", private=private)[key]


def test_too_many_lines_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_LINES", 2)
    assert len(text_of(tmp_path, "a\nb\n").lines) == 2
    with pytest.raises(LimitError, match="more lines than the limit of 2"):
        text_of(tmp_path, "a\nb\nc\n")["lines"]
