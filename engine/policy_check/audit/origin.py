"""Where a run was made: its project, its branch, whether its files were committed, and its CI job."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from policy_check.audit.chain import Run
from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.tree import paths
from policy_check.tree.git import GitError, find_branch, find_root
from policy_check.tree.protocol import Tree

# CI services check a commit out without its branch, and name the branch in one of these.
_BRANCH_VARIABLES = (
    *("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME"),
    *("BUILDKITE_BRANCH", "CIRCLE_BRANCH", "BRANCH_NAME"),
)
_JOB_VARIABLES = ("CI_JOB_URL", "BUILDKITE_BUILD_URL", "CIRCLE_BUILD_URL", "BUILD_URL")
_GITHUB_JOB = ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID")
_MOST_PLACES = 100


def with_origin(run: Run, tree: Tree, seen: Iterable[str] | None) -> Run:
    """`seen` are the paths that the run found, or None if they are those of the last run with its setup."""
    run = run._replace(project=None, branch=None, uncommitted=None, job=_job_address(tree))
    root = find_root(run.target)
    if root is None:
        return run
    with suppress(GitError):
        branch = find_branch(root) or _first_set(tree, _BRANCH_VARIABLES)
        run = run._replace(branch=branch and _storable(branch))
        project, uncommitted = _ask_git(run, tree, root, seen)
        run = run._replace(project=None if project == run.target else project, uncommitted=int(uncommitted))
    return run


def project_name(repository: str, root: str, folder: str) -> str:
    """The repository's name, followed by the folder's path in it."""
    return repository if folder == root else paths.join(repository, paths.relative_to(root, folder))


def _ask_git(run: Run, tree: Tree, root: str, seen: Iterable[str] | None) -> tuple[str, bool]:
    """Starts git only if the commit, the inputs or git's settings have changed since the last run."""
    state: tuple[object, ...] = run.git_commit, run.inputs
    with suppress(OSError):
        state += (tree.stamp(paths.join(root, ".git/config")),)
    entry = cache_entry("origins", (run.target, run.setup))
    known_state, places, answer = read_entry(entry) or (None, [run.target], ("", False))
    if state != known_state:
        from policy_check.tree.checkout import Checkout

        checkout = Checkout(root)
        places = places if seen is None else _places(run.target, seen)
        changed = checkout.has_changes([paths.relative_to(root, place) for place in places])
        answer = project_name(checkout.repository(), root, run.target), changed
        write_entry(entry, (state, places, answer))
    return answer


def _places(target: str, seen: Iterable[str]) -> list[str]:
    """The entries of the target that the run looked at, so that git need not search a large repository."""
    inside = (path for path in seen if path != target and paths.contains(target, path))
    names = {paths.relative_to(target, path).partition("/")[0] for path in inside} - {".git"}
    return [paths.join(target, name) for name in sorted(names)] if 0 < len(names) <= _MOST_PLACES else [target]


def _job_address(tree: Tree) -> str | None:
    github = [tree.variable(name) for name in _GITHUB_JOB]
    address = "{}/{}/actions/runs/{}".format(*github) if all(github) else _first_set(tree, _JOB_VARIABLES)
    if address is None:
        return None
    from policy_check.tree.remote import without_credentials

    return _storable(without_credentials(address))


def _first_set(tree: Tree, names: Iterable[str]) -> str | None:
    return next(filter(None, map(tree.variable, names)), None)


def _storable(text: str) -> str:
    """SQLite takes only valid Unicode as text."""
    return text.encode(errors="backslashreplace").decode()
