"""`policy-check watch`: report new findings as they appear."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer

from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.report.model import Failure, Report
from policy_check.report.printable import counted, printable
from policy_check.run.watch import DEFAULT_INTERVAL, MIN_INTERVAL, Watch
from policy_check_cli.arguments import (
    AllowedPaths,
    AllowedVariables,
    DataFormat,
    NoCache,
    Policies,
    Processes,
    Settings,
    Words,
)
from policy_check_cli.jobs import jobs_from
from policy_check_cli.output import complain, say
from policy_check_cli.progress import progress_bar
from policy_check_cli.registry import TAKES_POLICY_FLAGS, new_app

app = new_app()


@app.command(context_settings=TAKES_POLICY_FLAGS)
def watch(
    words: Words = None,
    policies: Policies = None,
    settings: Settings = None,
    format_name: DataFormat = "text",
    repair: Annotated[bool, typer.Option("--repair", help="Run the safe repairs, once in each interval.")] = False,
    interval: Annotated[
        int, typer.Option(metavar="SECONDS", min=MIN_INTERVAL, help="Check this often even if nothing has changed.")
    ] = DEFAULT_INTERVAL,
    allowed_paths: AllowedPaths = None,
    allowed_variables: AllowedVariables = None,
    processes: Processes = None,
    no_cache: NoCache = False,
) -> None:
    """Report new findings as they appear, a line each, until Ctrl-C."""
    load = partial(jobs_from, words, policies, settings, allowed_paths, allowed_variables)
    with suppress(KeyboardInterrupt):
        with progress_bar() as progress:
            watching = Watch(
                load, Scheduler(processes, remember=not no_cache, progress=progress), repair=repair, interval=interval
            )
        start = watching.latest
        _complain_of(start)
        complain(f"watching {start.target}, which has {counted(len(start.findings), 'finding')} now; Ctrl-C stops")
        for news in watching.news():
            say(*(_json_lines(news) if format_name == "json" else map(printable, _text_lines(news))))
            sys.stdout.flush()
            _complain_of(news)


def _json_lines(news: Report) -> Iterator[str]:
    for finding in news.findings:
        yield json.dumps({"event": "finding", **finding.to_json()})
    for attempt in news.repairs_performed:
        yield json.dumps({"event": "repair", **attempt, "run": news.run_id})


def _text_lines(news: Report) -> Iterator[str]:
    for finding in news.findings:
        yield "  ".join(filter(None, [finding.severity, finding.code, finding.position, finding.message]))
    for attempt in news.repairs_performed:
        verdict = "repaired" if attempt["success"] else "not repaired"
        note = f"(undo: {news.run_id})" if attempt["success"] else f"({attempt['error']})"
        yield "  ".join(filter(None, [verdict, attempt["action"], attempt.get("path"), attempt.get("detail"), note]))


def _complain_of(report: Report) -> None:
    for message in dict.fromkeys([*map(_complaint, report.failures), *report.notices]):
        complain(message)


def _complaint(failure: Failure) -> str:
    where = f" in {failure.scope}" if failure.scope else ""
    return f"could not evaluate {failure.code or 'an output'}{where}: {failure.message}"
