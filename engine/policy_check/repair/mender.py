"""Mends units on an overlay: check, repair, check again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.findings import Match
from policy_check.evaluate.job import Job
from policy_check.evaluate.outcome import located
from policy_check.policy.model import Repair, Rule
from policy_check.repair.boundary import Boundary
from policy_check.repair.claims import Claims
from policy_check.repair.differences import differences, merge
from policy_check.repair.edit.record_steps import RECORD_STEPS
from policy_check.repair.edit.step import Step
from policy_check.repair.edit.steps import apply_steps
from policy_check.repair.edit.text_steps import TEXT_STEPS
from policy_check.repair.errors import RepairError, failing_as
from policy_check.repair.remedies import Remedy, joint_remedies, remedies_of, repairs_of
from policy_check.repair.units import Inspector, Sight, Unit
from policy_check.tree import paths
from policy_check.tree.overlay import Overlay

MAX_DETAILS = 10

Wanted = dict[tuple[Unit, str], Match]
"""Findings by their unit and fingerprint."""


class Attempt(NamedTuple):
    """One use of a repair."""

    action: str
    path: str | None
    scope: str | None
    detail: str | None = None
    error: str | None = None
    blocked: Literal["in_use", "unwritable"] | None = None
    """Why a sound repair did not reach the disk."""

    def to_json(self) -> dict[str, Any]:
        optional = {key: getattr(self, key) for key in ("path", "detail", "error", "blocked", "scope")}
        return {"action": self.action, "success": self.error is None} | {k: v for k, v in optional.items() if v}


class RepairTask(NamedTuple):
    """The steps of one attempt, which are made together or not at all."""

    unit: Unit
    matches: list[Match]
    attempt: Attempt
    steps: list[Step]

    @property
    def keys(self) -> list[tuple[str, str]]:
        """The repair's name with the fingerprint of each finding."""
        return [(self.attempt.action, match.finding.fingerprint) for match in self.matches]


