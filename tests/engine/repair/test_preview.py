import pytest

from policy_check.repair import preview as previews
from policy_check.repair.boundary import Boundary
from policy_check.repair.edit.steps import apply_steps
from policy_check.repair.preview import preview
from policy_check.tree.disk import DiskTree
from policy_check.tree.overlay import Overlay
from support.frames import frame
from support.repairs import build, step


@pytest.fixture
def planned(target):
    def plan(files, *steps):
        draft = Overlay(DiskTree())
        apply_steps(draft, Boundary(draft, build(target, files).as_posix()), steps)
        return preview(draft, target.as_posix())

    return plan


def test_an_edit_is_a_unified_diff(planned):
    assert planned({"f": "a\nb"}, step("insert", "f", text="c")) == [
        {
            "path": "f",
            "change": "edit",
            "summary": "edited, 3 to 6 bytes",
            "diff": "--- a/f\n+++ b/f\n@@ -1,2 +1,3 @@\n a\n-b\n\\ No newline at end of file\n+b\n+c\n",
        }
    ]


def test_a_whole_folder_takes_one_entry(planned):
    files = {"old/a": "", "old/deep/b": "", "here/c": "", "here/d": "1\n"}
    changes = planned(
        files, step("discard", "old"), step("move", "here", to="there"), step("insert", "there/d", text="2")
    )
    assert [(change["change"], change["path"], change["summary"]) for change in changes] == [
        ("discard", "old", "the folder goes to the backup store, with 2 files"),
        ("move", "there", "moved from here"),
        ("move", "there/d", "moved from here/d, 2 to 4 bytes"),
    ]


def test_a_file_that_is_discarded_and_made_anew_shows_as_both(planned):
    changes = planned({"f": "old"}, step("discard", "f"), step("create", "f", text="new"))
    assert [change["change"] for change in changes] == ["discard", "create"]


def test_a_compressed_log_shows_the_lines_that_change(planned):
    [change] = planned({"log.zstd": frame("1\n") + frame("2\n3\n")}, step("drop_line", "log.zstd", line=2))
    assert change["diff"].endswith(" 1\n-2\n 3\n")


def test_a_change_of_encoding_alone_says_so(planned):
    [change] = planned({"f": "\ufeffa".encode("utf-16-le")}, step("write", "f", text="a", encoding="utf-16-be"))
    assert change["summary"] == "edited, 4 to 4 bytes (the text stays the same)"


@pytest.mark.parametrize("content", [b"a\n" * 51, b"\0\0\0\0\0\0\0\0\n"], ids=["large", "binary"])
def test_what_cannot_be_shown_is_summarised(planned, monkeypatch, content):
    monkeypatch.setattr(previews, "MAX_TEXT_BYTES", 100)
    [change] = planned({"f": content}, step("insert", "f", text="x"))
    assert "diff" not in change
    assert change["summary"].endswith("(too large to show, or not text)")
