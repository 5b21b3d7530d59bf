import shutil
import subprocess

import pytest

from policy_check.tree.disk import DiskTree
from policy_check.tree.git import QUESTIONS
from policy_check.tree.paths import from_native
from policy_check.tree.protocol import GitAnswer
from support.disks import fill, posix_only
from support.repositories import commit, git, needs_git

pytestmark = needs_git


def ask(folder, question, argument=None):
    return DiskTree().git(from_native(folder), question, argument)


def forbid_processes(monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("git was started"))


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path.resolve() / "repository"
    fill(folder, {"notes/é.md": "", "-n": "", ".gitignore": "notes/\n"})
    git(folder, "init")
    git(folder, "add", "--force", ".")
    commit(folder)
    return folder


@pytest.mark.parametrize("question", QUESTIONS)
def test_outside_a_repository_there_is_no_answer_and_no_process(tmp_path, monkeypatch, question):
    fill(tmp_path, {".git/": ""})
    forbid_processes(monkeypatch)
    assert ask(tmp_path, question, "a") == GitAnswer(None, None)


def test_without_git_there_is_no_answer_and_no_error(repository, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert ask(repository, "tracked", "notes") == GitAnswer(None, None)


def test_a_plain_repository_gives_its_head_and_worktree_without_a_process(repository, monkeypatch):
    head = git(repository, "rev-parse", "HEAD")
    forbid_processes(monkeypatch)
    assert ask(repository / "notes", "head").value == head
    assert ask(repository / "notes", "worktrees").value == [
        {"path": from_native(repository), "is_main": True, "is_locked": False}
    ]


def test_the_head_is_found_among_packed_references(repository):
    git(repository, "pack-refs", "--all")
    assert ask(repository, "head").value == git(repository, "rev-parse", "HEAD")


def test_a_repository_without_commits_has_no_head(tmp_path):
    git(tmp_path, "init")
    assert ask(tmp_path, "head") == ask(tmp_path, "commits_since", "HEAD") == GitAnswer(None, None)


def test_linked_worktrees_follow_the_main_one_even_when_their_folder_is_gone(repository):
    gone, kept = repository.with_name("gone"), repository.with_name("kept é")
    git(repository, "worktree", "add", "--detach", str(gone))
    git(repository, "worktree", "add", "--detach", "--lock", str(kept))
    shutil.rmtree(gone)
    assert ask(kept, "worktrees").value == [
        {"path": from_native(repository), "is_main": True, "is_locked": False},
        {"path": from_native(gone), "is_main": False, "is_locked": False},
        {"path": from_native(kept), "is_main": False, "is_locked": True},
    ]
    assert commit(kept) == ask(kept, "head").value != ask(repository, "head").value


def test_a_tracked_folder_can_also_be_ignored(repository):
    assert ask(repository, "tracked", "notes").value == ["notes/é.md"]
    assert ask(repository / "notes", "tracked").value == ["é.md"]
    assert ask(repository, "ignored", "notes").value is True
    assert ask(repository, "ignored", ".gitignore").value is False


def test_an_argument_is_never_an_option_or_a_pattern(repository):
    assert ask(repository, "tracked", "-n").value == ["-n"]
    assert ask(repository, "tracked", "*").value == []
    assert ask(repository, "ignored", "--stdin").value is False
    assert ask(repository, "ignored", ":(top)notes").value is False
    for revision in ["--all", "^HEAD", "HEAD..HEAD", ""]:
        assert ask(repository, "commits_since", revision) == GitAnswer(None, None)


def test_commits_are_counted_only_since_an_ancestor(repository):
    first = git(repository, "rev-parse", "HEAD")
    aside = commit(repository, "aside")
    git(repository, "reset", "--hard", first)
    commit(repository)
    last = commit(repository)
    counts = [ask(repository, "commits_since", name) for name in (first[:8], last, aside, "f" * 40)]
    assert counts == [(2, None), (0, None), (None, None), (None, None)]


def test_the_variables_of_a_calling_hook_do_not_redirect_a_question(repository, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(repository / "elsewhere"))
    assert ask(repository, "tracked", "notes").value == ["notes/é.md"]


def test_a_damaged_repository_is_an_error(repository):
    (repository / ".git/index").write_text("not an index")
    answer = ask(repository, "tracked", "notes")
    assert answer.value is None
    assert answer.error.startswith("git failed: ")
    assert "index" in answer.error


def test_a_slow_git_is_an_error(repository, monkeypatch):
    def time_out(command, *, timeout, **_):
        raise subprocess.TimeoutExpired(command, timeout)

    monkeypatch.setattr(subprocess, "run", time_out)
    assert ask(repository, "tracked") == GitAnswer(None, "git did not answer within 10 seconds")


@pytest.fixture
def tripwire(tmp_path):
    """A program that leaves a file named `ran` beside itself."""
    program = tmp_path / "tripwire" / "git"
    fill(program.parent, {"git": f"#!/bin/sh\n: > '{program.parent}/ran'\nexit 1\n"})
    program.chmod(0o755)
    return program


@posix_only
@pytest.mark.parametrize(
    ("settings", "plain_command"),
    [
        ({"core.fsmonitor": "{program}"}, ["ls-files"]),
        (
            {"remote.x.url": ".", "remote.x.promisor": "true", "remote.x.uploadpack": "{program}"},
            ["cat-file", "-e", "f" * 40],
        ),
    ],
)
def test_a_repository_cannot_make_git_run_a_command(repository, tripwire, settings, plain_command):
    for name, value in settings.items():
        git(repository, "config", name, value.format(program=tripwire))
    for question in QUESTIONS:
        ask(repository, question, "f" * 40)
    assert not tripwire.with_name("ran").exists()
    subprocess.run(["git", *plain_command], cwd=repository, capture_output=True)
    assert tripwire.with_name("ran").exists(), "the settings must be ones that git would obey"


@posix_only
def test_git_is_never_taken_from_the_current_folder(repository, tripwire, monkeypatch):
    shutil.copy(tripwire, repository)
    monkeypatch.chdir(repository)
    monkeypatch.setenv("PATH", ".", prepend=":")
    assert ask(repository, "tracked", "notes").value == ["notes/é.md"]
