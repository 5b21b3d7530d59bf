"""Loading a policy, from the cache when none of its files has changed."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import Any

from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.base.errors import PolicyCheckError
from policy_check.expr import regexes
from policy_check.policy.model import Policy
from policy_check.policy.texts import Read
from policy_check.tree.protocol import Stamp


def load_policy(path: str, override_file: str | None, read: Read, referrer: str | None = None) -> Policy:
    contents = [read(path, referrer), read(override_file, override_file) if override_file else b""]
    entry = cache_entry("policies", (path, override_file, referrer, contents))
    cached: tuple[Policy, regexes.Precompiled] | None = _read_once(entry, _stamp_of(entry))
    if cached and _is_current(cached[0], read):
        regexes.adopt(cached[1])
        return cached[0]
    from policy_check.policy.compiler import compile_policy

    policy = compile_policy(path, override_file, read, referrer)
    write_entry(entry, (policy, regexes.precompile(policy.patterns.values())))
    return policy


@lru_cache(maxsize=8)
def _read_once(entry: str, stamp: Stamp | None) -> Any:
    """An entry has megabytes, which `watch` would otherwise read for every appended line."""
    return read_entry(entry) if stamp else None


def _stamp_of(entry: str) -> Stamp | None:
    try:
        return Stamp.of(os.stat(entry))
    except OSError:
        return None


def _is_current(policy: Policy, read: Read) -> bool:
    try:
        return all(read(text.path, text.referrer) == text.content for text in policy.texts)
    except PolicyCheckError:
        return False
