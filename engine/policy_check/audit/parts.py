"""Which contents name which. Following a name also checks the content's digest and its shape."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from policy_check.audit.chain import Run
from policy_check.audit.contents import DamageError, Fetch, kind_of
from policy_check.audit.inputs import answers_in, stored_inputs
from policy_check.audit.reports import stored_report
from policy_check.audit.setups import stored_jobs, stored_policy

_KEY = re.compile(r"[a-z]+/[0-9a-f]{64}")


def roots_of(run: Run) -> list[str]:
    return [*_keys("setup", [run.setup]), *_keys("inputs", [run.inputs]), *_keys("report", [run.report])]


def parts_of(fetch: Fetch, key: str) -> list[str]:
    match kind_of(key):
        case "setup":
            return _keys("policy", [job["policy"] for job in stored_jobs(fetch, key)])
        case "policy":
            return _keys("file", [text["content"] for text in stored_policy(fetch, key)["texts"]])
        case "inputs":
            return _keys("folder", stored_inputs(fetch, key)["folders"])
        case "folder":
            read = [answer for question, answer in answers_in(fetch, key).items() if question[0] == "read"]
            return _keys("file", [answer for answer in read if isinstance(answer, str)])
        case "report":
            stored_report(fetch, key)  # It names nothing, but must be sound.
    return []


def reached(fetch: Fetch, keys: Iterable[str], seen: set[str]) -> Iterator[str]:
    """Yields these keys and all their parts, except those in `seen`, which it updates. It fetches no file."""
    for key in keys:
        if key not in seen:
            yield from reached(fetch, parts_of(fetch, key), seen)
            seen.add(key)
            yield key


def _keys(kind: str, keys: list[str]) -> list[str]:
    for key in keys:
        if not (isinstance(key, str) and _KEY.fullmatch(key) and kind_of(key) == kind):
            raise DamageError(f"{key!r} is not the key of a stored {kind}")
    return keys
