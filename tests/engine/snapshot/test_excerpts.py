import pytest

from policy_check.snapshot.excerpts import excerpts
from policy_check.tree.disk import DiskTree
from support.disks import fill, posix_only
from support.session_logs import frame

TEXT = "one\ntwo\nthree\nfour\nfive\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", TEXT.encode()),
        ("a.md", TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.md", TEXT.encode("utf-16")),
        ("a.jsonl", TEXT.encode()),
        ("a.jsonl.zstd", frame(TEXT[:6].encode()) + frame(TEXT[6:].encode())),
    ],
)
def test_each_line_comes_with_two_on_either_side(tmp_path, name, content):
    found = excerpts(DiskTree(), fill(tmp_path, {name: content}), [(name, line) for line in (1, 5, 6, -1, 2**63)])
    assert found == {(name, 1): {1: "one", 2: "two", 3: "three"}, (name, 5): {3: "three", 4: "four", 5: "five"}}


def test_a_long_line_is_cut(tmp_path):
    assert excerpts(DiskTree(), fill(tmp_path, {"a": "x" * 1000}), [("a", 1)]) == {("a", 1): {1: "x" * 300 + "…"}}


@posix_only
@pytest.mark.parametrize("suffix", [".md", ".jsonl"])
@pytest.mark.parametrize("path", ["../secret", "{outside}/secret", "link", "up/secret", "absent", "folder", "\0"])
def test_only_a_file_inside_the_target_is_shown(tmp_path, path, suffix):
    outside = fill(tmp_path, {f"secret{suffix}": TEXT})
    target = fill(tmp_path / "target", {f"folder{suffix}/": ""}, {f"link{suffix}": f"../secret{suffix}", "up": ".."})
    assert excerpts(DiskTree(), target, [(path.format(outside=outside) + suffix, 1)]) == {}
