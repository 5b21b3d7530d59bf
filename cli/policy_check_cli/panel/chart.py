"""The history of runs as stacked bars. Lengths are in per cent, so the chart fits any width without scaling text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

TONES = {"errors": "error", "warnings": "warning", "info": "info"}
# With few runs, bars keep a sensible width.
MIN_SLOTS = 16
BAR_SHARE = 0.7

Run = Mapping[str, Any]


class Segment(NamedTuple):
    tone: str
    top: float
    height: float


class Bar(NamedTuple):
    run: Run
    slot: float
    """Where its share of the width starts."""
    segments: list[Segment]
    policy_changes: list[str]


class Chart:
    """`runs` are oldest first."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.slot_width = 100 / max(len(runs), MIN_SLOTS)
        self.bar_width = self.slot_width * BAR_SHARE
        self.scale = _round_up(max((sum(run["counts"].values()) for run in runs), default=0))
        self.bars = [
            Bar(run, index * self.slot_width, list(self._segments(run)), changes)
            for index, (run, changes) in enumerate(zip(runs, _policy_changes(runs), strict=True))
        ]

    def _segments(self, run: Run) -> Iterator[Segment]:
        top = 100.0
        for key, tone in TONES.items():
            if height := 100 * run["counts"][key] / self.scale:
                top -= height
                yield Segment(tone, top, height)


def _round_up(count: int) -> int:
    """To a round number whose half is a whole one."""
    step: int = 10 ** (len(str(count)) - 1)
    return next(step * factor for factor in (1, 2, 4, 6, 8, 10) if step * factor >= max(count, 2))


def _policy_changes(runs: Sequence[Run]) -> Iterator[list[str]]:
    """For each run, how its policies differ from when they last ran."""
    last: dict[str, Run] = {}
    for run in runs:
        changes = (_change(last.get(policy["name"]), policy) for policy in run["policies"] if last)
        yield list(filter(None, changes))
        last |= {policy["name"]: policy for policy in run["policies"]}


def _change(old: Run | None, new: Run) -> str | None:
    if old is None:
        return f"{new['name']} {new['version']} added"
    if old["version"] != new["version"]:
        return f"{new['name']} {old['version']} → {new['version']}"
    return f"{new['name']} rules or settings changed" if old["digest"] != new["digest"] else None
