"""Runs git, and answers the fixed questions that a policy can put to it.

A repository may come from a stranger, so every way in which its configuration could run a command is closed.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

from policy_check.base import limits
from policy_check.base.errors import PolicyCheckError
from policy_check.tree import paths
from policy_check.tree.failures import describe
from policy_check.tree.protocol import GitAnswer

_OPTIONS = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
# A partial clone fetches a missing object on its own, with whatever command the configuration names for that.
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "LC_ALL": "C"}
# Git's other variables are dropped: inside a hook, they point at the hook's repository.
_INHERITED = ("GIT_CONFIG_", "GIT_EXEC_PATH")
_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_LONGEST_REFERENCE = 4096


class GitError(PolicyCheckError):
    """Git could not be run, or it failed."""


class GitMissingError(GitError):
    """Git is not installed."""


def ask(folder: str, question: str, argument: str | None, commit: str | None = None) -> GitAnswer:
    """Answers about the checkout, or as if `commit` were checked out."""
    root = find_root(folder)
    if root is None:
        return GitAnswer()
    try:
        return GitAnswer(QUESTIONS[question](_Repository(root, folder, commit), argument or ""))
    except GitMissingError:
        return GitAnswer()
    except GitError as error:
        return GitAnswer(error=error.message)


def find_root(folder: str) -> str | None:
    """The top folder of the repository that holds this one."""
    folder, name = paths.real(folder), "."
    while name:
        marker = paths.join(folder, ".git")
        if os.path.isfile(marker) or os.path.lexists(paths.join(marker, "HEAD")):
            return folder
        folder, name = paths.split(folder)
    return None


def find_commit(folder: str, revision: str) -> str | None:
    """The id of the commit that a branch, a tag or another revision names."""
    if not revision or revision.startswith("-"):
        return None
    found = (run_git(folder, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}") or "").strip()
    return found if _COMMIT_ID.fullmatch(found) else None


def find_branch(root: str) -> str | None:
    """The branch that is checked out, or None if HEAD is detached."""
    return _Repository(root, root, None).branch()


def run_git(folder: str, *arguments: str) -> str | None:
    """Returns the output, or None for exit status 1, which is git's "no"."""
    import subprocess

    try:
        done = subprocess.run(
            git_command(*arguments),
            cwd=folder,
            env=git_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.GIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git did not answer within {limits.GIT_SECONDS} seconds") from None
    except OSError as error:
        raise GitError(f"git could not be started: {describe(error)}") from None
    except ValueError:
        raise GitError("the argument has a character that git cannot be given") from None
    if done.returncode not in (0, 1):
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise GitError(f"git failed: {complaint or f'exit status {done.returncode}'}")
    return None if done.returncode else done.stdout.decode(errors="surrogateescape")


def git_command(*arguments: str) -> list[str]:
    """Git is never taken from the current folder, where Windows looks first and a checked tree may have its own."""
    name = "git.exe" if os.name == "nt" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        program = os.path.join(folder, name)
        if os.path.isfile(program) and os.access(program, os.X_OK):
            return [program, *_OPTIONS, *arguments]
    raise GitMissingError("git is not installed, or not on the PATH")


def git_environment() -> dict[str, str]:
    inherited = (name for name in os.environ if not name.startswith("GIT_") or name.startswith(_INHERITED))
    return {name: os.environ[name] for name in inherited} | _ENVIRONMENT


class _Repository:
    """Answers from the files in `.git` where it can, since starting git costs as much as a small check."""

    def __init__(self, root: str, folder: str, commit: str | None) -> None:
        self._root = root
        self._folder = folder
        self._commit = commit

    def head(self, _: str = "") -> str | None:
        if self._commit:
            return self._commit
        head = self._read("HEAD")
        if head.startswith("ref: refs/") and ".." not in head:
            head = self._read(head.removeprefix("ref: "))
        return head if self._is_plain() and _COMMIT_ID.fullmatch(head) else find_commit(self._folder, "HEAD")

    def branch(self) -> str | None:
        head = self._read("HEAD")
        # A repository that keeps its references in a table has this placeholder in the file.
        if not self._is_plain() or head.endswith("/.invalid"):
            head = f"ref: {(run_git(self._root, 'symbolic-ref', '--quiet', 'HEAD') or '').strip()}"
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None

    def worktrees(self, _: str) -> list[dict[str, Any]]:
        if self._is_plain() and not os.path.lexists(self._inside("worktrees")):
            return [{"path": self._root, "is_main": True, "is_locked": False}]
        listing = run_git(self._folder, "worktree", "list", "--porcelain") or ""
        found = [block.split("\n") for block in f"\n{listing}".split("\nworktree ")[1:]]
        return [
            {"path": path, "is_main": index == 0, "is_locked": any(note.startswith("locked") for note in notes)}
            for index, (path, *notes) in enumerate(found)
        ]

    def tracked(self, path: str) -> list[str]:
        command = ("ls-tree", "-r", "--name-only", "-z", self._commit) if self._commit else ("ls-files", "-z")
        listing = run_git(self._folder, "--literal-pathspecs", *command, "--", path or ".") or ""
        # A file with a merge conflict is listed once for each side.
        return list(dict.fromkeys(listing.split("\0")[:-1]))

    def ignored(self, path: str) -> bool:
        # This command has no literal mode, but a path that starts with `./` cannot start with pathspec magic.
        return run_git(self._folder, "check-ignore", "--quiet", "--no-index", "--", os.path.join(".", path)) is not None

    def commits_since(self, revision: str) -> int | None:
        commit = find_commit(self._folder, revision)
        head = commit and self.head()
        if head is None:
            return None
        counts = run_git(self._folder, "rev-list", "--left-right", "--count", f"{commit}...{head}", "--") or ""
        only_there, only_here = map(int, counts.split())
        return None if only_there else only_here

    def _is_plain(self) -> bool:
        """False for a linked worktree or a submodule, whose data is elsewhere."""
        return os.path.isdir(self._inside("objects")) and not os.path.islink(paths.join(self._root, ".git"))

    def _inside(self, name: str) -> str:
        return paths.join(self._root, f".git/{name}")

    def _read(self, name: str) -> str:
        if not os.path.isfile(self._inside(name)):
            return ""
        try:
            with open(self._inside(name), encoding="utf-8", errors="replace") as file:
                return file.read(_LONGEST_REFERENCE).strip()
        except OSError:
            return ""


QUESTIONS: dict[str, Callable[[_Repository, str], Any]] = {
    "head": _Repository.head,
    "worktrees": _Repository.worktrees,
    "tracked": _Repository.tracked,
    "ignored": _Repository.ignored,
    "commits_since": _Repository.commits_since,
}
