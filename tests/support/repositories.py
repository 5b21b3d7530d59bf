"""Real git repositories, for the tests that need one."""

import shutil
import subprocess

import pytest

from support.disks import fill

needs_git = pytest.mark.skipif(shutil.which("git") is None, reason="needs git")

SETTINGS = [
    "user.name=Test",
    "user.email=test@example.invalid",
    "init.defaultBranch=main",
    "protocol.file.allow=always",
]


def git(folder, *arguments):
    settings = [word for setting in SETTINGS for word in ("-c", setting)]
    command = ["git", *settings, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, message="step"):
    git(folder, "commit", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def commit_files(folder, files=None, links=None):
    """Writes the files and commits all that has changed, in a repository that is made if need be."""
    fill(folder, files, links)
    if not (folder / ".git").exists():
        git(folder, "init")
    git(folder, "add", "--all")
    return commit(folder)
