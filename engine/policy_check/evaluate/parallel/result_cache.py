"""The findings of earlier runs, for the items of a stream's scope whose inputs have not changed."""

from __future__ import annotations

from typing import Any, NamedTuple

from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.outcome import Outcome
from policy_check.evaluate.scope_run import ScopeWork
from policy_check.evaluate.streams.input_digests import InputDigests, are_unchanged, digest_of_key
from policy_check.evaluate.streams.selection import select
from policy_check.evaluate.waivers import Waivers
from policy_check.report.model import Finding
from policy_check.tree.protocol import Stamp


class ItemResult(NamedTuple):
    findings: list[Finding]
    waived: list[Finding]
    logs_read: dict[str, Stamp | None]
    parts_read: dict[tuple[str, bytes | None], bytes | None]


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
        selections = [select(policy, stream, work.reported) for stream in policy.streams_in(environment.scope)]
        inputs = {name for selection in selections for name in selection.inputs}
        shared = {name for name in inputs & policy.names.keys() if policy.names[name].scope is None}
        self.watched = shared.difference(*(selection.pass_inputs for selection in selections))
        """Target-wide inputs that count only as far as they are read. Watching would slow the rules on records."""
        self._inputs = InputDigests(inputs, self.watched)
        self._keys: dict[int, bytes] = {}

    def recall(self, environment: Environment) -> ItemResult | None:
        """Call this before checking the item, so that a change during the check is noticed next time."""
        try:
            key = self._keys[id(environment)] = self._inputs.of(environment)
        except PolicyCheckError:
            return None
        if key in self._earlier and self._still_holds(self._earlier[key], environment):
            self._current[key] = self._earlier[key]
        return self._current.get(key)

    def store(self, environment: Environment, outcome: Outcome) -> None:
        """An outcome with a failure is not stored: it must be tried again, and its message may quote a record."""
        if id(environment) in self._keys and not (outcome.failures or outcome.notices or outcome.is_provisional):
            parts = ((name, None if key is None else digest_of_key(key)) for name, key in outcome.parts_read)
            digests = {part: self._inputs.of_part(environment, *part) for part in parts}
            self._current[self._keys[id(environment)]] = ItemResult(
                outcome.findings, outcome.waived, outcome.logs_read, digests
            )

    def _still_holds(self, result: ItemResult, environment: Environment) -> bool:
        has_same_parts = all(self._inputs.of_part(environment, *part) == old for part, old in result.parts_read.items())
        return has_same_parts and are_unchanged(result.logs_read, environment.context.snapshot.tree)

    def save(self) -> None:
        if self._memory is not None:
            self._memory[self._entry] = self._current
        elif self._current != self._earlier:
            write_entry(self._entry, self._current)
