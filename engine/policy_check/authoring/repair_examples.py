"""Running a rule's repair on an example that the rule flags."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from typing import Any

from policy_check.authoring.examples import Example, content_bytes
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.job import Job
from policy_check.policy.model import Rule
from policy_check.repair.differences import kind_at
from policy_check.repair.loop import rounds_of
from policy_check.repair.mender import Mender
from policy_check.repair.units import TARGET
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import Tree


def repair_problems(job: Job, rule: Rule, example: Example) -> Iterator[str]:
    """The rule's repairs run alone, safe or not, and whatever `repairing` says of units."""
    draft = Overlay(example.tree())
    mender = Mender(job, draft, [TARGET], [rule], list(job.policy.repairs))
    mender.mend(rounds_of(Evaluation(job, draft).root))
    yield from (f"{attempt.action} failed: {attempt.error}" for attempt in mender.attempts[TARGET] if attempt.error)
    sight = mender.sights()[TARGET]
    yield from (f"not evaluated after the repair: {failure.message}" for failure in sight.failures)
    for match in mender.unsettled(sight):
        yield f"the repair does not settle: `{match.finding.subject}` is still found: {match.finding.message}"
    for path, expected in example.place.get("repaired", {}).items():
        if problem := _mismatch(draft, example.path(path), path, expected):
            yield f"after the repair, {path} {problem}"


def _mismatch(tree: Tree, path: str, written: str, expected: Any) -> str | None:
    file_or_nothing = None if expected is None else "file"
    wanted = "folder" if written.endswith("/") else file_or_nothing
    found = kind_at(tree, path)
    if found != wanted:
        return f"is {f'a {found}' if found else 'missing'}, and should be {f'a {wanted}' if wanted else 'gone'}"
    if wanted != "file":
        return None
    got, want = tree.read(path), content_bytes(written, expected)
    if got == want:
        return None
    if written.endswith(".zstd"):
        got, want = _decompressed(got), _decompressed(want)
    elif isinstance(expected, dict | list) and ".jsonl" not in written and "base64" not in expected:
        got, want = _as_json(got), _as_json(want)
    return None if got == want else _first_difference(got, want)


def _decompressed(content: bytes) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(io.BytesIO(content), read_across_frames=True).read()
    except zstandard.ZstdError as error:
        return f"(not zstd: {error})".encode()


def _as_json(content: bytes) -> bytes:
    """In one layout and key order, so that only a different value differs."""
    try:
        return json.dumps(json.loads(content), indent=1, sort_keys=True).encode()
    except ValueError as error:
        return f"(not JSON: {error})".encode()


def _first_difference(got: bytes, want: bytes) -> str:
    lines = [[*content.decode(errors="backslashreplace").splitlines(keepends=True), ""] for content in (got, want)]
    pairs = enumerate(zip(*lines, strict=False), 1)
    number, line, wanted = next((number, line, wanted) for number, (line, wanted) in pairs if line != wanted)
    return f"has {line!r} where {wanted!r} is expected (line {number})"
