"""`policy-check snapshot`."""

from policy_check.authoring.inspection import snapshot_of
from policy_check.tree.disk import DiskTree
from policy_check_cli.arguments import (
    AllowedPaths,
    AllowedVariables,
    DataFormat,
    Policies,
    Query,
    Settings,
    Words,
    queried,
)
from policy_check_cli.jobs import jobs_from
from policy_check_cli.output import print_json
from policy_check_cli.registry import TAKES_POLICY_FLAGS, new_app

app = new_app()


@app.command(context_settings=TAKES_POLICY_FLAGS)
def snapshot(
    words: Words = None,
    policies: Policies = None,
    query: Query = None,
    settings: Settings = None,
    format_name: DataFormat = "text",
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
) -> None:
    """Show the data that the rules see, as JSON in either format. With several policies, it is under their names."""
    jobs = jobs_from(words, policies, settings, allowed_paths, allowed_variables)
    snapshots = {job.policy.name: snapshot_of(job, DiskTree()) for job in jobs}
    print_json(queried(snapshots if len(jobs) > 1 else snapshots[jobs[0].policy.name], query))
