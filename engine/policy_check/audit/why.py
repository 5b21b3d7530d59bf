"""When a finding first appeared, under which policy, and whether the policy or the project had changed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from policy_check.audit.cause import FindingChange, Side, explain_rule
from policy_check.audit.chain import Run
from policy_check.audit.contents import DamageError
from policy_check.audit.history import LATEST, NEWEST_FIRST, OLDEST_FIRST, mentions, summaries
from policy_check.audit.index import term
from policy_check.audit.ledger import Ledger, reading
from policy_check.audit.projects import PROJECT, ProjectHistory, history_of_run, wanted_history
from policy_check.audit.replay import in_base, job_using
from policy_check.audit.reports import report_of
from policy_check.audit.restoring import restored_job
from policy_check.audit.run_changes import explain_run, runs_like, side_of
from policy_check.audit.setups import StoredJob
from policy_check.base.errors import UsageError
from policy_check.report.comparison import identity
from policy_check.report.model import Finding

FINGERPRINT = re.compile(r"[0-9a-f]{6,16}")

_VERIFY = "run `policy-check audit verify`"
_PROJECTS_SHOWN = 5
_RUN_EXISTS = "SELECT 1 FROM runs WHERE id GLOB ?"


class _Sought(NamedTuple):
    word: str
    is_fingerprint: bool

    @property
    def term(self) -> str:
        """A fingerprint may be cut short, so its term is left open at the end."""
        return term("finding", self.word).removesuffix('"') if self.is_fingerprint else term("rule", self.word)

    def matches(self, finding: Finding) -> bool:
        if self.is_fingerprint:
            return finding.fingerprint.startswith(self.word)
        return self.word in (finding.code.lower(), finding.rule.lower())


def explain(word: str, target: str | None = None, top: str | None = None) -> dict[str, Any]:
    """`word` is a rule's code or name, a fingerprint or its start, or a run, which `explain_run` explains.

    Without a target it is the current project, whose folder is `top`. If several could be meant, none is guessed.
    """
    with reading() as ledger:
        wanted = wanted_history(ledger, target, top)
        others: list[Run] = []
        for sought in _readings_of(word.lower()):
            latest = _latest_of_each_project(ledger, sought)
            own = [run for run in latest if wanted is None or run.project_name in wanted.names]
            if own:
                history = wanted if wanted and wanted.is_one_project else _only_history(ledger, own, word)
                rest = [run.target for run in latest if run.project_name not in history.names and not target]
                return _FindingHistory(ledger, sought, history).explanation() | {"other_targets": rest}
            others += latest
        is_run = word == LATEST or (word.isascii() and word.isalnum() and ledger.value(_RUN_EXISTS, f"{word.lower()}*"))
    if is_run:
        return explain_run(word, target, top)
    problem = f"no recorded run{f' of {target}' if target else ' of this project' if wanted else ''} raised `{word}`"
    if others:
        raise UsageError(problem, f"choose another project with --target: {_names(others)}")
    raise UsageError(problem, "give a rule's code or name, a finding's fingerprint, or a run")


def _only_history(ledger: Ledger, runs: list[Run], word: str) -> ProjectHistory:
    history = history_of_run(ledger, runs[0])
    if any(run.project_name not in history.names for run in runs):
        raise UsageError(f"several projects raised `{word}`", f"choose one with --target: {_names(runs)}")
    return history


def _names(runs: list[Run]) -> str:
    return ", ".join(run.project_name for run in runs[:_PROJECTS_SHOWN])


def _readings_of(word: str) -> list[_Sought]:
    """Tries the word as a rule first, since a code such as `ABC123` also looks like a fingerprint."""
    as_rule = _Sought(word, is_fingerprint=False)
    return [as_rule, _Sought(word, is_fingerprint=True)] if FINGERPRINT.fullmatch(word) else [as_rule]


def _latest_of_each_project(ledger: Ledger, sought: _Sought) -> list[Run]:
    """The last run of each project that raised the finding, newest first."""
    # Every run has to be looked at, and then one pass over the terms is quicker than a look-up for each.
    raising = "report IN (SELECT content FROM terms WHERE instr(terms, ?))"
    return list(ledger.runs(f"NOT INDEXED WHERE {raising} GROUP BY {PROJECT} ORDER BY max(time) DESC", [sought.term]))


class _FindingHistory:
    """The history of one finding, or of one rule's findings, in one project."""

    def __init__(self, ledger: Ledger, sought: _Sought, history: ProjectHistory) -> None:
        self._ledger = ledger
        self._sought = sought
        project, names = history.condition()
        self._where = f"WHERE {project} AND {mentions('report')}"
        self._arguments = *names, sought.term

    def explanation(self) -> dict[str, Any]:
        first, last = self._first(OLDEST_FIRST), self._first(NEWEST_FIRST)
        # If a run between those two did not raise it, it went away and came back.
        gone = self._without_it_before(last, "AND time > ?", first.time)
        returned = gone and self._first(f"AND time >= ? {OLDEST_FIRST}", gone.time)
        return {
            "target": last.target,
            "project": last.project_name,
            **self._appearance(first),
            "runs": self._ledger.value(f"SELECT count(*) FROM runs {self._where}", *self._arguments),
            "last_run": self._summary(last),
            "returned": returned and self._appearance(returned),
            "regraded": self._latest_regrading(),
        }

    def _raising(self, clauses: str, *arguments: Any) -> Iterator[Run]:
        return self._ledger.runs(f"{self._where} {clauses}", [*self._arguments, *arguments])

    def _first(self, clauses: str, *arguments: Any) -> Run:
        for run in self._raising(f"{clauses} LIMIT 1", *arguments):
            return run
        raise DamageError("the ledger's index contradicts its runs", _VERIFY)

    def _appearance(self, run: Run) -> dict[str, Any]:
        differences = [FindingChange(None, finding) for finding in self._matching(run)]
        return self._event(self._without_it_before(run), run, differences)

    def _latest_regrading(self) -> dict[str, Any] | None:
        """The last time that another policy or setting came with another severity for the finding."""
        compared = set()
        for run, previous in pairwise(self._raising(NEWEST_FIRST)):
            if run.setup != previous.setup and (run.setup, previous.setup) not in compared:
                compared.add((run.setup, previous.setup))
                before = {identity(finding): finding for finding in self._matching(previous)}
                pairs = ((before.get(identity(finding)), finding) for finding in self._matching(run))
                if regraded := [FindingChange(was, now) for was, now in pairs if was and was.severity != now.severity]:
                    return self._event(previous, run, regraded)
        return None

    def _event(self, previous: Run | None, run: Run, differences: list[FindingChange]) -> dict[str, Any]:
        now = Side(run, [restored_job(self._ledger.fetch, self._job(run, differences[0].finding))])
        return {
            "run": self._summary(run),
            "previous_run": previous and self._summary(previous),
            "findings": [difference.finding.to_json() for difference in differences],
            **explain_rule(self._ledger.fetch, differences, previous and side_of(self._ledger, previous), now),
        }

    def _matching(self, run: Run) -> list[Finding]:
        """The run's findings of the first policy that has any which are sought."""
        matching = list(filter(self._sought.matches, report_of(self._ledger.fetch, run).findings))
        if not matching:
            raise DamageError(f"the record of run {run.id} contradicts itself", _VERIFY)
        if self._sought.is_fingerprint and len(matching) > 1:
            fingerprints = ", ".join(finding.fingerprint for finding in matching)
            raise UsageError(f"several fingerprints start with `{self._sought.word}`", f"choose from {fingerprints}")
        return [finding for finding in matching if finding.policy == matching[0].policy]

    def _job(self, run: Run, finding: Finding) -> StoredJob:
        if job := job_using(self._ledger, run.setup, [finding.policy]):
            return job
        raise DamageError(f"the record of run {run.id} contradicts itself", _VERIFY)

    def _without_it_before(self, run: Run, condition: str = "", *arguments: Any) -> Run | None:
        """The latest earlier run of the same kind that did not have the finding, even as one that its base had."""
        job = self._job(run, self._matching(run)[0])
        not_raising = f"AND NOT {mentions('report')} {condition}"
        for earlier in runs_like(self._ledger, run, job, not_raising, self._sought.term, *arguments):
            report = report_of(self._ledger.fetch, earlier)
            if in_base(report).isdisjoint(map(identity, filter(self._sought.matches, report.waived))):
                return earlier
        return None

    def _summary(self, run: Run) -> dict[str, Any]:
        return summaries(self._ledger, [run])[0]
