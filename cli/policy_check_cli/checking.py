"""The check itself, and a shortcut to it for the usual command lines."""

import gc
import os
import sys
from collections.abc import Sequence
from io import BytesIO
from typing import Any, NamedTuple

from policy_check.base.errors import UsageError, did_you_mean
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.repair.request import NO_REPAIRS, RepairRequest
from policy_check.report.formats import FORMAT_NAMES
from policy_check.report.model import SEVERITIES
from policy_check.run.api import run
from policy_check.run.discovery import narrowed
from policy_check.run.named_file import has_draft, with_draft
from policy_check.tree.disk import DiskTree
from policy_check.tree.protocol import Tree
from policy_check_cli.jobs import read_words
from policy_check_cli.output import print_report, print_times
from policy_check_cli.policy_flags import ENGINE_FLAGS, UnknownFlagError
from policy_check_cli.progress import progress_bar
from policy_check_cli.registry import COMMANDS

# A check of documents keeps nearly all that it makes, and searching a large one for garbage would add a fifth.
_ALLOCATIONS_PER_COLLECTION = 1_000_000

OWN_FLAGS = """
    --policy --set --format --output --fail-on --repair --unsafe-repairs --dry-run --backup-to --allow-path --allow-env
    --jobs --no-cache --stats --no-audit --version --help
""".split()  # noqa: SIM905 - a list would take a line for each
"""The long flags that typer parses. Any other is left among the words, for the policies."""


class CheckArguments(NamedTuple):
    words: Sequence[str] = ()
    policies: Sequence[str] = ()
    settings: Sequence[str] = ()
    format_name: str = "text"
    outputs: Sequence[str] = ()
    fail_on: str = "error"
    request: RepairRequest = NO_REPAIRS
    allowed_paths: Sequence[str] = ()
    allowed_variables: Sequence[str] = ()
    processes: int | None = None
    no_cache: bool = False
    no_audit: bool = False
    stats: bool = False


def perform_check(given: CheckArguments) -> int:
    _refuse_stray_command(given.words)
    try:
        jobs, flags = read_words(
            given.words, given.policies, given.settings, given.allowed_paths, given.allowed_variables, ENGINE_FLAGS
        )
    except UnknownFlagError as error:
        raise UnknownFlagError(error.flag, [*error.known, *OWN_FLAGS]) from None
    tree: Tree = DiskTree()
    gate = None
    if "stdin" in flags or has_draft(jobs):
        if given.request.is_wanted(jobs) and not given.request.dry_run:
            raise UsageError("a draft from standard input cannot be repaired", "see the repairs with --dry-run")
        tree = with_draft(tree, jobs, sys.stdin.buffer if sys.stdin else BytesIO())
    if "base" in flags:
        from policy_check.run.gate import Gate

        gate = Gate(flags["base"], jobs, tree, named=bool(given.policies))
        jobs = gate.jobs
    if "only" in flags:
        jobs = narrowed(jobs, [word.strip() for word in flags["only"].strip(", ").split(",")])
    files = []
    if given.outputs:
        from policy_check_cli.report_files import report_files

        files = report_files(given.outputs, [job.target for job in jobs])
    if given.request == NO_REPAIRS and not any(_checks_records(job) for job in jobs):
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    # A remembered run has no times to show.
    remember = not (given.no_cache or given.stats)
    with progress_bar() as progress:
        executor = Scheduler(
            given.processes,
            remember=remember,
            fast_path="no_fast_path" not in flags,
            progress=progress,
        )
        report = run(jobs, tree, executor, given.request, audit=not given.no_audit, gate=gate)
    print_report(report, given.format_name, files, unfolded="all" in flags)
    if given.stats:
        print_times(report)
    return report.exit_status(given.fail_on)


def _checks_records(job: Job) -> bool:
    return any(check.on_records for rule in job.policy.rules for check in rule.checks)


def usual_check(arguments: Sequence[str]) -> CheckArguments | None:
    """Parses the command line of a plain check without typer. Returns None for any other command line.

    Importing typer would take a fifth of the time of such a check.
    """
    found: dict[str, Any] = {"words": [], "policies": []}
    rest = list(arguments)
    while rest:
        match rest:
            case ["--policy", reference, *rest]:
                found["policies"].append(reference)
            case ["--format", name, *rest] if name in FORMAT_NAMES:
                found["format_name"] = name
            case ["--fail-on", level, *rest] if level in SEVERITIES:
                found["fail_on"] = level
            case ["--no-cache", *rest]:
                found["no_cache"] = True
            case ["--no-audit", *rest]:
                found["no_audit"] = True
            case [flag, *rest] if flag.startswith("--") and flag.partition("=")[0] not in ("--", *OWN_FLAGS):
                found["words"].append(flag)
            case [path, *rest] if not path.startswith("-") and path not in COMMANDS:
                found["words"].append(path)
            case _:
                return None
    return CheckArguments(**found)


def _refuse_stray_command(words: Sequence[str]) -> None:
    word = words[0] if words else ""
    if word in COMMANDS:
        raise UsageError(f"the command `{word}` must come first", f"a folder of that name is ./{word}")
    if word.isalpha() and not os.path.exists(word) and (hint := did_you_mean(word, COMMANDS)):
        raise UsageError(f"`{word}` is neither a folder nor a command", hint)
