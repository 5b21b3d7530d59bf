"""Running the rules and outputs of one environment: the whole target's, or those of one item of a scope."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence

from policy_check.engine.evaluate.environment import Environment
from policy_check.engine.evaluate.findings import Match, matches_of
from policy_check.engine.evaluate.outcome import Outcome
from policy_check.engine.evaluate.tailoring import Tailoring
from policy_check.engine.expr.values import plain, show
from policy_check.engine.policy.model import Mode, Rule


class ScopeRun:
    def __init__(self, environment: Environment, tailoring: Tailoring, fired: Collection[str] = ()) -> None:
        self.environment = environment
        self.tailoring = tailoring
        self.outcome = Outcome()
        self.fired = set(fired)
        self.stopped = False

    def run_rules(self, rules: Sequence[Rule], reported: Collection[str]) -> None:
        """A rule whose code is not in `reported` runs only because another requires it."""
        for rule in rules:
            if self.fired.intersection(rule.requires):
                self.fired.add(rule.code)
                continue
            matches = self._matches(rule)
            if not matches:
                continue
            self.fired.add(rule.code)
            if rule.code in reported:
                self.tailoring.sort_into(self.outcome, rule, matches)
                if rule.final:
                    self.stopped = True
                    return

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
                    text = environment.call(mode.text.key, findings)
                    lines = text if isinstance(text, list) else [text]
                    outcome.texts += [show(line) for line in lines if line not in (None, "")]

    def _matches(self, rule: Rule) -> list[Match]:
        environment = self.environment
        checks = [check for check in rule.checks if check.scope == environment.scope]
        matches: list[Match] = []
        if checks:
            started = time.perf_counter()
            with self.outcome.attempt(environment, rule.code):
                raws = ((check, raw) for check in checks for raw in environment.call(check.key))
                matches = matches_of(rule, environment, raws)
            self.outcome.seconds[rule.code] += time.perf_counter() - started
        return matches
