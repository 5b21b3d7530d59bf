"""Running the pass over one log, and turning its results into matches, failures and final state."""

from __future__ import annotations

from functools import cached_property

from policy_check.base.errors import EvaluationError, PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.evaluate.findings import Deferred, Match
from policy_check.evaluate.outcome import Outcome
from policy_check.evaluate.streams.following import Follower
from policy_check.evaluate.streams.from_end import last_value
from policy_check.evaluate.streams.selection import Selection, file_of, select
from policy_check.evaluate.streams.single_pass import StreamPass
from policy_check.evaluate.streams.tally import Tally
from policy_check.expr.runtime import UNSET
from policy_check.policy.model import Rule
from policy_check.report.model import Finding
from policy_check.snapshot.records.document import Records


class StreamRun:
    """The constructor runs the pass, and stores the final state in the environment.

    If the pass breaks off, the findings up to that point are kept.
    """

    def __init__(self, environment: Environment, selection: Selection, follower: Follower | None = None) -> None:
        self._environment = environment
        self._occurrences = _Occurrences(environment, selection)
        self._pass: StreamPass | None = None
        self._error: PolicyCheckError | None = None
        try:
            file = file_of(environment, selection.stream)
            if file and follower:
                self._pass = follower.catch_up(environment, file, selection)
            else:
                self._pass = StreamPass(environment, file, selection)
                _read_through(self._pass, file)
            if file:
                self._pass.refuse_unread(file)
        except PolicyCheckError as error:
            self._error = error
        for name in selection.state:
            if self._pass and not self._error:
                environment[name] = self._pass.state(name)
            elif self._error:
                environment.errors[name] = self._error

    @property
    def is_provisional(self) -> bool:
        return self._pass is not None and self._pass.is_provisional

    def ended_by(self, rule: Rule) -> bool:
        return self._pass is not None and self._pass.ended_by == rule.code

    def has_fired(self, rule: Rule) -> bool:
        return self._pass is not None and rule.code in self._pass.fired

    def matches(self, rule: Rule, outcome: Outcome) -> list[Match]:
        """The rule's findings on records. If it could not be evaluated on one, that goes into the outcome."""
        matches = []
        if self._pass and (self.has_fired(rule) or rule.code in self._pass.rule_errors):
            with outcome.attempt(self._environment, rule.code):
                for finding in self._pass.tally.findings(rule, self._environment):
                    matches.append(Match(finding, self._environment, self._occurrences.of(finding)))
                if rule.code in self._pass.rule_errors:
                    raise self._pass.rule_errors[rule.code]
        return matches

    def add_failures(self, outcome: Outcome) -> None:
        """Adds the errors that belong to no single rule."""
        errors = {f"an update of `{name}`": error for name, error in self.state_errors.items()}
        for what, error in ({"every rule on records": self._error} if self._error else errors).items():
            with outcome.attempt(self._environment, what):
                raise error

    @property
    def state_errors(self) -> dict[str, PolicyCheckError]:
        return self._pass.state_errors if self._pass else {}


class _Occurrences:
    """A check keeps no occurrences, so a repair finds them again, in one further pass for all the findings."""

    def __init__(self, environment: Environment, selection: Selection) -> None:
        self._environment, self._selection = environment, selection

    def of(self, finding: Finding) -> Deferred:
        return Deferred(lambda: self._tally.occurrences(finding))

    @cached_property
    def _tally(self) -> Tally:
        policy, stream = self._environment.context.policy, self._selection.stream
        file = file_of(self._environment, stream)
        repairs = [key for keys in stream.repair_keys.values() for key in keys]
        selection = select(policy, stream, self._selection.reported, repairs, self._selection.state)
        again = StreamPass(self._environment, file, selection, for_repairs=True)
        _read_through(again, file)
        return again.tally


def compute_state(environment: Environment, name: str) -> None:
    """Stores a final state, or its error, for a reader that comes before any pass, such as a view `across` logs."""
    policy = environment.context.policy
    stream = next(stream for stream in policy.streams.values() if name in stream.state)
    # The stream's other state costs little in the same pass.
    names = {other for other, state in stream.state.items() if state.from_end is None} - environment.keys()
    circle = EvaluationError(f"`{name}` depends on itself, through the state of another stream")
    environment.errors[name] = circle
    try:
        if stream.state[name].from_end is not None:
            file, names = file_of(environment, stream), {name}
            value = last_value(environment, file, select(policy, stream, (), state=names)) if file else UNSET
            if value is not UNSET:
                environment[name] = value
                return
        run = StreamRun(environment, select(policy, stream, (), state=names))
    except PolicyCheckError as error:
        environment.errors[name] = error
        return
    finally:
        if environment.errors[name] is circle:
            del environment.errors[name]
    for failed, cause in run.state_errors.items():
        environment.pop(failed, None)
        environment.errors[failed] = cause


def _read_through(stream_pass: StreamPass, file: Records | None) -> None:
    if file is None:
        return
    reader = file.new_reader()
    with file.reading() as content:
        stream_pass.feed(reader.complete_lines(content))
        stream_pass.feed(reader.recovered_lines(content), torn=True)
    file.finished_reader = reader
