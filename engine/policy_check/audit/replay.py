"""Evaluating a run again from its record."""

from __future__ import annotations

from collections.abc import Sequence

from policy_check.audit.chain import Run
from policy_check.audit.contents import Fetch, NotRecordedError
from policy_check.audit.history import run_named
from policy_check.audit.ledger import Ledger, reading
from policy_check.audit.recorded_tree import RecordedTree
from policy_check.audit.reports import report_of
from policy_check.audit.restoring import job_with, rebased, restored_job
from policy_check.audit.setups import StoredJob, stored_jobs, stored_policy
from policy_check.base.errors import UsageError
from policy_check.base.version import VERSION
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.job import Job
from policy_check.evaluate.waivers import waived_by_base
from policy_check.policy.model import Policy
from policy_check.report.comparison import Identity, compare, identity
from policy_check.report.model import Failure, Finding, PolicyStamp, Report, combined
from policy_check.report.printable import counted


def replay(name: str, policy: Policy | None = None, *, keep_overrides: bool = False) -> Report:
    """Checks a run's inputs again, under its own policies or another. `keep_overrides` adds the run's to that."""
    if keep_overrides and policy is None:
        raise UsageError("--keep-overrides has no effect by itself", "add --policy")
    with reading() as ledger:
        run = run_named(ledger, name)
        notices: list[str] = []
        if policy is None:
            jobs = [restored_job(ledger.fetch, job) for job in stored_jobs(ledger.fetch, run.setup)]
        else:
            jobs, notices = _jobs_under(ledger, run, policy, keep_overrides)
        report = evaluate_again(ledger.fetch, run, jobs)
        recorded = report_of(ledger.fetch, run)
    news = _against_the_record(run, recorded, report, same_policy=policy is None)
    return report._replace(notices=[*report.notices, *notices, news])


def evaluate_again(fetch: Fetch, run: Run, jobs: Sequence[Job]) -> Report:
    tree = RecordedTree(fetch, run)
    report = combined([_report(job, tree, run.id) for job in jobs])
    if not jobs[0].base:
        return report
    # The base's files are not recorded, but which findings it had is.
    old = in_base(report_of(fetch, run))
    return waived_by_base(report, jobs, {each.fingerprint for each in report.findings if identity(each) in old})


def in_base(report: Report) -> set[Identity]:
    """The findings that did not count because the run's base had them too."""
    return {identity(finding) for finding in report.waived if finding.waiver and finding.waiver["by"] == "base"}


def job_using(ledger: Ledger, setup: str, names: Sequence[str]) -> StoredJob | None:
    """The job of the policy with the last of these names; or else the first that has any of them as a layer."""
    related = {}
    for job in stored_jobs(ledger.fetch, setup):
        policy = stored_policy(ledger.fetch, job["policy"])
        if any(layer["name"] in names for layer in policy["layers"]):
            related[policy["name"]] = job
    return related.get(names[-1]) or next(iter(related.values()), None)


def _report(job: Job, tree: RecordedTree, run_id: str) -> Report:
    try:
        return Evaluation(_without_unread_variables(job, tree), tree).report(run_id)
    except NotRecordedError as error:
        return Report(
            run_id=run_id,
            target=job.target,
            policies=[PolicyStamp(job.policy.name, job.policy.version, job.policy.digest)],
            failures=[Failure(policy=job.policy.name, code="every rule", scope=None, message=str(error))],
        )


def _without_unread_variables(job: Job, tree: RecordedTree) -> Job:
    """Detaches flags from the environment variables that the run never read, which the record cannot answer."""
    options = {
        name: option._replace(variable=None)
        for name, option in job.policy.options.items()
        if option.variable and ("variable", option.variable.argument) not in tree.answers
    }
    return job._replace(policy=job.policy._replace(options=job.policy.options | options))


def _jobs_under(ledger: Ledger, run: Run, policy: Policy, keep_overrides: bool) -> tuple[list[Job], list[str]]:
    names = [layer.name for layer in policy.layers]
    job = job_using(ledger, run.setup, names) or stored_jobs(ledger.fetch, run.setup)[0]
    if keep_overrides:
        return [job_with(job, rebased(restored_job(ledger.fetch, job).policy, names, policy))], []
    stored = stored_policy(ledger.fetch, job["policy"])
    tailored = stored["set_by_caller"] or not all(layer["version"] for layer in stored["layers"])
    left_out = "the run's override file and --set values were left out; --keep-overrides applies them"
    return [job_with(job, policy)], [left_out] if tailored else []


def _against_the_record(run: Run, recorded: Report, report: Report, *, same_policy: bool) -> str:
    failures = {(failure.policy, failure.scope, failure.code) for failure in report.failures}
    codes = {finding.code for finding in recorded.findings} | {rule.code for rule in report.rules}
    # A failure without a rule's code, such as that of a whole pass, stands for every rule.
    failed = {(policy, scope, code if code in codes else None) for policy, scope, code in failures if code}
    found_again = set(map(identity, report.findings))

    def is_compared(finding: Finding) -> bool:
        places = ((finding.policy, scope, code) for scope in (finding.scope, None) for code in (finding.code, None))
        return identity(finding) in found_again or failed.isdisjoint(places)

    compared = [finding for finding in recorded.findings if is_compared(finding)]
    difference = compare(recorded._replace(findings=compared), report)
    lead, gaps = f"replayed run {run.id} of {run.when}", ""
    if report.failures:
        lead, missed = f"{lead} in part", len(recorded.findings) - len(compared)
        gaps = f"; {missed:,} of its {counted(len(recorded.findings), 'finding')} could not be compared"
    if difference.is_empty:
        return (
            f"{lead}: no difference where rules could run{gaps}"
            if gaps
            else f"{lead}: the same findings as in its record"
        )
    engines = f", which policy-check {run.engine} made" if same_policy and run.engine != VERSION else ""
    counts = f"{counted(len(difference.gained), 'finding')} gained and {len(difference.lost):,} lost"
    regraded = f", {len(difference.changed):,} changed" if difference.changed else ""
    return f"{lead}: {counts}{regraded}, compared with its record{engines}{gaps}"
