"""Entries in the user's cache folder. A damaged one reads as absent, and a failed write is no error."""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from policy_check.base.folders import PACKAGE_FOLDER, cache_folder, make_private
from policy_check.base.version import VERSION

_CHECKSUM_SIZE = 4
_PIECE_SIZE = 65_536
_MAX_ENTRIES = 200
_EVALUATING_PACKAGES = ("base", "tree", "expr", "snapshot", "report", "policy", "evaluate", "run")


def cache_entry(section: str, key: object) -> str:
    """The path of a key's entry. Keys are compared by `repr`, and each build of the engine has its own entries."""
    return os.path.join(cache_folder(), section, hashlib.sha256(repr((_engine_stamp(), key)).encode()).hexdigest())


def read_entry(entry: str) -> Any:
    try:
        with open(entry, "rb") as file:
            # Damaged code could crash the interpreter, or quietly give another result.
            if file.read(_CHECKSUM_SIZE) != _checksum(iter(partial(file.read, _PIECE_SIZE), b"")):
                return None
            file.seek(_CHECKSUM_SIZE)
            return pickle.load(file)
    except OSError:
        return None


def write_entry(entry: str, value: object) -> None:
    """It does without pathlib, whose import would take longer than asking git for a run's origin."""
    payload, unfinished, folder = pickle.dumps(value), f"{entry}.{os.getpid()}", os.path.dirname(entry)
    with suppress(OSError):
        make_private(folder)
        with open(unfinished, "wb") as file:
            file.write(_checksum([payload]) + payload)
        os.replace(unfinished, entry)
        entries = [os.path.join(folder, name) for name in os.listdir(folder)]
        for stale in sorted(entries, key=os.path.getmtime)[:-_MAX_ENTRIES]:
            os.remove(stale)


def _checksum(pieces: Iterable[bytes]) -> bytes:
    """Not SHA-256, which is a tenth of a check's work on a processor that has no instructions for it."""
    total = 0
    for piece in pieces:
        total = zlib.crc32(piece, total)
    return total.to_bytes(_CHECKSUM_SIZE)


@cache
def _engine_stamp() -> object:
    """Changes with the code that compiles and runs policies, even between two builds of one version."""
    folders = [os.path.join(PACKAGE_FOLDER, name) for name in _EVALUATING_PACKAGES]
    stamps = []
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.name.endswith((".py", ".lark")):
                stamps.append((entry.name, entry.stat().st_mtime_ns))
            elif entry.is_dir() and entry.name != "__pycache__":
                folders.append(entry.path)
    return VERSION, sys.version, sorted(stamps)
