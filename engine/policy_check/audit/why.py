"""When a finding first appeared, under which policy, and whether the policy or the project had changed."""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from policy_check.audit.cause import Side, cause_of
from policy_check.audit.chain import Run
from policy_check.audit.contents import DamageError
from policy_check.audit.history import NEWEST_FIRST, OLDEST_FIRST, RunFilter, mentions, real_target, summaries
from policy_check.audit.index import term
from policy_check.audit.ledger import Ledger, path_bytes, reading
from policy_check.audit.replay import job_using
from policy_check.audit.reports import report_of
from policy_check.audit.restoring import restored_job
from policy_check.audit.setups import StoredJob, stored_policy
from policy_check.base.errors import UsageError
from policy_check.report.model import Finding
from policy_check.tree import paths

FINGERPRINT = re.compile(r"[0-9a-f]{6,16}")

_VERIFY = "run `policy-check audit verify`"
_RAISING = f"WHERE target = ? AND {mentions('report')}"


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


def explain(word: str, target: str | None = None) -> dict[str, Any]:
    """`word` is a rule's code or name, or a fingerprint or its start.

    Without a target it is the current project, if that ever had the finding; else the one that had it last.
    """
    with reading() as ledger:
        for sought in _readings_of(word.lower()):
            if targets := _targets_with(ledger, sought, target):
                return _FindingHistory(ledger, sought, targets[0]).explanation() | {"other_targets": targets[1:]}
    where = f" of {real_target(target)}" if target else ""
    raise UsageError(
        f"no recorded run{where} raised `{word}`", "give a rule's code or name, or a finding's fingerprint"
    )


def _readings_of(word: str) -> list[_Sought]:
    """Tries the word as a rule first, since a code such as `ABC123` also looks like a fingerprint."""
    as_rule = _Sought(word, is_fingerprint=False)
    return [as_rule, _Sought(word, is_fingerprint=True)] if FINGERPRINT.fullmatch(word) else [as_rule]


def _targets_with(ledger: Ledger, sought: _Sought, target: str | None) -> list[str]:
    condition, arguments = RunFilter(target).condition()
    # Every run has to be looked at, and then one pass over the terms is quicker than a look-up for each.
    raising = "report IN (SELECT content FROM terms WHERE instr(terms, ?))"
    clauses = f"NOT INDEXED WHERE {raising} AND {condition} GROUP BY target ORDER BY max(time) DESC"
    targets = [run.target for run in ledger.runs(clauses, [sought.term, *arguments])]
    here = real_target(os.curdir)
    return sorted(targets, key=lambda folder: -len(folder) if paths.contains(folder, here) else 0)


class _FindingHistory:
    """The history of one finding, or of one rule's findings, in one target."""

    def __init__(self, ledger: Ledger, sought: _Sought, target: str) -> None:
        self._ledger = ledger
        self._sought = sought
        self._target = target
        self._raising_arguments = path_bytes(target), sought.term

    def explanation(self) -> dict[str, Any]:
        first, last = self._raising(OLDEST_FIRST), self._raising(NEWEST_FIRST)
        # If a run between those two did not raise it, it went away and came back.
        not_raising = f"AND NOT {mentions('report')} AND time > ?"
        gone = self._comparable_before(last, not_raising, self._sought.term, first.time)
        returned = gone and self._raising(f"AND time >= ? {OLDEST_FIRST}", gone[0].time)
        return {
            "target": self._target,
            **self._appearance(first),
            "runs": self._ledger.value(f"SELECT count(*) FROM runs {_RAISING}", *self._raising_arguments),
            "last_run": self._summary(last),
            "returned": returned and self._appearance(returned),
        }

    def _raising(self, clauses: str, *arguments: Any) -> Run:
        for run in self._ledger.runs(f"{_RAISING} {clauses} LIMIT 1", [*self._raising_arguments, *arguments]):
            return run
        raise DamageError("the ledger's index contradicts its runs", _VERIFY)

    def _appearance(self, run: Run) -> dict[str, Any]:
        findings, job = self._findings(run)
        earlier = self._comparable_before(run)
        now = Side(run, restored_job(self._ledger.fetch, job))
        before = earlier and Side(earlier[0], restored_job(self._ledger.fetch, earlier[1]))
        return {
            "run": self._summary(run),
            "previous_run": before and self._summary(before.run),
            "findings": [finding.to_json() for finding in findings],
            **cause_of(self._ledger.fetch, findings, before, now),
        }

    def _findings(self, run: Run) -> tuple[list[Finding], StoredJob]:
        """The findings of the first rule that matches, and the job that raised them."""
        matching = list(filter(self._sought.matches, report_of(self._ledger.fetch, run).findings))
        if self._sought.is_fingerprint and len(matching) > 1:
            fingerprints = ", ".join(finding.fingerprint for finding in matching)
            raise UsageError(f"several fingerprints start with `{self._sought.word}`", f"choose from {fingerprints}")
        job = job_using(self._ledger, run.setup, [matching[0].policy]) if matching else None
        if job is None:
            raise DamageError(f"the record of run {run.id} contradicts itself", _VERIFY)
        return [finding for finding in matching if finding.policy == matching[0].policy], job

    def _comparable_before(self, run: Run, condition: str = "", *arguments: Any) -> tuple[Run, StoredJob] | None:
        """The latest run before this one that was of its kind: a policy of the same family, and the same flags."""
        _, job = self._findings(run)
        layers = stored_policy(self._ledger.fetch, job["policy"])["layers"]
        names = [layer["name"] for layer in layers if layer["version"]]
        clauses = f"WHERE target = ? AND time < ? {condition} {NEWEST_FIRST}"
        unlike = set()
        for earlier in self._ledger.runs(clauses, [path_bytes(self._target), run.time, *arguments]):
            if earlier.setup not in unlike:
                other = job_using(self._ledger, earlier.setup, names)
                if other and (other["file"], other["options"].keys()) == (job["file"], job["options"].keys()):
                    return earlier, other
                unlike.add(earlier.setup)
        return None

    def _summary(self, run: Run) -> dict[str, Any]:
        return summaries(self._ledger, [run])[0]
