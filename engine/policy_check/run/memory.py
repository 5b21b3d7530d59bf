"""Remembers a whole run by all that it read, so that checking an unchanged target evaluates almost nothing.

A file is known by its stamp. Every other question is put to the tree again, and only a digest of its answer is kept.
"""

import hashlib
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from policy_check.audit.reports import report_content
from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.execution import Executor
from policy_check.evaluate.job import Job
from policy_check.policy.model import Rule
from policy_check.policy.texts import current_folder
from policy_check.repair.commit.pending import pending_notice
from policy_check.report.model import Report
from policy_check.tree.protocol import Facts, Stamp, Tree
from policy_check.tree.recording import Answers, Question, RecordingTree


class _WatchedFacts(Facts):
    """Tells its tree when its size or time is used."""

    note_use: Callable[[], None]

    def __getattribute__(self, name: str) -> Any:
        if name in ("size", "modified"):
            self.note_use()
        return super().__getattribute__(name)


class StampingTree(RecordingTree):
    """Also notes each file's stamp just before reading it, unless the file is too young for a stamp to be trusted."""

    def __init__(self, base: Tree) -> None:
        super().__init__(base)
        self.started = time.time_ns()
        self.stamps: dict[str, Stamp] = {}
        self.measured: set[str] = set()
        """The paths whose size or time was used. Others, such as the home folder, may change without effect."""

    def facts(self, path: str) -> Facts:
        facts = _WatchedFacts(*super().facts(path))
        facts.note_use = partial(self.measured.add, path)
        return facts

    def adopt(self, answers: Answers) -> None:
        super().adopt(answers)
        self.measured.update(question[1] for question in answers if question[0] == "facts")

    def read(self, path: str) -> bytes:
        stamp = None if ("read", path) in self.answers else _stamp_of(self.base, path)
        content = super().read(path)
        if stamp and stamp.is_settled(self.started):
            self.stamps[path] = stamp
        return content


class _Remembered(NamedTuple):
    day: tuple[int, ...]
    """Waivers expire by the day, and policies can read it."""
    stamps: dict[str, Stamp]
    measured: set[str]
    digests: dict[Question, bytes]
    report: Report


class RunMemory:
    """The latest run of these jobs. `recall` gives its report only if a new run would give the same."""

    def __init__(self, jobs: Sequence[Job], tree: Tree, executor: Executor) -> None:
        self._jobs, self._tree, self._executor = jobs, tree, executor
        surroundings = (tree.host._replace(now=0), current_folder(), executor.fast_path)
        self._entry = cache_entry("runs", ([_circumstances(job) for job in jobs], surroundings))
        self._day = time.gmtime(tree.host.now)[:3]

    def recall(self) -> Report | None:
        """Returns the report with the id of the run that made it."""
        known: _Remembered | None = read_entry(self._entry)
        if known is None or known.day != self._day:
            return None
        if any(_stamp_of(self._tree, path) != stamp for path, stamp in known.stamps.items()):
            return None
        again = StampingTree(self._tree)
        if any(_answer_digest(again, each, known.measured) != digest for each, digest in known.digests.items()):
            return None
        if again.stamps:
            write_entry(self._entry, _with_stamps(known, again.stamps))
        if not all(self._clock_changes_nothing(job, again, known.report) for job in self._jobs):
            return None
        # A replay can answer only what the remembered run asked.
        asked = (question for question in again.answers if question not in known.digests)
        is_within = all(method == "read" and path in known.stamps for method, path, *_ in asked)
        return known.report if is_within and again.measured <= known.measured else None

    def keep(self, report: Report, tree: StampingTree) -> None:
        """A failure may pass by itself, so a run with one is not kept."""
        opened = [answer for answer in tree.answers.values() if type(answer) is Stamp]
        if report.failures or (opened and _may_quote_private_text(report)):
            return
        if all(stamp.is_settled(tree.started) for stamp in opened):
            unstamped = (each for each in tree.answers if each[0] != "read" or each[1] not in tree.stamps)
            digests = {question: _answer_digest(tree, question, tree.measured) for question in unstamped}
            report = report._replace(seconds_by_rule={})
            write_entry(self._entry, _Remembered(self._day, tree.stamps, tree.measured, digests, report))

    def _clock_changes_nothing(self, job: Job, tree: Tree, report: Report) -> bool:
        """Runs again only the rules that read the time of day, and compares their findings."""
        if not job.policy.clock_readers:
            return True
        evaluation = Evaluation(job, tree, executor=self._executor)
        rules = _timed_rules(evaluation)
        if not rules:
            return rules is not None
        outcome = evaluation.check(rules)
        codes = {(job.policy.name, rule.code) for rule in rules}
        before = [each for each in (*report.findings, *report.waived) if (each.policy, each.code) in codes]
        is_noted = set(outcome.notices) <= set(report.notices)
        return is_noted and not outcome.failures and [*outcome.findings, *outcome.waived] == before


def _timed_rules(evaluation: Evaluation) -> list[Rule] | None:
    """Returns the active rules that depend on the clock, or None if more of the report than their findings does."""
    policy = evaluation.policy
    readers, timed = set(policy.clock_readers), set[str]()
    for rule in policy.rules:
        keys = {f"repair {name} applies" for check in rule.checks for name in check.repairs}
        keys |= {key for check in rule.checks for key in (check.key, check.exemption) if key}
        if keys & policy.clock_readers or timed.intersection(rule.requires):
            timed.add(rule.code)
        readers -= keys
    for mode in policy.modes.values():
        if mode.name not in evaluation.mode_names:
            readers -= set(mode.keys)
    rules = [rule for rule in evaluation.rules if rule.code in timed]
    return None if readers or any(rule.final for rule in rules) else rules


def _circumstances(job: Job) -> object:
    """Everything about a job that decides its result, and is not asked of the tree."""
    policy = job.policy
    texts = [(text.path, _digest(text.content)) for text in policy.texts]
    params = [(name, parameter.value, parameter.set_at is None) for name, parameter in policy.params.items()]
    sources = [*(each.source for each in policy.names.values()), *(each.variable for each in policy.options.values())]
    # A variable that is hidden from the policy gets a notice if it is set.
    variables = [source.argument in os.environ for source in sources if source and source.kind == "env"]
    notices = policy.warnings, pending_notice(job.target)
    return job._replace(policy=None), texts, params, variables, notices  # type: ignore[arg-type]


def _may_quote_private_text(report: Report) -> bool:
    """Whether the report has anything that the ledger would withhold."""
    is_withheld = report_content(report, private=True).key != report_content(report, private=False).key
    return is_withheld or bool(report.outputs or report.texts)


def _with_stamps(known: _Remembered, stamps: dict[str, Stamp]) -> _Remembered:
    """Files that have grown old enough need not be read again."""
    digests = {each: digest for each, digest in known.digests.items() if each[0] != "read" or each[1] not in stamps}
    return known._replace(stamps=known.stamps | stamps, digests=digests)


def _stamp_of(tree: Tree, path: str) -> Stamp | None:
    with suppress(OSError):
        return tree.stamp(path)
    return None


def _answer_digest(tree: RecordingTree, question: Question, measured: set[str]) -> bytes:
    answer = tree.answer(question)
    is_unmeasured = type(answer) is Facts and question[1] not in measured
    return _digest(answer._replace(size=0, modified=0) if is_unmeasured else answer)


def _digest(answer: Any) -> bytes:
    return hashlib.sha256(answer if type(answer) is bytes else ascii(answer).encode()).digest()
