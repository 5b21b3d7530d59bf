"""Keeps a link that came with a checked tree from diverting a file that the user asks for."""

from __future__ import annotations

import os
from pathlib import Path

from policy_check.base.errors import UsageError


def refuse_diversion(destination: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Raises UsageError if the destination passes through a link in the target that leaves it or enters .git."""
    path = Path(destination).absolute()
    for step in (path, *path.parents):
        spelt, real = Path(os.path.normpath(_real(step.parent) / step.name)), _real(step)
        is_link_of_target = spelt != real and spelt.is_relative_to(target)
        if is_link_of_target and (not real.is_relative_to(target) or ".git" in real.relative_to(target).parts):
            problem = f"{os.fspath(destination)} is not written, as {spelt} is a link to {real}"
            raise UsageError(problem, "remove the link, or name that place itself")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
