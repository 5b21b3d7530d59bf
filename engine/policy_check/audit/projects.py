"""Finding the runs of a project, which is known by its repository and subfolder and may have many checkouts."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any, NamedTuple

from policy_check.audit.chain import Run
from policy_check.audit.ledger import Ledger, path_bytes
from policy_check.audit.origin import project_name
from policy_check.tree import paths
from policy_check.tree.checkout import Checkout
from policy_check.tree.git import GitError, find_root

PROJECT = "coalesce(project, target)"
"""In SQL, the name by which a run's project is known."""


class ProjectHistory(NamedTuple):
    """The names under which the ledger has runs of one project. Runs from before it had a remote go by its folder."""

    names: tuple[str, ...]
    is_one_project: bool = True
    """False for all the projects in a folder."""

    def condition(self) -> tuple[str, list[Any]]:
        return f"{PROJECT} IN ({', '.join('?' * len(self.names))})", list(map(path_bytes, self.names))


def history_of_run(ledger: Ledger, run: Run) -> ProjectHistory:
    return _recorded(ledger, run.project_name, run.target)


def history_named(ledger: Ledger, name: str) -> ProjectHistory:
    """Takes a project's name, or the folder of a checkout, which need not exist any more."""
    folder = real_target(name)
    if os.path.isdir(folder) and (root := find_root(folder)):
        return _recorded(ledger, project_name(_repository(root), root, folder), folder)
    for run in ledger.runs("WHERE target = ? ORDER BY time DESC LIMIT 1", [path_bytes(folder)]):
        return history_of_run(ledger, run)
    return _recorded(ledger, name.rstrip("/"), folder)


def wanted_history(ledger: Ledger, target: str | None, top: str | None) -> ProjectHistory | None:
    """That of the named project, or else of the current one."""
    return history_named(ledger, target) if target else _current_history(ledger, top)


def _current_history(ledger: Ledger, top: str | None) -> ProjectHistory | None:
    """The runs of the nearest checked folder from the current one up to `top`; else those of the projects in `top`.

    `top` is the current project's folder. Without it, the repository's takes its place.
    Returns None if there is neither, and no folder above has runs.
    """
    folder = real_target(os.curdir)
    root = find_root(folder)
    repository = _repository(root) if root else ""

    def name_of(folder: str) -> str:
        return project_name(repository, root, folder) if root else folder

    while not (found := _recorded(ledger, name_of(folder), folder)).names:
        if folder in (top, root):
            names = (run.project_name for run in ledger.runs(f"GROUP BY {PROJECT}"))
            tops = name_of(folder), folder
            inside = (name for name in names if any(paths.contains(each, name) for each in tops))
            return ProjectHistory(tuple(inside), is_one_project=False)
        folder, last_name = paths.split(folder)
        if not last_name:
            return None
    return found


def real_target(folder: str) -> str:
    """Resolves a folder. A path of another operating system, from an imported run, is left as it is."""
    is_foreign = not os.path.isabs(folder) and (folder.startswith("/") or folder[1:3] == ":/")
    return folder if is_foreign else paths.from_native(os.path.realpath(os.path.expanduser(folder)))


def _repository(root: str) -> str:
    with suppress(GitError):
        return Checkout(root).repository()
    return root


def _recorded(ledger: Ledger, *names: str) -> ProjectHistory:
    has_runs = f"SELECT 1 FROM runs WHERE {PROJECT} = ?"
    return ProjectHistory(tuple(name for name in dict.fromkeys(names) if ledger.value(has_runs, path_bytes(name))))
