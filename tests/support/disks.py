"""Small folders on the real disk, and disks that misbehave."""

import errno
import os
import sys

import pytest

from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree.disk import DiskTree
from policy_check.tree.failures import os_error
from policy_check.tree.paths import from_native

HAS_LINKS = os.name != "nt"
NO_LINKS = "needs symbolic links, which take a privilege on Windows and which Wine cannot make"

needs_links = pytest.mark.skipif(not HAS_LINKS, reason=NO_LINKS)
needs_letter_case = pytest.mark.skipif(sys.platform != "linux", reason="needs names that differ only in case")
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX links, pipes, modes or file names")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")


def fill(folder, files=None, links=None):
    """Writes text or bytes under each name; a name that ends in `/` is a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (folder / name).mkdir(exist_ok=True)
        else:
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    for name, destination in (links or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(destination)
    return from_native(folder.resolve())


def snapshot_of(folder, files=None, links=None, *, tree=None, allowed=()):
    return Snapshot(tree or DiskTree(), fill(folder, files, links), [from_native(path) for path in allowed])


class WatchedDisk:
    """Notes each call, and denies those given as `method="end of path"`: permissions do not stop root."""

    def __init__(self, **denied):
        self.calls = []
        self._denied = denied
        self._disk = DiskTree()
        self.host = self._disk.host

    def __getattr__(self, method):
        def call(path, *arguments):
            self.calls.append((method, path))
            if method in self._denied and path.endswith(self._denied[method]):
                raise os_error(errno.EACCES, path)
            return getattr(self._disk, method)(path, *arguments)

        return call
