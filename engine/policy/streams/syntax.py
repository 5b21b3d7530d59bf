"""Keeps the syntax trees that shortcuts are later made from."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Iterable

from policy_check.engine.expr.analysis import walk
from policy_check.engine.expr.nodes import Apply, Slot
from policy_check.engine.policy.definitions import Definitions
from policy_check.engine.policy.streams.model import FIXED, Screen, Syntax, Update

FixedReads = dict[str, dict[int, str]]


def set_aside(
    definitions: Definitions, screens: Iterable[Screen], updates: Iterable[Update]
) -> tuple[Syntax, FixedReads]:
    """Takes the screens out of the definitions, since they run only as parts of shortcuts."""
    tests = [screen.test for screen in screens]
    roots = [*tests, *(update.trigger.body for update in updates)]
    fixed_reads: FixedReads = {}

    def visit(key: str) -> dict[int, str]:
        if key not in fixed_reads:
            found = fixed_reads[key] = {}
            for node in walk(definitions.rewritten[key].body):
                match node:
                    case Slot((first, index), str(filler)) if first == FIXED:
                        visit(filler)
                        found[index] = filler
                    case Slot(_, str(used)) | Apply(used):
                        found |= visit(used)
        return fixed_reads[key]

    of_roots = {key: visit(key) for key in roots}
    used = {key: definitions.rewritten[key] for key in fixed_reads}
    pickled = pickle.dumps({key: (definition.arguments, definition.body) for key, definition in used.items()})
    for key in tests:
        del definitions.rewritten[key]
    return Syntax(pickled, hashlib.sha256(pickled).hexdigest()), of_roots
