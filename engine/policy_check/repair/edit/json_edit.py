"""Edits JSON as text: whatever keeps its value keeps its bytes, and what is new is laid out like its neighbours."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from policy_check.repair.edit.json_layout import JsonNode, Member, Style, margin_at, members, parse, style_of
from policy_check.repair.edit.numbers import with_numbers_of
from policy_check.repair.errors import RepairError

Keys = Sequence[str | int]
ABSENT: Any = object()
INT_BITS = 64


def set_value(text: str, keys: Keys, value: Any, style: Style | None = None) -> str:
    """Objects that are missing on the way are made. A new key goes last."""
    return _edit(text, keys, value, style)


def unset_key(text: str, keys: Keys) -> str:
    """Removes a key or an item of a list, if it is there."""
    if not keys:
        raise RepairError("`keys` is empty, so there is nothing to remove")
    return _edit(text, keys, ABSENT, None)


def _edit(text: str, keys: Keys, value: Any, style: Style | None) -> str:
    root = parse(text)
    splicer = _Splicer(text, style or style_of(text))
    try:
        rewritten = splicer.rewrite(root, _updated(root.value, keys, with_numbers_of(text, value)), may_spread=True)
    except RecursionError:
        raise RepairError("it is nested too deeply to edit") from None
    return text[: root.start] + rewritten + text[root.end :]


def _updated(old: Any, keys: Keys, value: Any, depth: int = 0) -> Any:
    """A copy of `old` with `value` at `keys`."""
    if depth == len(keys):
        return value
    key = keys[depth]
    if isinstance(key, str) and (old is ABSENT or isinstance(old, dict)):
        if old is ABSENT and value is ABSENT:
            return ABSENT
        new = dict({} if old is ABSENT else old)
        new[key] = _updated(new.get(key, ABSENT), keys, value, depth + 1)
        return {name: item for name, item in new.items() if item is not ABSENT}
    if type(key) is int and isinstance(old, list) and 0 <= key <= len(old):
        item = _updated(old[key] if key < len(old) else ABSENT, keys, value, depth + 1)
        return [*old[:key], *([] if item is ABSENT else [item]), *old[key + 1 :]]
    if value is ABSENT:
        return old
    where = json.dumps(list(keys[:depth]), ensure_ascii=False) if depth else "the top"
    wanted = "an object" if isinstance(key, str) else f"a list with room for item {key}"
    raise RepairError(f"the value at {where} is not {wanted}")


class _Piece(NamedTuple):
    """A member of the new container, and the number of the old one whose text it starts from, if any."""

    key: str | None
    value: Any
    source: int | None


class _Splicer:
    def __init__(self, text: str, style: Style) -> None:
        self._text = text
        self._style = style

    def rewrite(self, node: JsonNode, value: Any, *, may_spread: bool) -> str:
        """The text for `value` in the place of `node`. `may_spread` is whether it may take several lines."""
        if _same(node.value, value):
            return self._text[node.start : node.end]
        if value and node.value and type(value) is type(node.value) and isinstance(value, dict | list):
            return self._rewrite_members(node, value)
        return self._style.render(value, margin_at(self._text, node.start) if may_spread else None)

    def _rewrite_members(self, container: JsonNode, value: dict[str, Any] | list[Any]) -> str:
        text, old = self._text, members(self._text, container)
        opening, closing = text[container.start : old[0].start], text[old[-1].node.end : container.end]
        gaps = {number: text[old[number - 1].node.end : old[number].start] for number in range(1, len(old))}
        is_spread = _breaks_line(opening)
        usual_gap = gaps.get(len(old) - 1) or (f",{opening[1:]}" if is_spread else self._style.comma)
        margin = margin_at(text, old[-1].start) if is_spread else None
        parts = []
        for key, item, source in _object_pieces(old, value) if isinstance(value, dict) else _list_pieces(old, value):
            parts.append(gaps.get(source or 0, usual_gap))
            if source is None:
                label = "" if key is None else self._style.render(key, None) + self._style.colon
                parts.append(label + self._style.render(item, margin))
            else:
                _, start, node = old[source]
                parts.append(text[start : node.start] + self.rewrite(node, item, may_spread=is_spread))
        # The first member has no gap before it.
        return opening + "".join(parts[1:]) + closing


def _object_pieces(old: list[Member], new: dict[str, Any]) -> list[_Piece]:
    """The members in the file's order. If a key is repeated, only its last value is edited."""
    last = {member.key: number for number, member in enumerate(old)}
    kept = [
        _Piece(key, new[key] if last[key] == number else node.value, number)
        for number, (key, _, node) in enumerate(old)
        if key is not None and key in new
    ]
    return kept + [_Piece(key, item, None) for key, item in new.items() if key not in last]


def _list_pieces(old: list[Member], new: list[Any]) -> list[_Piece]:
    """An item keeps its text wherever it moves to. A changed one starts from the old item that is most like it."""
    unused: dict[str, list[int]] = {}
    for number in reversed(range(len(old))):
        unused.setdefault(_canonical(old[number].node.value), []).append(number)
    sources = [equals.pop() if (equals := unused.get(_canonical(item))) else None for item in new]
    spare = {number: _traits(old[number].node.value) for numbers in unused.values() for number in numbers}
    changed = [position for position, source in enumerate(sources) if source is None]
    # If as many came as went, they were edited in place.
    in_place = dict(zip(changed, sorted(spare), strict=True)) if len(changed) == len(spare) else None
    for position in changed:
        sources[position] = in_place[position] if in_place else _most_alike(new[position], spare)
    return [_Piece(None, item, source) for item, source in zip(new, sources, strict=True)]


def _most_alike(value: Any, candidates: dict[int, set[str]]) -> int | None:
    traits = _traits(value)
    best = max(sorted(candidates), key=lambda number: len(traits & candidates[number]), default=None)
    return best if best is not None and traits & candidates[best] else None


def _traits(value: Any) -> set[str]:
    if isinstance(value, dict):
        return {*value, *map(_canonical, value.items())}
    return set(map(_canonical, value)) if isinstance(value, list) else set()


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=repr)


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_same(item, new[key]) for key, item in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if new is None and isinstance(old, float):  # 1e999 comes back from an expression as null.
        return math.isinf(old)
    if type(old) is int and old.bit_length() >= INT_BITS and not isinstance(new, int):
        return _same(float(str(old)), new)  # An expression has seen it as a double.
    # In Python, though not in JSON, true equals 1.
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)


def _breaks_line(text: str) -> bool:
    return "\n" in text or "\r" in text
