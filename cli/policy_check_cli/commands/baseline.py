"""`policy-check baseline`."""

from policy_check.policy.texts import display
from policy_check.report.printable import counted
from policy_check.run.scaffold import write_baseline
from policy_check.tree.disk import DiskTree
from policy_check_cli.arguments import AllowedPaths, AllowedVariables, DataFormat, Policies, Settings, Words
from policy_check_cli.jobs import jobs_from
from policy_check_cli.output import print_json, say
from policy_check_cli.registry import TAKES_POLICY_FLAGS, new_app

app = new_app()


@app.command(context_settings=TAKES_POLICY_FLAGS)
def baseline(
    words: Words = None,
    policies: Policies = None,
    settings: Settings = None,
    format_name: DataFormat = "text",
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
) -> None:
    """Record today's findings in the checked folder, so that only new ones fail."""
    jobs = jobs_from(words, policies, settings, allowed_paths, allowed_variables)
    written = [write_baseline(job, DiskTree()) for job in jobs]
    if format_name == "json":
        print_json({"baselines": [each._asdict() for each in written]})
        return
    for each in written:
        say(f"Accepted {counted(each.accepted, 'finding')} of {each.policy} in {display(each.path)}.")
        if each.locked:
            say(f"{counted(each.locked, 'finding')} of locked rules cannot be accepted.")
