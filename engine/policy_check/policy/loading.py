"""Loading a policy, from the cache when none of its files has changed."""

from __future__ import annotations

from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.base.errors import PolicyCheckError
from policy_check.expr import regexes
from policy_check.policy.model import Policy
from policy_check.policy.patterns import expand, written_patterns
from policy_check.policy.texts import Read


def load_policy(path: str, override_file: str | None, read: Read, referrer: str | None = None) -> Policy:
    contents = [read(path, referrer), read(override_file, override_file) if override_file else b""]
    entry = cache_entry("policies", (path, override_file, referrer, contents))
    cached: tuple[Policy, regexes.Precompiled] | None = read_entry(entry)
    if cached and _is_current(cached[0], read):
        regexes.adopt(cached[1])
        return cached[0]
    from policy_check.policy.compiler import compile_policy

    policy = compile_policy(path, override_file, read, referrer)
    patterns = written_patterns(policy.params)
    write_entry(entry, (policy, regexes.precompile(expand(name, patterns) for name in patterns)))
    return policy


def _is_current(policy: Policy, read: Read) -> bool:
    try:
        return all(read(text.path, text.referrer) == text.content for text in policy.texts)
    except PolicyCheckError:
        return False
