"""Loading a policy, from the cache when none of its files has changed."""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path

from policy_check.engine.errors import PolicyCheckError
from policy_check.engine.expr import regexes
from policy_check.engine.folders import cache_folder, make_private
from policy_check.engine.policy.model import Policy
from policy_check.engine.policy.patterns import expand, written_patterns
from policy_check.engine.policy.texts import Read
from policy_check.engine.version import VERSION

DIGEST_SIZE = hashlib.sha256().digest_size
MAX_CACHED_POLICIES = 200


def load_policy(path: str, override_file: str | None, read: Read, referrer: str | None = None) -> Policy:
    contents = [read(path, referrer), read(override_file, override_file) if override_file else b""]
    key = hashlib.sha256(repr((_engine_stamp(), path, override_file, referrer, contents)).encode()).hexdigest()
    entry = cache_folder() / "policies" / key
    policy = _cached(entry)
    if policy is None or not _is_current(policy, read):
        from policy_check.engine.policy.compiler import compile_policy

        policy = compile_policy(path, override_file, read, referrer)
        with suppress(OSError):
            _store(entry, policy)
    return policy


def _engine_stamp() -> object:
    """Changes with the code that compiles and runs policies, even between two builds of one version."""
    engine = Path(__file__).parent.parent
    files = (entry for package in ("expr", "policy") for entry in os.scandir(engine / package) if entry.is_file())
    return VERSION, sys.version, sorted((entry.name, entry.stat().st_mtime_ns) for entry in files)


def _cached(entry: Path) -> Policy | None:
    try:
        stored = entry.read_bytes()
    except OSError:
        return None
    digest, payload = stored[:DIGEST_SIZE], stored[DIGEST_SIZE:]
    # Damaged code could crash the interpreter, or quietly give another result.
    if hashlib.sha256(payload).digest() != digest:
        return None
    contents: tuple[Policy, regexes.Precompiled] = pickle.loads(payload)
    policy, precompiled = contents
    regexes.adopt(precompiled)
    return policy


def _is_current(policy: Policy, read: Read) -> bool:
    try:
        return all(read(text.path, text.referrer) == text.content for text in policy.texts)
    except PolicyCheckError:
        return False


def _store(entry: Path, policy: Policy) -> None:
    patterns = written_patterns(policy.params)
    payload = pickle.dumps((policy, regexes.precompile(expand(name, patterns) for name in patterns)))
    unfinished = make_private(entry.parent) / f"{entry.name}.{os.getpid()}"
    unfinished.write_bytes(hashlib.sha256(payload).digest() + payload)
    unfinished.replace(entry)
    for stale in sorted(entry.parent.iterdir(), key=os.path.getmtime)[:-MAX_CACHED_POLICIES]:
        stale.unlink()
