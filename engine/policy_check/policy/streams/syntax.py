"""Keeps the syntax trees that shortcuts are later made from."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Iterable

from policy_check.expr.analysis import walk
from policy_check.expr.nodes import Apply, Slot
from policy_check.policy.definitions import Definitions
from policy_check.policy.stream_model import FIXED, Screen, Syntax, Update

FixedReads = dict[str, set[int]]


def set_aside(
    definitions: Definitions, screens: Iterable[Screen], updates: Iterable[Update]
) -> tuple[Syntax, FixedReads]:
    """Takes the screens out of the definitions, since they run only as parts of shortcuts."""
    tests = [screen.test for screen in screens]
    fixed_reads: FixedReads = {}

    def visit(key: str) -> set[int]:
        if key not in fixed_reads:
            found = fixed_reads[key] = set()
            for node in walk(definitions.rewritten[key].body):
                match node:
                    case Slot(indexes, str(filler)):
                        found |= visit(filler) | ({indexes[1]} if indexes[0] == FIXED else set())
                    case Apply(function):
                        found |= visit(function)
        return fixed_reads[key]

    of_roots = {key: visit(key) for key in (*tests, *(update.trigger.body for update in updates))}
    used = {key: definitions.rewritten[key] for key in fixed_reads}
    pickled = pickle.dumps({key: (definition.arguments, definition.body) for key, definition in used.items()})
    for key in tests:
        del definitions.rewritten[key]
    return Syntax(pickled, hashlib.sha256(pickled).hexdigest()), of_roots
