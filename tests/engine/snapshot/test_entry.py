import os

import pytest

from policy_check.base import limits
from policy_check.base.errors import EvaluationError, LimitError
from support.disks import WatchedDisk, posix_only, snapshot_of


def test_a_path_is_tidied_and_shown_from_the_target(tmp_path):
    snapshot = snapshot_of(tmp_path, {"a/b.txt": "12345"})
    entry = snapshot.document("entry", "./a//b.txt")
    assert (entry.path, entry.name, entry.parent, entry.size) == ("a/b.txt", "b.txt", "a", 5)
    assert snapshot.document("entry", entry.absolute_path) is entry
    assert snapshot.document("entry", "").path == "."


def test_an_absent_path_has_every_field_and_no_error(tmp_path):
    entry = dict(snapshot_of(tmp_path).document("entry", "no/such"))
    assert {key for key, value in entry.items() if value} == {"path", "absolute_path", "name", "parent", "real_path"}


def test_a_name_exists_only_as_it_is_listed(tmp_path):
    disk = WatchedDisk()
    snapshot = snapshot_of(tmp_path, {"notes.md": ""}, tree=disk)
    assert not snapshot.document("entry", "NOTES.md").exists
    assert not any("NOTES" in path for _, path in disk.calls)


@posix_only
def test_a_link_is_followed(tmp_path):
    snapshot = snapshot_of(tmp_path, {"real/a": ""}, {"link": "real"})
    link, real = snapshot.document("entry", "link"), snapshot.document("entry", "real")
    assert (link.is_link, link.is_folder, link.files) == (True, True, ["a"])
    assert (link.real_path, link.identity) == (real.absolute_path, real.identity)
    assert link.identity != snapshot.document("entry", "link/a").identity


@posix_only
def test_a_folder_names_its_files_and_folders(tmp_path):
    links = {"to-folder": "folder", "to-file": "file", "to-nothing": "gone"}
    entry = snapshot_of(tmp_path, {"file": "", "folder/deep": ""}, links).document("entry", ".")
    assert entry.files == ["file", "to-file", "to-nothing"]
    assert entry.folders == ["folder", "to-folder"]


@posix_only
@pytest.mark.parametrize(
    ("path", "error"),
    [
        ("file/below/deeper", "a parent is not a folder"),
        ("dangling", "the link dangling leads nowhere"),
        ("dangling/below", "the link dangling leads nowhere"),
        ("self", "the link self leads round in a loop"),
        ("ping/below", "the link ping leads round in a loop"),
    ],
)
def test_a_path_that_cannot_exist_says_why(tmp_path, path, error):
    links = {"dangling": "gone", "self": "self", "ping": "pong", "pong": "ping"}
    entry = snapshot_of(tmp_path, {"file": ""}, links).document("entry", path)
    assert (entry.exists, entry.error, entry.identity) == (False, error, None)


@posix_only
def test_a_very_long_chain_of_links_is_no_crash(tmp_path):
    links = {f"{number}": f"{number + 1}" for number in range(1500)}
    entry = snapshot_of(tmp_path, links=links).document("entry", "0")
    assert not entry.exists
    assert entry.error.startswith("the link 0 leads")


def test_a_folder_that_cannot_be_listed_is_not_taken_for_empty(tmp_path):
    snapshot = snapshot_of(tmp_path, {"locked/a": "x"}, tree=WatchedDisk(listing="locked"))
    folder = snapshot.document("entry", "locked")
    assert (folder.is_folder, folder.error) == (True, "permission denied")
    with pytest.raises(EvaluationError, match="locked cannot be listed: permission denied"):
        folder["files"]
    assert snapshot.document("text", "locked/a").text == "x"


@posix_only
def test_newest_looks_inside_but_not_through_links(tmp_path):
    snapshot = snapshot_of(tmp_path, {"task/deep/a": "", "fresh": ""}, {"task/link": "../fresh"})
    for name, time in {"task": 100, "task/deep": 200, "task/deep/a": 400, "task/link": 300}.items():
        os.utime(tmp_path / name, (time, time), follow_symlinks=False)
    assert snapshot.document("entry", "task").modified == 100
    assert snapshot.document("entry", "task").newest == 400
    assert snapshot.document("entry", "task/link").newest == 300


def test_newest_is_null_if_a_folder_inside_is_forbidden(tmp_path):
    snapshot = snapshot_of(tmp_path, {"task/inner/a": ""}, tree=WatchedDisk(listing="/inner"))
    assert snapshot.document("entry", "task").newest is None


def test_newest_passes_over_a_file_that_vanishes(tmp_path):
    folder = snapshot_of(tmp_path, {"task/a": ""}).document("entry", "task")
    assert folder.files == ["a"]
    (tmp_path / "task/a").unlink()
    assert folder.newest == folder.modified


def test_a_path_deeper_than_the_limit_is_refused(tmp_path):
    entry = snapshot_of(tmp_path).document("entry", "a/" * limits.MAX_FOLDER_DEPTH * 10)
    with pytest.raises(LimitError, match="deeper than the limit"):
        entry["exists"]
