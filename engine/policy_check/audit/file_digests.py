"""The SHA-256 of the private files that a run opened. A file that has not changed is not read for it again."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import BinaryIO

from policy_check.audit.inputs import FileDigest
from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.base.limits import MEBIBYTE
from policy_check.tree import paths
from policy_check.tree.protocol import Stamp, Tree

ENDS_ONLY = "ends:"
"""Starts a digest of just the two ends of a file."""

_END_BYTES = 1 << 16
_BYTES_WORTH_THREADS = 8 * MEBIBYTE

Known = dict[str, tuple[Stamp, str | None]]


def file_digests(tree: Tree, target: str, stamps: Mapping[str, Stamp], roots: Collection[str]) -> dict[str, FileDigest]:
    """A file under one of the `roots` is digested by its ends. It may have gigabytes, of which a run read little."""
    entry = cache_entry("digests", (target, sorted(roots)))
    known: Known = read_entry(entry) or {}
    if unknown := {path: stamp for path, stamp in stamps.items() if path not in known or known[path][0] != stamp}:
        started = time.time_ns()
        outside = [tree.real_path(root) for root in roots if not paths.contains(target, root)]
        known |= _compute(tree, unknown, outside)
        write_entry(entry, _lasting(known, started))
    return {path: FileDigest(stamp.size, known[path][1]) for path, stamp in stamps.items()}


def digest_of(file: BinaryIO, size: int) -> str:
    """Hashes at most `size` bytes, so that it ends even if the file keeps growing."""
    digest = hashlib.sha256()
    while piece := file.read(min(size, MEBIBYTE)):
        digest.update(piece)
        size -= len(piece)
    return digest.hexdigest()


def digest_of_ends(file: BinaryIO, size: int) -> str:
    first = file.read(_END_BYTES)
    file.seek(size - _END_BYTES)
    return ENDS_ONLY + hashlib.sha256(first + file.read(_END_BYTES)).hexdigest()


def _compute(tree: Tree, stamps: Mapping[str, Stamp], roots: Collection[str]) -> Known:
    by_ends = {
        path
        for path, stamp in stamps.items()
        if stamp.size > 2 * _END_BYTES and any(paths.contains(root, path) for root in roots)
    }

    def stamped_digest(path: str) -> tuple[Stamp, str | None]:
        with suppress(OSError), tree.open(path) as file:
            digest = (digest_of_ends if path in by_ends else digest_of)(file, stamps[path].size)
            if tree.stamp(path) == stamps[path]:
                return stamps[path], digest
        return stamps[path], None

    if sum(stamps[path].size for path in stamps.keys() - by_ends) < _BYTES_WORTH_THREADS:
        return {path: stamped_digest(path) for path in stamps}
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return dict(zip(stamps, threads.map(stamped_digest, stamps), strict=True))


def _lasting(known: Known, started: int) -> Known:
    return {
        path: (stamp, digest)
        for path, (stamp, digest) in known.items()
        if digest and stamp.is_settled(started) and os.path.exists(path)
    }
