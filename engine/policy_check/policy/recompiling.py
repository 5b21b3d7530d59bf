"""Compiling a policy again from the texts that it carries, whatever has become of its files."""

from __future__ import annotations

from collections.abc import Iterable

from policy_check.base.errors import PolicyCheckError
from policy_check.policy.compiler import Compilation
from policy_check.policy.model import Policy, PolicyText
from policy_check.policy.outline import Amend
from policy_check.policy.texts import Read, display


def reader_of(texts: Iterable[PolicyText]) -> Read:
    contents = {text.path: text.content for text in texts}

    def read(path: str, _referrer: str | None) -> bytes:
        if path not in contents:
            raise PolicyCheckError(f"{display(path)} is not a part of the policy")
        return contents[path]

    return read


def compilation_of(policy: Policy, amend: Amend | None = None) -> Compilation:
    """For the tools that need a policy's places and syntax trees, which a compiled one leaves out."""
    return Compilation(policy.path, policy.override_file, reader_of(policy.texts), amend=amend)
