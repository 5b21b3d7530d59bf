import os
from collections import Counter

import pytest

from policy_check.base.errors import EvaluationError
from policy_check.base.globs import escape_glob
from policy_check.expr.library.paths import matches_glob
from support.disks import WatchedDisk, linux_only, posix_only, snapshot_of

FILES = dict.fromkeys(["a.md", ".b.md", "C.MD", "d/e.md", "d/f/g.md", "d-2/e.md", "h.md/", "[id]/x"], "")


def matches(snapshot, glob, kind="text"):
    return [document.path for document in snapshot.documents(kind, glob)]


@pytest.mark.parametrize(
    ("kind", "glob", "expected"),
    [
        ("text", "*.md", [".b.md", "a.md"]),
        ("entry", "*.md", [".b.md", "a.md", "h.md"]),
        ("entry", "*.md/", ["h.md"]),
        ("text", "?.MD", ["C.MD"]),
        ("text", "./*//e.md", ["d/e.md", "d-2/e.md"]),
        ("text", "d/**/*.md", ["d/e.md", "d/f/g.md"]),
        ("text", "**/**/g.md", ["d/f/g.md"]),
        ("entry", "d/**", ["d/e.md", "d/f", "d/f/g.md"]),
        ("entry", "d/**/", ["d/f"]),
        ("text", "[id]/*", ["[id]/x"]),
        ("entry", "[i*", ["[id]"]),
        ("text", "a.md", ["a.md"]),
        ("text", "gone.md", []),
        ("text", "gone/*", []),
        ("text", "a.md/*", []),
    ],
)
def test_a_glob_selects(tmp_path, kind, glob, expected):
    assert matches(snapshot_of(tmp_path, FILES), glob, kind) == expected


@pytest.mark.parametrize(
    "glob", ["*.md", "?.MD", "d/**", "**/*.md", "**/**/g.md", "*/*", "[id]/*", "[[]id]/x", "d/e.md"]
)
def test_a_glob_means_the_same_for_a_source_a_marker_and_a_text(tmp_path, glob):
    snapshot = snapshot_of(tmp_path, FILES)
    everything = matches(snapshot, "**", "entry")
    assert [path for path in everything if matches_glob(path, glob)] == matches(snapshot, glob, "entry")
    assert snapshot.has_match(glob)
    assert not snapshot.has_match(f"{glob}/nothing")


def test_a_marker_is_found_beside_a_folder_that_cannot_be_listed(tmp_path):
    assert snapshot_of(tmp_path, FILES, tree=WatchedDisk(listing="d")).has_match("*/*.md")


@posix_only
@pytest.mark.parametrize("name", ["*", "a?", "[*]", "[[]", "**", "[a]"])
def test_escaped_text_matches_only_itself(tmp_path, name):
    snapshot = snapshot_of(tmp_path, {f"{name}/x": "", f"{name}.md": "", "ab/x": "", "a/x": "", "ab.md": ""})
    assert matches(snapshot, f"{escape_glob(name)}/*") == [f"{name}/x"]
    assert matches(snapshot, f"{escape_glob(name)}.m?") == [f"{name}.md"]


@posix_only
def test_one_star_follows_links_and_two_do_not(tmp_path):
    snapshot = snapshot_of(tmp_path, {"d/a.md": ""}, {"link": "d", "d/up": ".."})
    assert matches(snapshot, "*/a.md") == ["d/a.md", "link/a.md"]
    assert matches(snapshot, "*/", "entry") == ["d", "link"]
    assert matches(snapshot, "**/a.md") == ["d/a.md"]


@posix_only
def test_broken_links_and_pipes_are_selected_so_that_they_can_be_reported(tmp_path):
    os.mkfifo(tmp_path / "pipe.md")
    snapshot = snapshot_of(tmp_path, links={"dangling.md": "gone", "loop.md": "loop.md"})
    assert matches(snapshot, "*.md") == ["dangling.md", "loop.md", "pipe.md"]
    assert matches(snapshot, "*/*") == []


@linux_only
def test_a_name_that_is_not_utf8_is_matched_and_read(tmp_path):
    [text] = snapshot_of(tmp_path, {os.fsdecode(b"caf\xe9.md"): "x"}).documents("text", "caf?.md")
    assert text.text == "x"


@pytest.mark.parametrize("glob", ["d/f/*", "**/*.md", "d/*/*"])
def test_a_folder_that_cannot_be_listed_fails_the_glob(tmp_path, glob):
    snapshot = snapshot_of(tmp_path, FILES, tree=WatchedDisk(listing="d/f"))
    with pytest.raises(EvaluationError, match="d/f cannot be listed: permission denied"):
        snapshot.documents("text", glob)


def test_a_tree_costs_one_listing_a_folder_and_one_read_a_file(tmp_path):
    disk = WatchedDisk()
    snapshot = snapshot_of(tmp_path, {f"{a}/{b}.md": "x" for a in range(5) for b in range(20)}, tree=disk)
    for glob in ["*/*.md", "**/*.md"]:
        assert [text.text for text in snapshot.documents("text", glob) if text.is_file] == ["x"] * 100
    assert Counter(method for method, _ in disk.calls) == {"listing": 6, "read": 100, "real_path": 2, "facts": 1}
