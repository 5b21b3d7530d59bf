"""The SHA-256 of the private files that a run opened. A file that has not changed is not read for it again."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from policy_check.audit.inputs import FileDigest
from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.base.limits import MEBIBYTE
from policy_check.tree.protocol import Stamp, Tree

SETTLED_NANOSECONDS = 2 * 10**9
"""A file system's clock may tick this slowly, so a younger file can change again and keep its stamp."""

Known = dict[str, tuple[Stamp, str | None]]


def file_digests(tree: Tree, target: str, stamps: Mapping[str, Stamp]) -> dict[str, FileDigest]:
    entry = cache_entry("digests", target)
    known: Known = read_entry(entry) or {}
    if unknown := {path: stamp for path, stamp in stamps.items() if path not in known or known[path][0] != stamp}:
        settled = time.time_ns() - SETTLED_NANOSECONDS
        known |= _computed(tree, unknown)
        write_entry(entry, _lasting(known, settled))
    return {path: FileDigest(stamp.size, known[path][1]) for path, stamp in stamps.items()}


def digest_of(file: BinaryIO, size: int) -> str:
    """Hashes at most `size` bytes, so that it ends even if the file keeps growing."""
    digest = hashlib.sha256()
    while piece := file.read(min(size, MEBIBYTE)):
        digest.update(piece)
        size -= len(piece)
    return digest.hexdigest()


def _computed(tree: Tree, stamps: Mapping[str, Stamp]) -> Known:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return dict(zip(stamps, threads.map(partial(_stamped_digest, tree), stamps, stamps.values()), strict=True))


def _stamped_digest(tree: Tree, path: str, stamp: Stamp) -> tuple[Stamp, str | None]:
    with suppress(OSError), tree.open(path) as file:
        digest = digest_of(file, stamp.size)
        if tree.stamp(path) == stamp:
            return stamp, digest
    return stamp, None


def _lasting(known: Known, settled: int) -> Known:
    return {
        path: (stamp, digest)
        for path, (stamp, digest) in known.items()
        if digest and max(stamp.modified, stamp.changed) < settled and os.path.exists(path)
    }
