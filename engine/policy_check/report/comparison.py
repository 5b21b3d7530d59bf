"""Comparing the findings of two reports: for a pull request, an agent's turn, two runs or two policies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from policy_check.report.model import SEVERITIES, Finding, Report
from policy_check.tree import paths

Identity = tuple[str, str | None, str | None, str]
Renames = Mapping[str, str]
"""The new path of each file or folder that was renamed, by its old one. Both are spelt as findings spell them."""


class Comparison(NamedTuple):
    gained: list[Finding]
    lost: list[Finding]
    changed: list[tuple[Finding, Finding]]
    """Before and after, of each finding whose severity or items changed."""
    worse: list[Finding]
    """The new report's findings that were gained, became more serious, or list a further item."""

    @property
    def is_empty(self) -> bool:
        return not any(self)


def identity(finding: Finding) -> Identity:
    """A fingerprint without the policy's name, so that it holds in a policy which extends or copies another."""
    return finding.code, finding.scope, finding.path, finding.subject


def compare(old: Report, new: Report, renames: Renames | None = None) -> Comparison:
    """A finding is neither gained nor lost where the other report could not tell."""
    names = {_name(path): _name(renamed) for path, renamed in (renames or {}).items()}
    expected = [_renamed(finding, renames, names) for finding in old.findings] if renames else old.findings
    pairs = dict(_pairs(old.findings, expected, new.findings))
    gained, changed, worse = [], [], []
    for position, finding in enumerate(new.findings):
        if position not in pairs:
            if could_tell(old, finding):
                gained.append(finding)
                worse.append(finding)
            continue
        before = old.findings[pairs[position]]
        # A report from before findings had items cannot tell which are new.
        known = {*before.items, *expected[pairs[position]].items} or set(finding.items)
        has_grown = not known.issuperset(finding.items)
        if has_grown or before.severity != finding.severity or len(finding.items) < len(before.items):
            changed.append((before, finding))
        if has_grown or SEVERITIES.index(finding.severity) < SEVERITIES.index(before.severity):
            worse.append(finding)
    kept = set(pairs.values())
    lost = [each for position, each in enumerate(old.findings) if position not in kept and could_tell(new, each)]
    return Comparison(gained, lost, changed, worse)


def could_tell(report: Report, finding: Finding) -> bool:
    """Whether the finding's rule was evaluated. A failure's code is a phrase when it covers many rules."""
    return not any(
        failure.code
        and (failure.code == finding.code or " " in failure.code)
        and failure.scope in (None, finding.scope)
        for failure in report.failures
    )


def _pairs(old: Sequence[Finding], expected: Sequence[Finding], new: Sequence[Finding]) -> Iterator[tuple[int, int]]:
    """The position of each new finding that has a counterpart, and the position of that among the old ones."""
    moved = [position for position, finding in enumerate(old) if finding.path != expected[position].path]
    attempts = (
        (identity, range(len(old)), old),
        (identity, range(len(old)), expected),
        # A subject may be derived from a name in any way, so at a renamed path the rule and the place suffice.
        (lambda finding: (finding.code, finding.path), moved, expected),
    )
    unpaired, used = dict(enumerate(new)), set[int]()
    for key_of, candidates, findings in attempts:
        waiting: dict[object, list[int]] = defaultdict(list)
        for position in reversed(candidates):
            if position not in used:
                waiting[key_of(findings[position])].append(position)
        for position, finding in list(unpaired.items()):
            if counterparts := waiting.get(key_of(finding)):
                used.add(counterparts[-1])
                del unpaired[position]
                yield position, counterparts.pop()


def _renamed(finding: Finding, renames: Renames, names: Mapping[str, str]) -> Finding:
    """The finding as it would be after the renames, as far as its texts are paths or names."""

    def respelt(text: str) -> str:
        by_name = "/".join(names.get(name, name) for name in text.split("/"))
        return moved if (moved := paths.moved(text, renames)) != text else by_name

    return finding._replace(
        path=finding.path and paths.moved(finding.path, renames),
        scope=finding.scope and respelt(finding.scope),
        subject=respelt(finding.subject),
        items=tuple(map(respelt, finding.items)),
    )


def _name(path: str) -> str:
    return path.rpartition("/")[2]
