"""A repository elsewhere: its address, and fetching one revision of it. Nothing else here uses the network."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from policy_check.base import limits
from policy_check.tree import paths
from policy_check.tree.git import GitError, find_commit, git_command, run_git

# An address may come from a checked repository, so git's transports that run a command are left out.
_PROTOCOLS = "file:git:http:https:ssh"
_OF_A_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_SHORT_COMMIT_ID = r"[0-9a-f]{4,39}"
# A password may hold `/` or `@` unescaped. A colon that only digits follow is a port's.
_USER = r"(?<=://)(?:[^/:@]*:(?!\d+/)[^ ]*|[^/]*)@"
_REMOTE = r"(?!file://)(?:[\w+.-]+://|[^/\\]{2,}:)"


def is_local(url: str) -> bool:
    return not re.match(_REMOTE, url)


def without_credentials(url: str) -> str:
    """Drops the user, the password and the query. An SSH address keeps its user, which git needs and is no secret."""
    if url.startswith("file://") or "://" not in url:
        return url
    is_ssh = "ssh" in url.partition("://")[0]
    bare = re.sub(_USER, lambda user: re.sub(":.*", "@", user[0]) if is_ssh else "", url, count=1)
    return bare.partition("?")[0]


@contextmanager
def fetch_revision(url: str, revision: str) -> Iterator[tuple[str, str]]:
    """Yields the folder of a temporary repository that has the revision, and the id of its commit."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="policy-check-", ignore_cleanup_errors=True) as folder:
        run_git(folder, "init", "--quiet", "--template=")
        complaint = _fetch(folder, url, "--depth=1", f"{revision}:refs/fetched")
        commit = find_commit(folder, "refs/fetched")
        if commit is None and re.fullmatch(_SHORT_COMMIT_ID, revision):
            # A server hands out a commit only by its whole id.
            _fetch(folder, url, "--tags", "refs/heads/*:refs/remotes/source/*")
            commit = find_commit(folder, revision)
        if commit is None:
            raise GitError(f"cannot fetch {revision} from {without_credentials(url)}: {complaint or 'no such commit'}")
        yield paths.real(folder), commit


def _fetch(folder: str, url: str, option: str, refspec: str) -> str:
    """Returns git's complaint, if any. It runs with the user's own settings, which hold their way of signing in."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_REPOSITORY}
    try:
        done = subprocess.run(
            git_command("fetch", "--quiet", "--no-auto-gc", option, "--", url, refspec),
            cwd=folder,
            env=environment | {"GIT_ALLOW_PROTOCOL": _PROTOCOLS},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.FETCH_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"{without_credentials(url)} did not answer within {limits.FETCH_SECONDS} seconds") from None
    complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
    for secret in set(re.findall(r"[^/:@?&=]+", url)) - set(re.findall(r"[^/:@?&=]+", without_credentials(url))):
        complaint = complaint.replace(secret, "***")
    return complaint
