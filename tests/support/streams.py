"""A small policy for logs, to which a test adds its state and rules."""

import tempfile
import textwrap
from contextlib import contextmanager
from unittest.mock import patch

from policy_check import check
from policy_check.evaluate.streams import fast_path, plans
from support.frames import framed, line
from support.policies import write, write_policy

STREAM = """
sources:
  logs: {records: 'logs/*'}
scopes:
  log: {for: logs, id: '{log.name}'}
streams:
  event:
    from: log
    key: event.value.type
"""


@contextmanager
def fast_paths_from(use):
    """A plan has its fast path compiled at this use, and none from before is used. With 1, no record is left out."""
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.object(plans, "USES_BEFORE_FAST_PATH", use),
        patch.object(fast_path, "RECORDS_BEFORE_COMPILING", 0),
        patch.object(fast_path, "cache_entry", lambda *key: f"{cache}/{hash(key)}"),
    ):
        yield


def log_policy(folder, body, stream=""):
    """`stream` holds further keys of the stream, on one line."""
    return write_policy(folder, f"{STREAM}    {stream}\n{textwrap.dedent(body)}")


def check_log(folder, body, log, stream="", **options):
    """The log is a list of records, a frame each; text, for a plain file; or the bytes of a zstd file."""
    if isinstance(log, str):
        write(folder, {"logs/a.jsonl": log.encode()})
    else:
        write(folder, {"logs/a.jsonl.zstd": log if isinstance(log, bytes) else framed(*log)})
    return check(folder, log_policy(folder, body, stream), **options)


def rule(code, keys):
    """One line of `rules`. Unless the keys say otherwise, each line of the log is its own subject."""
    usual = {"subject": "'{event.line}'" if "on:" in keys else "end", "message": "found"}
    more = "".join(f", {key}: {value}" for key, value in usual.items() if f"{key}:" not in keys)
    return f"  - {{code: {code}, name: rule-{code.lower()}, severity: error, {keys}{more}}}\n"


def rules(**keys_by_code):
    return "\nrules:\n" + "".join(rule(code, keys) for code, keys in keys_by_code.items())


def typed(*types):
    return [{"type": each} for each in types]


def text_of(*records):
    return "".join(map(line, records))


def found(report):
    assert not report.failures, report.failures
    return [(finding.code, finding.line) for finding in report.findings]
