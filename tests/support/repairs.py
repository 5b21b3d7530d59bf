"""Builds folders, repairs them with steps given in Python, and says exactly what is in them."""

import os
import stat
from pathlib import Path

from policy_check.engine.repair.boundary import Boundary
from policy_check.engine.repair.destinations import on_disk
from policy_check.engine.repair.step import Step
from policy_check.engine.repair.steps import apply_steps
from support.disks import fill


def build(folder, files):
    """A name that ends in `/` is a folder, and a Path is where a link points."""
    links = {name: content for name, content in files.items() if isinstance(content, Path)}
    fill(folder, {name: content for name, content in files.items() if name not in links}, links)
    return folder


def contents(folder):
    """Everything below the folder, as `build` takes it."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink():
            found[name] = path.readlink()
        elif path.is_dir():
            found[f"{name}/"] = None
        else:
            found[name] = path.read_bytes()
    return found


def state(folder):
    """The contents, with every mode and every file's time."""
    found = {}
    for name, content in contents(folder).items():
        status = os.lstat(folder / name)
        found[name] = (content, stat.S_IMODE(status.st_mode), None if content is None else status.st_mtime_ns)
    return found


def step(name, path, outside=False, **arguments):
    return Step(name, path, arguments, outside)


def repair(target, *units, run="run1", lock=None, meanwhile=lambda: None, allowed=()):
    """Each unit is a list of steps. `meanwhile` happens after a unit is planned and before it is committed."""
    with on_disk(target.as_posix(), run) as disk:
        for steps in units:
            with disk.drafting(lock) as draft:
                apply_steps(draft, Boundary(draft, target.as_posix(), [str(folder) for folder in allowed]), steps)
                meanwhile()
        return disk.notices
