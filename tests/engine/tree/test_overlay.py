import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree import content
from policy_check.tree.disk import DiskTree
from policy_check.tree.empty import EmptyTree
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import GitAnswer, Host
from support.disks import fill, posix_only


@pytest.fixture
def overlay():
    return Overlay(EmptyTree(Host("/home/user", "linux", 1000.0), {"EDITOR": "ed"}, {"head": GitAnswer("abc")}))


def everything(tree, root):
    documents = Snapshot(tree, root).documents
    return {entry.path: tree.read(entry.real_path) if entry.is_file else None for entry in documents("entry", "**")}


def steps(overlay):
    return [(change.action, change.path) for change in overlay.changes]


def test_an_example_has_its_own_clock_variables_and_git(overlay):
    overlay.write("/p/new", b"")
    overlay.write("/p/old", b"")
    overlay.touch("/p/old", 5.0)
    assert (overlay.facts("/p/new").modified, overlay.facts("/p/old").modified) == (1000.0, 5.0)
    assert (overlay.variable("EDITOR"), overlay.variable("PATH")) == ("ed", None)
    assert Snapshot(overlay, "/p").git("head") == {"value": "abc", "error": None}
    assert Snapshot(overlay, "/p").git("worktrees") == {"value": None, "error": None}


def test_overlays_stack_and_leave_their_base_alone(overlay):
    overlay.write("/p/d/a", b"old")
    upper = Overlay(overlay)
    upper.move("/p/d", "/p/e")
    upper.write("/p/e/b", b"new")
    assert everything(upper, "/p") == {"e": None, "e/a": b"old", "e/b": b"new"}
    assert everything(overlay, "/p") == {"d": None, "d/a": b"old"}
    assert upper.facts("/p/e/a").identity == overlay.facts("/p/d/a").identity


def test_a_folder_that_is_removed_and_made_again_is_empty(overlay):
    overlay.write("/p/d/a", b"")
    upper = Overlay(overlay)
    upper.remove("/p/d")
    upper.mkdir("/p/d")
    assert everything(upper, "/p") == {"d": None}


def test_changes_list_new_parents_and_only_the_last_write(overlay):
    overlay.write("/p/a", b"one")
    overlay.write("/p/a", b"two")
    overlay.mkdir("/p")
    assert steps(overlay) == [("mkdir", "/p"), ("write", "/p/a")]
    assert overlay.changes[-1].content.open().read() == b"two"


@pytest.mark.parametrize(
    ("action", "arguments", "error"),
    [
        ("write", ("/p/d", b""), IsADirectoryError),
        ("write", ("/p/a/b", b""), NotADirectoryError),
        ("mkdir", ("/p/a",), FileExistsError),
        ("remove", ("/p/gone",), FileNotFoundError),
        ("move", ("/p/d", "/p/a"), FileExistsError),
        ("move", ("/p/d", "/p/d/e/f"), OSError),
        ("read", ("/p/d",), IsADirectoryError),
        ("listing", ("/p/a",), NotADirectoryError),
    ],
)
def test_what_a_disk_would_refuse_changes_nothing(overlay, action, arguments, error):
    overlay.write("/p/a", b"x")
    overlay.mkdir("/p/d")
    before = steps(overlay)
    with pytest.raises(error):
        getattr(overlay, action)(*arguments)
    assert (steps(overlay), everything(overlay, "/p")) == (before, {"a": b"x", "d": None})


def test_links_in_an_overlay_behave_as_on_a_disk(overlay):
    overlay.write("/p/d/a", b"x")
    overlay.link("/p/sub/up", "../d")
    overlay.link("/p/loop", "loop")
    overlay.link("/p/out", "/home/user")
    snapshot = Snapshot(Overlay(overlay), "/p")
    assert snapshot.document("text", "sub/up/a").real_path == "/p/d/a"
    assert "loop" in snapshot.document("text", "loop").error
    assert "--allow-path" in snapshot.document("text", "out/a").error


@posix_only
def test_a_write_through_a_link_is_listed_where_it_lands(tmp_path):
    root = fill(tmp_path, {"d/a": "old"}, {"link": "d"})
    overlay = Overlay(DiskTree())
    overlay.write(f"{root}/link/a", b"new")
    overlay.remove(f"{root}/link")
    assert steps(overlay) == [("write", f"{root}/d/a"), ("remove", f"{root}/link")]
    assert (overlay.read(f"{root}/d/a"), (tmp_path / "d/a").read_text()) == (b"new", "old")


def test_a_file_can_be_read_while_it_is_rewritten(overlay):
    overlay.write("/a", b"old")
    with overlay.writer("/a") as file:
        file.write(overlay.read("/a").upper())
    assert overlay.read("/a") == b"OLD"


def test_a_write_that_fails_half_way_leaves_the_old_content(overlay):
    def rewrite():
        with overlay.writer("/a") as file:
            file.write(b"half")
            raise KeyboardInterrupt

    overlay.write("/a", b"old")
    with pytest.raises(KeyboardInterrupt):
        rewrite()
    assert overlay.read("/a") == b"old"


def test_large_content_spills_to_a_file_that_goes_with_it(overlay, tmp_path, monkeypatch):
    monkeypatch.setattr(content, "SPILL_BYTES", 4)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with overlay.writer("/a") as file:
        file.writelines([b"123", b"456", b"789"])
    assert (overlay.read("/a"), overlay.facts("/a").size, len(os.listdir(tmp_path))) == (b"123456789", 9, 1)
    del file
    overlay.write("/a", b"")
    gc.collect()
    assert os.listdir(tmp_path) == []


def commit(change):
    path = Path(change.path)
    if change.action == "write":
        path.write_bytes(change.content.open().read())
    elif change.action == "mkdir":
        path.mkdir()
    elif change.action == "move":
        os.rename(change.source, path)
    elif path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


PATHS = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map("/".join)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["write", "mkdir", "remove", "move"]), PATHS, PATHS), max_size=12))
def test_committing_the_changes_makes_the_disk_like_the_overlay(edits):
    with tempfile.TemporaryDirectory() as folder:
        root = fill(Path(folder), {"a/a/a": "1", "a/b": "2"})
        overlay = Overlay(DiskTree())
        for action, path, other in edits:
            arguments = {"write": [other.encode()], "move": [f"{root}/{other}"]}.get(action, [])
            try:
                getattr(overlay, action)(f"{root}/{path}", *arguments)
            except OSError:
                continue
        expected = everything(overlay, root)
        for change in overlay.changes:
            commit(change)
        assert everything(DiskTree(), root) == expected
