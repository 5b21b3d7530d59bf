"""What a worker is told in order to check items of a scope, and what it sends back for each."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.execution import Executor
from policy_check.evaluate.job import Job
from policy_check.evaluate.outcome import Outcome
from policy_check.evaluate.parallel.workers import Task
from policy_check.evaluate.scope_run import ScopeWork
from policy_check.policy.model import PathOverride
from policy_check.report.model import Finding
from policy_check.tree.protocol import Tree
from policy_check.tree.recording import Answers, RecordingTree


class Result(NamedTuple):
    findings: list[Finding]
    rest: Outcome
    """Without its matches, which hold on to the worker's environment."""
    answers: Answers


class Briefing(NamedTuple):
    job: Job
    variant: PathOverride | None
    tree: Tree
    scope: str
    work: ScopeWork
    fast_path: bool

    def prepare(self) -> Callable[[Task], Result | None]:
        tree = RecordingTree(self.tree)
        evaluation = Evaluation(self.job, tree, self.variant, Executor(fast_path=self.fast_path))
        environments = evaluation.root.within(self.scope)
        reported = 0

        def check(task: Task) -> Result | None:
            nonlocal reported
            if environments[task.position].id != task.id:
                return None  # The folder has changed since the parent listed it.
            outcome = self.work.outcome(environments[task.position], evaluation.waivers)
            outcome.notices += evaluation.context.notices
            outcome.failures += evaluation.unlisted()
            findings, outcome.matches = outcome.findings, []
            answers = dict(islice(reversed(tree.answers.items()), len(tree.answers) - reported))
            reported = len(tree.answers)
            return Result(findings, outcome, answers)

        return check
