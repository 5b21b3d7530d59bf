"""The findings of earlier runs, for the items of a stream's scope whose inputs have not changed."""

from __future__ import annotations

from typing import Any, NamedTuple

from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.outcome import Outcome
from policy_check.evaluate.scope_run import ScopeWork
from policy_check.evaluate.streams.input_digests import InputDigests, are_unchanged
from policy_check.evaluate.streams.selection import select
from policy_check.evaluate.waivers import Waivers
from policy_check.report.model import Finding
from policy_check.tree.protocol import Stamp


class ItemResult(NamedTuple):
    findings: list[Finding]
    waived: list[Finding]
    logs_read: dict[str, Stamp | None]


class ResultCache:
    """One cache entry for each target and way of checking it. It keeps only what the latest run had use for.

    With a `memory`, the entry is kept in that instead of on disk.
    """

    def __init__(
        self, environment: Environment, waivers: Waivers, work: ScopeWork, memory: dict[str, Any] | None
    ) -> None:
        job, policy = environment.context.job, environment.context.policy
        circumstances = (
            (policy.digest, job.budget, environment.context.fast_path),
            (job.target, job.file, job.allowed_paths, job.allowed_variables, environment["options"]),
            (environment["params"], environment["patterns"], waivers.variant),
            ([rule.code for rule in work.rules], sorted(work.reported), sorted(work.fired)),
            (sorted(waivers.baseline), policy.waivers and waivers.today),
        )
        self._entry = cache_entry("results", circumstances)
        self._memory = memory
        self._earlier: dict[bytes, ItemResult] = (
            read_entry(self._entry) if memory is None else memory.get(self._entry)
        ) or {}
        self._current: dict[bytes, ItemResult] = {}
        selections = (select(policy, stream, work.reported) for stream in policy.streams_in(environment.scope))
        self._inputs = InputDigests({name for selection in selections for name in selection.inputs})
        self._keys: dict[int, bytes] = {}

    def recall(self, environment: Environment) -> ItemResult | None:
        """Call this before checking the item, so that a change during the check is noticed next time."""
        try:
            key = self._keys[id(environment)] = self._inputs.of(environment)
        except PolicyCheckError:
            return None
        if key in self._earlier and are_unchanged(self._earlier[key].logs_read, environment.context.snapshot.tree):
            self._current[key] = self._earlier[key]
        return self._current.get(key)

    def store(self, environment: Environment, outcome: Outcome) -> None:
        """An outcome with a failure is not stored: it must be tried again, and its message may quote a record."""
        if id(environment) in self._keys and not (outcome.failures or outcome.notices or outcome.is_provisional):
            self._current[self._keys[id(environment)]] = ItemResult(outcome.findings, outcome.waived, outcome.logs_read)

    def save(self) -> None:
        if self._memory is not None:
            self._memory[self._entry] = self._current
        elif self._current != self._earlier:
            write_entry(self._entry, self._current)
