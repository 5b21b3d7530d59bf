"""Finding what was altered in a ledger, or removed from it."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from policy_check.audit.chain import START, Link, Run
from policy_check.audit.contents import DamageError, kind_of
from policy_check.audit.index import terms_of, versions_in
from policy_check.audit.ledger import RUN_COLUMNS, Ledger, is_emptied, ledger_file, reading, run_of
from policy_check.audit.parts import parts_of, roots_of


class Verdict(NamedTuple):
    runs: int
    pruned: int
    head: str
    """The last link. A copy kept elsewhere proves later that the runs up to now are unchanged."""
    problems: list[str]


class _ChainPiece(NamedTuple):
    """A run, or the gap where some were pruned."""

    first: int
    end: Link
    run: Run | None


def verify(earlier_head: str | None = None) -> Verdict:
    with reading() as ledger:
        problems = [
            f"the file is damaged: {row[0]}" for row in ledger.execute("PRAGMA integrity_check") if row[0] != "ok"
        ]
        if is_emptied():
            problems.append(f"the file {ledger_file()} is empty: whatever it recorded is lost")
        problems += chain_problems(ledger)
        problems += _content_problems(ledger)
        if earlier_head is not None and not _has_link(ledger, earlier_head):
            problems.append(f"no run has the link {earlier_head}: the chain was rewritten, or that run was pruned")
        return Verdict(
            runs=ledger.value("SELECT count(*) FROM runs"),
            pruned=ledger.value("SELECT coalesce(sum(last - first + 1), 0) FROM gaps"),
            head=ledger.value("SELECT link FROM head"),
            problems=problems,
        )


def chain_problems(ledger: Ledger) -> Iterator[str]:
    previous = START
    for first, end, run in _stretches(ledger):
        if first != previous.number + 1:
            yield _missing(previous.number + 1, first - 1, f"before run {run.id}" if run else "before a pruned one")
        elif run and not _follows(previous, run, end):
            yield f"run {run.id} (number {end.number}) was altered, or the link of the run before it was"
        previous = end
    try:
        head = ledger.head()
    except DamageError as error:
        yield error.message
        return
    if head.number > previous.number:
        yield _missing(previous.number + 1, head.number, "at the end")
    elif head != previous:
        yield "the last run is not the one that ends the chain"


def _stretches(ledger: Ledger) -> Iterator[_ChainPiece]:
    rows = ledger.execute(f"SELECT number, link, {RUN_COLUMNS} FROM runs ORDER BY number")
    runs = (_ChainPiece(number, Link(number, link), run_of(row)) for number, link, *row in rows)
    pruned = ledger.execute("SELECT CAST(first AS INTEGER), last, link FROM gaps ORDER BY last")
    gaps = (_ChainPiece(first, Link(last, link), None) for first, last, link in pruned)
    return heapq.merge(runs, gaps, key=lambda stretch: stretch.first)


def _follows(previous: Link, run: Run, link: Link) -> bool:
    try:
        return previous.followed_by(run) == link
    except TypeError:
        # A column holds bytes, which no record does.
        return False


def _missing(first: int, last: int, where: str) -> str:
    if first > last:
        return f"the chain overlaps itself {where}"
    return (
        f"run number {first} is missing, {where}" if first == last else f"runs {first} to {last} are missing, {where}"
    )


def _content_problems(ledger: Ledger) -> Iterator[str]:
    """Reports each problem once, with the first run that it affects."""

    @cache
    def problems_in(key: str) -> tuple[str, ...]:
        try:
            if kind_of(key) == "file" and not ledger.is_withheld(key):
                ledger.fetch(key)
            problems = [problem for part in parts_of(ledger.fetch, key) for problem in problems_in(part)]
            return tuple(problems or _index_problems(ledger, key))
        except DamageError as error:
            return (error.message,)

    affected: dict[str, str] = {}
    for run in ledger.runs("ORDER BY number"):
        try:
            problems = [problem for key in roots_of(run) for problem in problems_in(key)]
        except DamageError as error:
            problems = [error.message]
        for problem in problems:
            affected.setdefault(problem, f"run {run.id}")
    for name, version, digest, policy in ledger.execute("SELECT name, version, digest, policy FROM versions"):
        problems = list(problems_in(str(policy)))
        if not problems and (
            kind_of(policy) != "policy" or (name, version, digest) not in versions_in(ledger.fetch, policy)
        ):
            problems = ["the digest that was first recorded for it was altered"]
        for problem in problems:
            affected.setdefault(problem, f"{name} {version}")
    return (f"{what}: {problem}" for problem, what in affected.items())


def _index_problems(ledger: Ledger, key: str) -> Iterator[str]:
    """An altered index would hide a run from `list` and `why` as well as an altered record."""
    if kind_of(key) in ("setup", "report"):
        if terms_of(ledger.fetch, key) != ledger.value("SELECT terms FROM terms WHERE content = ?", key):
            yield f"the search terms of its {kind_of(key)} were altered"
    elif kind_of(key) == "policy":
        for name, version, _ in versions_in(ledger.fetch, key):
            if not ledger.value("SELECT 1 FROM versions WHERE name = ? AND version = ?", name, version):
                yield f"the digest that was first recorded for {name} {version} is missing"


def _has_link(ledger: Ledger, link: str) -> bool:
    return bool(ledger.value("SELECT 1 FROM runs WHERE link = ? UNION SELECT 1 FROM gaps WHERE link = ?", link, link))
