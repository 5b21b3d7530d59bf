"""Evaluating one job against one tree. It writes nothing, and learns of the world only through the tree."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from policy_check.evaluate.environment import Context, Environment, root_environment
from policy_check.evaluate.execution import Executor
from policy_check.evaluate.findings import Match
from policy_check.evaluate.job import Job
from policy_check.evaluate.options import active_modes, check_choices, option_values
from policy_check.evaluate.outcome import Outcome
from policy_check.evaluate.scope_run import ScopeRun, ScopeWork
from policy_check.evaluate.waivers import Waivers
from policy_check.policy.model import Mode, PathOverride, Policy, Rule
from policy_check.policy.patterns import with_parameters
from policy_check.report.model import Failure, PolicyStamp, Report, RuleStamp
from policy_check.tree.protocol import Tree

ScopeItems = Collection[tuple[str, str | None]]
"""Each is a scope's name, and the id of one of its items."""


class Evaluation:
    """What it has read and computed is kept, so make a new one after the tree changes."""

    def __init__(
        self, job: Job, tree: Tree, variant: PathOverride | None = None, executor: Executor | None = None
    ) -> None:
        if variant:
            params = {
                name: p._replace(value=variant.params.get(name, p.value)) for name, p in job.policy.params.items()
            }
            job = job._replace(policy=with_parameters(job.policy, params))
        self.job = job
        self.tree = tree
        self.policy = job.policy
        self.executor = executor or Executor()
        self.context = Context(job, tree, _compute_state, self.executor.fast_path)
        self.context.remember = self.executor.remember
        self.root = root_environment(self.context, option_values(self.context))
        self.mode_names = active_modes(self.policy, self.root["options"])
        self.modes = [self.policy.modes[name] for name in self.mode_names if name in self.policy.modes]
        self.waivers = Waivers(self.root, variant)
        self.reported: list[Match] | None = None
        """What `report` found, once it has run."""

    @property
    def rules(self) -> list[Rule]:
        rules = rules_in_force(self.policy, self.mode_names)
        return [rule for rule in rules if rule.code in self.job.only] if self.job.only else rules

    def report(self, run_id: str) -> Report:
        """Run every rule and output."""
        check_choices(self.root)
        rules = self.rules
        outcome = self.check(rules, modes=self.modes)
        self.reported = outcome.matches
        outcome.failures = list(dict.fromkeys([*outcome.failures, *self._stoppers_left_out(), *self.unlisted()]))
        # Flags may narrow a run, and then a waiver that matches nothing is no news.
        codes_run = [] if self.job.options or outcome.failures else [rule.code for rule in rules]
        stale = [*self.waivers.notices(codes_run, outcome.waived)]
        # One file, or a run that a `final` rule stopped, does not show what has been fixed.
        fired = {finding.code for finding in (*outcome.findings, *outcome.waived)}
        if not self.job.file and not any(rule.final and rule.code in fired for rule in rules):
            stale += self.waivers.baseline_notices(codes_run, outcome)
        narrowed = [f"only these rules ran: {', '.join(self.job.only)}"] if self.job.only else []
        statuses = {rule.code: rule.status for rule in self.policy.rules if rule.status}
        return Report(
            run_id=run_id,
            target=self.job.target,
            policies=[PolicyStamp(name=self.policy.name, version=self.policy.version, digest=self.policy.digest)],
            rules=[RuleStamp(self.policy.name, r.code, r.name, r.severity, r.description) for r in rules],
            findings=outcome.findings,
            waived=outcome.waived,
            failures=outcome.failures,
            notices=list(
                dict.fromkeys([*self.policy.warnings, *self.context.notices, *outcome.notices, *stale, *narrowed])
            ),
            outputs=outcome.outputs,
            texts=outcome.texts,
            quiet=any(mode.quiet for mode in self.modes),
            special_status=next((statuses[f.code] for f in outcome.findings if f.code in statuses), None),
            seconds_by_rule=dict(outcome.seconds),
        )

    def check(self, rules: Sequence[Rule], only: ScopeItems | None = None, modes: Sequence[Mode] = ()) -> Outcome:
        """Run some rules, for the target and for each item of a scope (or `only` some); then the modes' outputs."""
        run = ScopeRun(self.root, self.waivers)
        self._run_rules(run, rules, only, modes)
        for override in self.policy.path_overrides:
            if override.params:
                variant = Evaluation(self.job, self.tree, override, self.executor)
                variant_run = ScopeRun(variant.root, variant.waivers)
                variant._run_rules(variant_run, rules, only, ())
                run.outcome.add(variant_run.outcome)
                self.context.snapshot.unlisted |= variant.context.snapshot.unlisted
        self._sort(run.outcome.matches)
        run.add_outputs(modes)
        return run.outcome

    def unlisted(self) -> list[Failure]:
        """A failure for each folder that a `partial` glob has passed over."""
        causes = self.context.snapshot.unlisted
        return [Failure(self.policy.name, "every rule on one folder", None, cause) for cause in causes]

    def _stoppers_left_out(self) -> list[Failure]:
        """A `final` rule that fires means that there was nothing to check, even if `only` leaves the rule out."""
        if not self.job.only:
            return []
        finals = [rule for rule in rules_in_force(self.policy, self.mode_names) if rule.final]
        stoppers = [rule for rule in finals if rule.code not in self.job.only and not any(c.scope for c in rule.checks)]
        return [
            Failure(self.policy.name, ", ".join(self.job.only), None, f"{each.code} stops the check: {each.message}")
            for each in (self.check(stoppers).findings if stoppers else ())
        ]

    def _run_rules(self, run: ScopeRun, rules: Sequence[Rule], only: ScopeItems | None, modes: Sequence[Mode]) -> None:
        reported = {rule.code for rule in rules}
        rules = self._with_required(reported)
        outputs = [(key, output) for mode in modes for key, output in mode.outputs.items()]
        run.outcome.outputs = {key: [] if output.scope else None for key, output in outputs}
        run.run_rules(rules, reported, modes)
        if run.stopped:
            return
        scopes = [check.scope for rule in rules for check in rule.checks]
        scopes += [output.scope for _, output in outputs] + [mode.text.scope for mode in modes if mode.text]
        work = ScopeWork(rules, reported, modes, run.fired)
        for scope in filter(None, dict.fromkeys(scopes)):
            for outcome in self.executor.outcomes(self._environments(run.outcome, scope, only), self.waivers, work):
                run.outcome.add(outcome)

    def _environments(self, outcome: Outcome, scope: str, only: ScopeItems | None) -> list[Environment]:
        environments = []
        with outcome.attempt(self.root, f"every rule of the scope `{scope}`"):
            environments = self.root.within(scope)
        return [environment for environment in environments if only is None or (scope, environment.id) in only]

    def _with_required(self, codes: Collection[str]) -> list[Rule]:
        needed = set(codes)
        for rule in reversed(self.policy.rules):
            if rule.code in needed:
                needed.update(rule.requires)
        return [rule for rule in self.policy.rules if rule.code in needed]

    def _sort(self, matches: list[Match]) -> None:
        rank = {rule.code: index for index, rule in enumerate(self.policy.rules)}
        matches.sort(key=lambda match: (rank[match.finding.code], match.finding.path or "", match.finding.line or 0))


def rules_in_force(policy: Policy, modes: Collection[str]) -> list[Rule]:
    """The rules of these modes that are on, if only for some paths."""
    on_somewhere = {code for o in policy.path_overrides for code, to in o.severities.items() if to != "off"}
    return [
        rule
        for rule in policy.rules
        if (rule.severity != "off" or rule.code in on_somewhere) and not set(rule.modes).isdisjoint(modes)
    ]


def _compute_state(environment: Environment, name: str) -> None:
    from policy_check.evaluate.streams.run import compute_state

    compute_state(environment, name)
