"""Builds folders, repairs them with steps given in Python, and says exactly what is in them."""

import os
import stat
from pathlib import Path

from policy_check.repair.boundary import Boundary
from policy_check.repair.commit.destinations import on_disk
from policy_check.repair.edit.step import Step
from policy_check.repair.edit.steps import apply_steps
from policy_check.tree.disk import DiskTree
from support.disks import HAS_LINKS, fill


def build(folder, files):
    """A name that ends in `/` is a folder, and a Path is where a link points."""
    links = {name: content for name, content in files.items() if isinstance(content, Path)}
    fill(folder, {name: content for name, content in files.items() if name not in links}, links)
    return folder


def where_possible(files):
    """The files, less the links if this system has none."""
    return {name: content for name, content in files.items() if HAS_LINKS or not isinstance(content, Path)}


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
    locks = [lock] if lock else []
    with on_disk(target.as_posix(), run, DiskTree()) as disk:
        for steps in units:
            with disk.drafting() as draft:
                disk.take(locks)
                apply_steps(draft, Boundary(draft, target.as_posix(), [str(folder) for folder in allowed]), steps)
                meanwhile()
                disk.commit([draft], locks)
        return disk.notices


PACKAGES = """
sources:
  folders: {entry: 'packages/*/'}
  settings: {json: '{package.path}/settings.json'}
  scraps: {entry: 'scraps/*'}
scopes:
  package: {for: folders, id: '{package.name}'}
rules:
  - code: P1
    name: misnamed
    severity: warning
    when: package.name != package.name.lowerAscii()
    at: package
    message: is not in lower case
    repair: rename
  - code: P2
    name: no-settings
    severity: error
    when: '!settings.exists'
    at: settings
    message: is missing
    repair: createSettings
  - code: P3
    name: unreadable-settings
    severity: error
    when: settings.error != null
    at: settings
    message: cannot be read
  - code: P4
    name: no-timeout
    severity: warning
    requires: [P2, P3]
    when: '!has(settings.value.timeout)'
    at: settings
    message: has no timeout
    repair: addTimeout
  - {code: P5, name: scrap, severity: info, for: scraps, message: is left over, repair: dropScrap}
repairs:
  addTimeout:
    description: Add the default timeout.
    safety: safe
    detail: 30 seconds
    steps: [{set: '{settings.path}', keys: "['timeout']", value: 30}]
  createSettings:
    description: Write the default settings.
    safety: safe
    steps: [{create: '{settings.path}', json: {name: package.name}}]
  rename:
    description: Put the folder's name in lower case.
    safety: safe
    steps: [{move: '{package.path}', to: 'packages/{package.name.lowerAscii()}'}]
  dropScrap:
    description: Move a scrap to the backup store.
    safety: unsafe
    steps: [{discard: '{item.path}'}]
modes:
  timeouts: {description: Only add timeouts., rules: also, repairs: [addTimeout, dropScrap]}
"""
"""A policy to which a test adds its own `repairing`."""