class Mender:
    """Runs repairs on a draft. One that fails leaves no trace, and is not tried on that finding again.

    Checking is what takes time. So an `independent` repair mends all that one check has found, in all the units, and
    leaves to the next check only what would change a file twice. Any other repair takes one finding for each check.
    """

    def __init__(
        self,
        job: Job,
        draft: Overlay,
        units: Sequence[Unit],
        rules: Sequence[Rule],
        repairs: Sequence[str],
        spared: Collection[str] = (),
    ) -> None:
        """`spared` has the fingerprints of findings to leave as they are."""
        self.attempts: dict[Unit, list[Attempt]] = defaultdict(list)
        self.layers: list[tuple[Unit, Overlay]] = []
        """Each change to the draft, in order, with a unit of the group that made it."""
        self.claims = Claims()
        self._job = job
        self._draft = draft
        self._units = list(units)
        self._rules = rules
        self._repairs = repairs
        self._spared = spared
        self._inspector = Inspector(job, draft, units, self.claims.rivals)
        self._sights: dict[Unit, Sight] = {}
        self._stale: set[Unit] = set()
        """Units that were checked before another unit's latest change."""
        self._given_up: set[tuple[str, str]] = set()
        """The keys of the tasks that failed."""
        self._made_jointly: dict[tuple[str, str], tuple[RepairTask, int]] = {}
        """By its keys, each task that shared a layer with others, and the index of that layer."""

    def sights(self) -> dict[Unit, Sight]:
        """What all the rules find in each unit as it is now."""
        if missing := [unit for unit in self._units if unit not in self._sights]:
            self._sights |= self._inspector.check(self._rules, missing)
            self._stale.difference_update(missing)
        return {unit: self._sights[unit] for unit in self._units}

    def leave_out(self, units: Collection[Unit]) -> None:
        self._units = [unit for unit in self._units if unit not in units]

    def unsettled(self, sight: Sight) -> list[Match]:
        """The findings for which there is still a repair to try."""
        return [match for match in sight.matches if self._repairs_to_try(match, self._repairs)]

    def mend(self, rounds: int) -> None:
        """Stops early when a round changes nothing, or returns to an earlier state."""
        states = [differences(self._draft)]
        for _ in range(rounds):
            changes = len(self.layers)
            for name in self._repairs:
                self._run(self._job.policy.repairs[name])
            if len(self.layers) == changes or (state := differences(self._draft)) in states:
                return
            states.append(state)

    def _run(self, repair: Repair) -> None:
        sights, stale, changes = self.sights(), set(self._stale), len(self.layers)
        wanted = self._wanting(repair, sights)
        if repair.independent:
            self._run_passes(repair, wanted, sights, stale)
            return
        for unit in dict.fromkeys(unit for unit, _ in wanted):
            own = self._wanting(repair, {unit: sights[unit]})
            self._run_passes(repair, own, sights, stale if len(self.layers) == changes else {unit})

    def _run_passes(self, repair: Repair, wanted: Wanted, sights: dict[Unit, Sight], stale: set[Unit]) -> None:
        """Mending one occurrence may move or mend the others, so those that are left are found afresh."""
        is_whole = repair.together or _edits_lines(repair)
        turns = {key: 1 if is_whole else sum(1 for _ in match.occurrences) for key, match in wanted.items()}
        while wanted:
            for key in self._run_pass(repair, wanted, sights, stale):
                turns[key] -= 1
            left = dict.fromkeys(key for key in wanted if turns[key] > 0)
            rules = self._rules if repair.together else self._rules_for(repair)
            sights, stale = self._inspector.check(rules, list(dict.fromkeys(unit for unit, _ in left))), set()
            wanted = {key: match for key, match in self._wanting(repair, sights).items() if key in left}

    def _run_pass(
        self, repair: Repair, wanted: Wanted, sights: dict[Unit, Sight], stale: set[Unit]
    ) -> list[tuple[Unit, str]]:
        """Mend what can be mended without another check. Returns the findings that have had their turn."""
        had_turn, in_this_pass, line_edits = [], Claims(), []
        changes = len(self.layers)
        for unit, matches in _portions(repair, wanted):
            if not repair.independent and (unit in stale or len(self.layers) > changes):
                break
            task = self._plan(repair, unit, matches, sights[unit])
            touched = self._paths_of(task.steps) if task else set()
            is_overtaken = unit in stale and self.claims.rivals(touched) - {unit}
            if is_overtaken or in_this_pass.rivals(touched):
                continue
            had_turn += [(unit, match.finding.fingerprint) for match in matches]
            if task is None:
                continue
            self.claims.add(unit, touched)
            if repair.independent and _edits_lines(repair):
                line_edits.append(task)
            elif self._apply([task]):
                in_this_pass.add(unit, touched)
        by_group = defaultdict(list)
        for task in line_edits:
            by_group[self.claims.group_of(task.unit)[0]].append(task)
        put_off = [task for tasks in by_group.values() for task in self._apply_jointly(tasks)]
        self._forget(unit for unit, _ in self.layers[changes:])
        later = {(task.unit, match.finding.fingerprint) for task in put_off for match in task.matches}
        return [key for key in had_turn if key not in later]

    def _plan(self, repair: Repair, unit: Unit, matches: list[Match], sight: Sight) -> RepairTask | None:
        """None if the repair cannot be evaluated."""
        target, first = self._job.target, matches[0].finding
        task = RepairTask(unit, matches, Attempt(repair.name, first.path, first.scope), [])
        try:
            remedies = list(_remedies(repair, matches, sight))
        except PolicyCheckError as error:
            self._give_up(task, error)
            return None
        if not (steps := [step for remedy in remedies for step in remedy.steps]):
            return task
        path = paths.relative_to(target, paths.locate(target, steps[0].path))
        return task._replace(attempt=task.attempt._replace(path=path, detail=_summary(remedies)), steps=steps)

    def _paths_of(self, steps: Iterable[Step]) -> set[str]:
        """Any number of units can make the same folder."""
        named = {path for step in steps if step.name != "mkdir" for path in (step.path, step.arguments.get("to"))}
        locations = {paths.locate(self._job.target, path) for path in named if path}
        return locations.union(map(self._draft.real_path, locations))

    def _apply(self, tasks: list[RepairTask]) -> bool:
        """Make the steps of all the tasks, or of none. A task that fails alone is given up."""
        try:
            layer = self._layer_with(tasks, self._draft)
        except PolicyCheckError as error:
            if len(tasks) == 1:
                self._give_up(tasks[0], error)
            return False
        merge(layer, into=self._draft)
        if len(tasks) > 1:
            self._made_jointly |= {key: (task, len(self.layers)) for task in tasks for key in task.keys}
        self.layers.append((tasks[0].unit, layer))
        for task in tasks:
            self.attempts[task.unit].append(task.attempt)
        return True

    def _apply_jointly(self, tasks: list[RepairTask]) -> list[RepairTask]:
        """Edit lines in one rewrite of each file. Returns the tasks that must wait, as they clash with others."""
        if self._apply(tasks) or len(tasks) == 1:
            return []
        fitting = self._sift(tasks)
        if fitting:
            self._apply(fitting)
        applied = set(map(id, fitting))
        return [task for task in tasks if id(task) not in applied]

    def _sift(self, tasks: list[RepairTask]) -> list[RepairTask]:
        """Some of the tasks that can be made together, found by halving. Those that fail alone are given up."""
        if not (error := self._error_of(tasks, self._draft)):
            return tasks
        if len(tasks) == 1:
            self._give_up(tasks[0], error)
            return []
        first, second = self._sift(tasks[: len(tasks) // 2]), self._sift(tasks[len(tasks) // 2 :])
        return first if first and second and self._error_of(first + second, self._draft) else first + second

    def _error_of(self, tasks: list[RepairTask], base: Overlay) -> PolicyCheckError | None:
        try:
            self._layer_with(tasks, base)
        except PolicyCheckError as error:
            return error
        return None

    def _layer_with(self, tasks: list[RepairTask], base: Overlay) -> Overlay:
        layer = Overlay(base)
        with failing_as("cannot plan it"):
            boundary = Boundary(layer, self._job.target, self._job.allowed_paths)
            apply_steps(layer, boundary, [step for task in tasks for step in task.steps])
            if not differences(layer):
                raise RepairError("its steps change nothing")
        return layer

    def _give_up(self, task: RepairTask, error: PolicyCheckError) -> None:
        self.attempts[task.unit].append(task.attempt._replace(detail=None, error=located(self._job.policy, error)))
        self._given_up.update(task.keys)
        if made := self._made_jointly.get(task.keys[0]):
            self._retract_if_idle(*made)

    def _retract_if_idle(self, task: RepairTask, layer_index: int) -> None:
        """A shared layer does not show which of its tasks changed nothing. Finding out is slow, so it is done late."""
        earlier = Overlay(self._draft.base)
        for _, layer in self.layers[:layer_index]:
            merge(layer, into=earlier)
        for key in task.keys:
            self._made_jointly.pop(key, None)
        if self._error_of([task], earlier):
            self.attempts[task.unit].remove(task.attempt)

    def _forget(self, changed: Iterable[Unit]) -> None:
        """A scope's item is checked again only if it has changed. Single findings are all found by one check."""
        if leaders := {self.claims.group_of(unit)[0] for unit in changed}:
            self._inspector.forget()
            self._sights = {
                unit: sight
                for unit, sight in self._sights.items()
                if unit.fingerprint is None and self.claims.group_of(unit)[0] not in leaders
            }
            self._stale = set(self._sights)

    def _wanting(self, repair: Repair, sights: dict[Unit, Sight]) -> Wanted:
        return {
            (unit, match.finding.fingerprint): match
            for unit, sight in sights.items()
            for match in sight.matches
            if self._repairs_to_try(match, [repair.name])
        }

    def _repairs_to_try(self, match: Match, among: Sequence[str]) -> list[str]:
        fingerprint = match.finding.fingerprint
        names = () if fingerprint in self._spared else repairs_of(match, among)
        return [name for name in names if (name, fingerprint) not in self._given_up]

    def _rules_for(self, repair: Repair) -> list[Rule]:
        """The rules that have this repair, and the final rules, since those can suppress their findings."""
        return [rule for rule in self._rules if rule.final or any(repair.name in each.repairs for each in rule.checks)]


def _edits_lines(repair: Repair) -> bool:
    """Whether the steps for any number of occurrences can be made in one rewrite."""
    return (RECORD_STEPS | TEXT_STEPS if repair.independent else RECORD_STEPS).issuperset(repair.steps)


def _portions(repair: Repair, wanted: Wanted) -> Iterable[tuple[Unit, list[Match]]]:
    """The findings of each task. Those of a log make one task, so that it is rewritten once."""
    if not repair.together and not RECORD_STEPS.issuperset(repair.steps):
        return [(unit, [match]) for (unit, _), match in wanted.items()]
    by_unit = defaultdict(list)
    for (unit, _), match in wanted.items():
        by_unit[unit].append(match)
    return by_unit.items()


def _remedies(repair: Repair, matches: list[Match], sight: Sight) -> Iterator[Remedy]:
    if repair.together:
        return joint_remedies(matches, repair.name, among=sight.matches)
    each = (remedy for match in matches for remedy in remedies_of(match, repair.name))
    return each if _edits_lines(repair) else islice(each, 1)


def _summary(remedies: list[Remedy]) -> str | None:
    details = list(dict.fromkeys(remedy.detail for remedy in remedies if remedy.detail))
    listed, more = "; ".join(details[:MAX_DETAILS]), len(details) - MAX_DETAILS
    return f"{listed} (and {more:,} more)" if more > 0 else listed or None
