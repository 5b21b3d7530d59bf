"""The fixed questions that a policy can put to git.

A repository may come from a stranger, so every way in which its configuration could run a command is closed.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

from policy_check.base import limits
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


class _NoAnswerError(Exception):
    def __init__(self, cause: str | None) -> None:
        self.cause = cause


def ask(folder: str, question: str, argument: str | None) -> GitAnswer:
    root = _find_root(folder)
    if root is None:
        return GitAnswer()
    try:
        return GitAnswer(QUESTIONS[question](_Repository(root, folder), argument or ""))
    except _NoAnswerError as failure:
        return GitAnswer(error=failure.cause)


class _Repository:
    """Starting git costs as much as a small check, so what is certain from the files is answered from them."""

    def __init__(self, root: str, folder: str) -> None:
        self._root = root
        self._folder = folder

    def head(self, _: str = "") -> str | None:
        head = self._read("HEAD")
        if head.startswith("ref: refs/") and ".." not in head:
            head = self._read(head.removeprefix("ref: "))
        return head if self._is_plain() and _COMMIT_ID.fullmatch(head) else self._commit("HEAD")

    def worktrees(self, _: str) -> list[dict[str, Any]]:
        if self._is_plain() and not os.path.lexists(self._inside("worktrees")):
            return [{"path": self._root, "is_main": True, "is_locked": False}]
        listing = self._run("worktree", "list", "--porcelain") or ""
        found = [block.split("\n") for block in f"\n{listing}".split("\nworktree ")[1:]]
        return [
            {"path": path, "is_main": index == 0, "is_locked": any(note.startswith("locked") for note in notes)}
            for index, (path, *notes) in enumerate(found)
        ]

    def tracked(self, path: str) -> list[str]:
        listing = self._run("--literal-pathspecs", "ls-files", "-z", "--", path or ".") or ""
        # A file with a merge conflict is listed once for each side.
        return list(dict.fromkeys(listing.split("\0")[:-1]))

    def ignored(self, path: str) -> bool:
        # This command has no literal mode, but a path that starts with `./` cannot start with pathspec magic.
        return self._run("check-ignore", "--quiet", "--no-index", "--", os.path.join(".", path)) is not None

    def commits_since(self, revision: str) -> int | None:
        commit = self._commit(revision)
        head = commit and self.head()
        if head is None:
            return None
        counts = self._run("rev-list", "--left-right", "--count", f"{commit}...{head}", "--") or ""
        only_there, only_here = map(int, counts.split())
        return None if only_there else only_here

    def _commit(self, revision: str) -> str | None:
        if not revision or revision.startswith("-"):
            return None
        found = (self._run("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}") or "").strip()
        return found if _COMMIT_ID.fullmatch(found) else None

    def _is_plain(self) -> bool:
        """Not a linked worktree or a submodule, whose data is elsewhere."""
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

    def _run(self, *arguments: str) -> str | None:
        """The output, or None for exit status 1, which is git's "no"."""
        import subprocess

        try:
            done = subprocess.run(
                [_find_program(), *_OPTIONS, *arguments],
                cwd=self._folder,
                env=_environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=limits.GIT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise _NoAnswerError(f"git did not answer within {limits.GIT_SECONDS} seconds") from None
        except OSError as error:
            raise _NoAnswerError(f"git could not be started: {describe(error)}") from None
        except ValueError:
            raise _NoAnswerError("the argument has a character that git cannot be given") from None
        if done.returncode not in (0, 1):
            complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise _NoAnswerError(f"git failed: {complaint or f'exit status {done.returncode}'}")
        return None if done.returncode else done.stdout.decode(errors="surrogateescape")


QUESTIONS: dict[str, Callable[[_Repository, str], Any]] = {
    "head": _Repository.head,
    "worktrees": _Repository.worktrees,
    "tracked": _Repository.tracked,
    "ignored": _Repository.ignored,
    "commits_since": _Repository.commits_since,
}


def _find_root(folder: str) -> str | None:
    folder, name = paths.real(folder), "."
    while name:
        marker = paths.join(folder, ".git")
        if os.path.isfile(marker) or os.path.lexists(paths.join(marker, "HEAD")):
            return folder
        folder, name = paths.split(folder)
    return None


def _find_program() -> str:
    """Never from the current folder, where Windows would look first and a checked tree may have its own `git`."""
    name = "git.exe" if os.name == "nt" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        program = os.path.join(folder, name)
        if os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    raise _NoAnswerError(None)


def _environment() -> dict[str, str]:
    inherited = (name for name in os.environ if not name.startswith("GIT_") or name.startswith(_INHERITED))
    return {name: os.environ[name] for name in inherited} | _ENVIRONMENT
