import errno
import os
import pickle
import subprocess

import pytest

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.tree.disk import DiskTree
from policy_check.tree.git import GitError
from policy_check.tree.paths import from_native
from policy_check.tree.revision import RevisionTree
from support.disks import fill, posix_only
from support.repositories import commit_files, git, needs_git

pytestmark = needs_git


@pytest.fixture
def folder(tmp_path):
    return tmp_path.resolve() / "repository"


def tree_at(folder, commit):
    return RevisionTree(from_native(folder), commit, DiskTree())


def error_of(call, path):
    with pytest.raises(OSError) as caught:  # noqa: PT011
        call(path)
    return caught.value.errno


def test_files_and_folders_come_from_the_commit_and_the_rest_from_below(folder):
    first = commit_files(folder, {"a/é b.md": "old\n", "a/deep/empty": "", "gone.txt": "here"})
    (folder / "gone.txt").unlink()
    commit_files(folder, {"a/é b.md": "newer\n", "added.txt": "", "../outside.txt": "out"})
    tree = tree_at(folder, first)
    root = tree.root
    assert tree.listing(root) == {".git": "folder", "a": "folder", "gone.txt": "file"}
    assert tree.listing(f"{root}/a") == {"deep": "folder", "é b.md": "file"}
    assert [tree.read(f"{root}/{name}") for name in ("a/é b.md", "a/deep/empty")] == [b"old\n", b""]
    with tree.open(f"{root}/gone.txt") as file:
        assert file.read() == b"here"
    assert tree.facts(f"{root}/a/é b.md")[:3] == ("file", 4, (folder / "a/é b.md").stat().st_mtime)
    assert tree.read(from_native(folder.parent / "outside.txt")) == b"out"
    assert error_of(tree.read, f"{root}/added.txt") == errno.ENOENT
    assert error_of(tree.read, f"{root}/a") == errno.EISDIR
    assert error_of(tree.facts, f"{root}/gone.txt/x") == error_of(tree.listing, f"{root}/gone.txt") == errno.ENOTDIR


@posix_only
def test_links_are_followed_as_they_were_committed(folder):
    links = {"short": "a", "out": "../outside.txt", "loop": "loop", "dangling": "nowhere"}
    first = commit_files(folder, {"a/file": "old", "b/file": "", "../outside.txt": "out"}, links)
    (folder / "short").unlink()
    fill(folder, {"a/file": "new"}, {"short": "b", "../into": "repository/a"})
    tree = tree_at(folder, first)
    assert tree.facts(f"{folder}/short").kind == "link"
    assert tree.real_path(f"{folder}/short/file") == f"{folder}/a/file"
    assert tree.read(f"{folder}/short/file") == tree.read(f"{folder.parent}/into/file") == b"old"
    assert tree.read(f"{folder}/out") == b"out"
    assert [error_of(tree.read, f"{folder}/{name}") for name in ("loop", "dangling")] == [errno.ELOOP, errno.ENOENT]


def test_a_submodule_is_read_at_its_recorded_commit_and_is_empty_if_not_checked_out(folder):
    commit_files(folder.with_name("library"), {"file": "old"})
    commit_files(folder)
    git(folder, "submodule", "add", "../library", "part")
    first = commit_files(folder)
    commit_files(folder / "part", {"file": "new"})
    assert tree_at(folder, first).read(from_native(folder / "part/file")) == b"old"
    git(folder, "submodule", "deinit", "--force", "part")
    assert tree_at(folder, first).listing(from_native(folder / "part")) == {}


def test_a_stamp_changes_only_with_the_content(folder):
    commits = [commit_files(folder, files) for files in ({"a": "1"}, {"b": ""}, {"a": "2"})]
    first, second, third = (tree_at(folder, commit).stamp(from_native(folder / "a")) for commit in commits)
    assert first == second != third


def test_git_answers_as_if_the_commit_were_checked_out(folder):
    start = commit_files(folder, {"notes/a.md": "", "notes/.gitignore": "*.tmp\n"})
    base = commit_files(folder)
    commit_files(folder, {"notes/b.md": "", ".gitignore": "notes/\n"})
    tree = tree_at(folder, base)
    questions = [("head", None), ("commits_since", start), ("tracked", "notes")]
    questions += [("ignored", "notes"), ("ignored", "notes/x.tmp")]
    answers = [tree.git(tree.root, *question).value for question in questions]
    assert answers == [base, 1, ["notes/.gitignore", "notes/a.md"], False, True]


def test_many_files_take_two_processes(folder, monkeypatch):
    tree = tree_at(folder, commit_files(folder, {f"{number}/file": str(number) for number in range(30)}))
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *words, **more: started.append(words) or start(*words, **more))
    assert [int(tree.read(f"{tree.root}/{number}/file")) for number in range(30)] == list(range(30))
    assert len(started) == 2


def test_a_copy_for_a_worker_reads_on_its_own(folder):
    tree = tree_at(folder, commit_files(folder, {"a": "1", "b": "2"}))
    assert tree.read(f"{tree.root}/a") == b"1"
    assert pickle.loads(pickle.dumps(tree)).read(f"{tree.root}/b") == b"2"


def test_a_file_over_the_limit_is_refused(folder, monkeypatch):
    tree = tree_at(folder, commit_files(folder, {"a": "12345"}))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 4)
    with pytest.raises(LimitError):
        tree.read(f"{tree.root}/a")


def test_a_missing_object_is_an_error_and_not_a_missing_file(folder):
    tree = tree_at(folder, commit_files(folder, {"a": "1", "b": "2"}))
    blob = git(folder, "rev-parse", "HEAD:a")
    os.chmod(folder / ".git/objects" / blob[:2] / blob[2:], 0o600)
    (folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(GitError, match="fetch the rest"):
        tree.read(f"{tree.root}/a")
    assert tree.read(f"{tree.root}/b") == b"2"
