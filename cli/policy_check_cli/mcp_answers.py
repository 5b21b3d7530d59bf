"""Cutting a JSON report down to what fits a model's context. Its notices say what was left out, and how to get it."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from typing import Any

LISTS_OF_FINDINGS = ("errors", "warnings", "info", "waived")
DEFAULT_CHARACTERS = 16_000
MIN_CHARACTERS = 4_000
ROOM_FOR_NOTICES = 1_000
# A text is cut to this many characters for each item that a list may keep.
CHARACTERS_PER_ITEM = 200
# An object with no more keys than this is a record, which is of no use without some of them.
MAX_KEYS_OF_RECORD = 30
MAX_CODES_NAMED = 10

Json = dict[str, Any]


def first_findings(report: Json, limit: int) -> Json:
    """Keeps up to `limit` findings of each severity."""
    for key in LISTS_OF_FINDINGS:
        if len(report[key]) > limit:
            report["notices"].append(f"`{key}` lists {limit} of {len(report[key])}; raise max_findings for more")
            del report[key][limit:]
    return report


def fitted(report: Json, characters: int, offset: int, *, can_page: bool) -> Json:
    """Keeps the findings from `offset` on that fit, the most serious first. They get at least half of the room."""
    findings = [(key, finding) for key in LISTS_OF_FINDINGS for finding in report[key]][offset:]
    sizes = [_size(finding) + len(", ") for _, finding in findings]
    if not offset and _size(report) <= characters:
        return report
    room = characters - ROOM_FOR_NOTICES
    rest = _cut_to(report | {key: [] for key in LISTS_OF_FINDINGS}, room - min(sum(sizes), room // 2))
    cut = [key for key in report if key not in LISTS_OF_FINDINGS and rest.get(key) != report[key]]
    room -= _size(rest)
    count = max(1, bisect_right(list(accumulate(sizes)), room))
    for key, finding in findings[:count]:
        rest[key].append(_cut_to(finding, room))
        cut += [key] if rest[key][-1] != finding else []
    notices = [f"these keys are cut short: {', '.join(cut)}; raise max_characters for all of them"] if cut else []
    if left_out := [finding["code"] for _, finding in findings[count:]]:
        lists = (f"`{key}` lists {len(rest[key])} of {len(report[key])}" for key in LISTS_OF_FINDINGS if report[key])
        codes = ", ".join(f"{times} {code}" for code, times in Counter(left_out).most_common(MAX_CODES_NAMED))
        way = (
            f"call again with offset {offset + count}, or choose rules with `only`"
            if can_page
            else "call the check tool"
        )
        notices.append(f"{', '.join(lists)}; {len(left_out)} more were left out to fit ({codes}); for them, {way}")
    return rest | {"notices": [*rest["notices"], *notices]}


def _cut_to(record: Json, characters: int) -> Json:
    """Shortens every list and text in the record to the same length, the longest that fits."""
    if _size(record) <= characters:
        return record
    lengths = range(1, characters + 2)
    fitting = bisect_right(lengths, characters, key=lambda length: _size(_shortened(record, length)))
    return {key: _shortened(value, max(1, fitting)) for key, value in record.items()}


def _shortened(value: Any, length: int) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(value[key], length) for key in list(value)[: max(length, MAX_KEYS_OF_RECORD)]}
    if isinstance(value, list | tuple):
        return type(value)(_shortened(item, length) for item in value[:length])
    is_long = isinstance(value, str) and len(value) > length * CHARACTERS_PER_ITEM
    return f"{value[: length * CHARACTERS_PER_ITEM]}..." if is_long else value


def _size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))
