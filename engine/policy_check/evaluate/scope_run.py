"""Running the rules and outputs of one environment: the whole target's, or those of one item of a scope."""

import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from policy_check.evaluate.environment import Environment
from policy_check.evaluate.findings import Match, matches_of
from policy_check.evaluate.outcome import Outcome
from policy_check.evaluate.shared_reads import SharedReads
from policy_check.evaluate.waivers import Waivers
from policy_check.expr.values import plain, show
from policy_check.policy.model import Mode, Rule

if TYPE_CHECKING:
    from policy_check.evaluate.streams.following import Follower
    from policy_check.evaluate.streams.run import StreamRun


class ScopeWork(NamedTuple):
    """What is done for each item of a scope."""

    rules: Sequence[Rule]
    reported: Collection[str]
    modes: Sequence[Mode]
    fired: Collection[str]
    """The codes of the rules that have fired outside any scope."""
    watched: Collection[str] = ()
    """The target-wide names of which a log's outcome says what it read."""

    def outcome(self, environment: Environment, waivers: Waivers, follower: "Follower | None" = None) -> Outcome:
        if not environment.context.policy.streams_in(environment.scope):
            return self._run(environment, waivers, follower)
        # A value that was computed earlier would hide what it read.
        environment.forget()
        snapshot = environment.context.snapshot
        snapshot.logs_read, reads = {}, SharedReads(self.watched, snapshot)
        environment.shared_reads = reads
        outcome = self._run(environment, waivers, follower)
        outcome.logs_read, outcome.parts_read = dict(snapshot.logs_read), reads.parts
        environment.shared_reads = None
        # The state of a thousand logs would add up.
        environment.forget()
        return outcome

    def _run(self, environment: Environment, waivers: Waivers, follower: "Follower | None") -> Outcome:
        run = ScopeRun(environment, waivers, self.fired, follower)
        run.run_rules(self.rules, self.reported, self.modes)
        run.add_outputs(self.modes)
        return run.outcome


class ScopeRun:
    def __init__(
        self,
        environment: Environment,
        waivers: Waivers,
        fired: Collection[str] = (),
        follower: "Follower | None" = None,
    ) -> None:
        self.follower = follower
        self.environment = environment
        self.waivers = waivers
        self.outcome = Outcome()
        self.fired = set(fired)
        self.stopped = False

    def run_rules(self, rules: Sequence[Rule], reported: Collection[str], modes: Sequence[Mode]) -> None:
        """A rule whose code is not in `reported` runs only because another requires it. `modes` may read state."""
        streams = self._run_streams(reported, modes)
        fired_on_records: set[str] = set()
        has_ended = False
        self.outcome.is_provisional = any(stream.is_provisional for stream in streams)
        for rule in rules:
            if self.fired.intersection(rule.requires):
                self.fired.add(rule.code)
                continue
            if fired_on_records.intersection(rule.requires):
                fired_on_records.add(rule.code)
            matches = [] if has_ended or rule.code in fired_on_records else self._matches(rule)
            if matches:
                self.fired.add(rule.code)
            if any(stream.has_fired(rule) for stream in streams):
                fired_on_records.add(rule.code)
            on_records = [match for stream in streams for match in stream.matches(rule, self.outcome)]
            if rule.code in reported:
                certain = on_records if self.outcome.is_provisional else matches + on_records
                self.waivers.sort_into(self.outcome, rule, certain)
                if matches and rule.final:
                    self.stopped = True
                    return
                has_ended = has_ended or any(stream.ended_by(rule) for stream in streams)
        self.fired |= fired_on_records
        self.stopped = has_ended
        for stream in streams:
            stream.add_failures(self.outcome)

    def add_outputs(self, modes: Sequence[Mode]) -> None:
        environment, outcome = self.environment, self.outcome
        findings = [finding.to_json() for finding in outcome.findings] if modes else []
        for mode in modes:
            for key, output in mode.outputs.items():
                if output.scope == environment.scope:
                    with outcome.attempt(environment, None):
                        outcome.outputs[key] = plain(environment.call(output.key, findings))
            if mode.text and mode.text.scope == environment.scope:
                with outcome.attempt(environment, None):
                    text = environment.call(mode.text.key, findings, outcome.outputs)
                    lines = text if isinstance(text, list) else [text]
                    outcome.texts += [show(line) for line in lines if line not in (None, "")]

    def _run_streams(self, reported: Collection[str], modes: Sequence[Mode]) -> "list[StreamRun]":
        """The passes come first, so that any rule can read what they found out about the files."""
        policy = self.environment.context.policy
        if not (streams := policy.streams_in(self.environment.scope)):
            return []
        from policy_check.evaluate.streams.run import StreamRun
        from policy_check.evaluate.streams.selection import output_keys, select

        selections = (select(policy, stream, reported, output_keys(modes)) for stream in streams)
        return [StreamRun(self.environment, each, self.follower) for each in selections if each.needs_whole_pass]

    def _matches(self, rule: Rule) -> list[Match]:
        environment = self.environment
        checks = [check for check in rule.checks if check.scope == environment.scope and not check.on_records]
        matches: list[Match] = []
        if checks:
            started = time.perf_counter()
            with self.outcome.attempt(environment, rule.code):
                raws = ((check, raw) for check in checks for raw in environment.call(check.key))
                matches = matches_of(rule, environment, raws)
            self.outcome.seconds[rule.code] += time.perf_counter() - started
        return matches
