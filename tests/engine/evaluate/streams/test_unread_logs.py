"""Ordinary logs are read. Any part that is not stops the run, unless the policy deals with the fault."""

import gzip

import pytest

from policy_check import check
from policy_check.base import limits
from policy_check.evaluate.parallel import batch
from support.frames import frame
from support.policies import write, write_policy
from support.streams import STREAM, found, rules

GOOD, BAD = '{"type":"good"}', '{"type":"bad","secret":"hunter2"}'
LOG = f"{GOOD}\n{BAD}\n"
ON_BAD = "on: [bad]"


def checked(folder, content, name="a.jsonl", stream=STREAM, **keys):
    write(folder, {f"logs/{name}": content})
    return check(folder, write_policy(folder, stream + rules(A=ON_BAD, **keys)))


ORDINARY = {
    "no final newline": (LOG.rstrip().encode(), 2),
    "mark": (f"{BAD}\n".encode("utf-8-sig"), 1),
    "mark and no newline": (BAD.encode("utf-8-sig"), 1),
    "crlf": (LOG.replace("\n", "\r\n").encode(), 2),
    "blank lines": (f"\n{GOOD}\n \r\n{BAD}\n\n ".encode(), 4),
    "utf-16": (LOG.replace("\n", "\r\n").encode("utf-16"), 2),
    "utf-16-be": (f"\ufeff{LOG}".rstrip().encode("utf-16-be"), 2),
    "two on a line": (f"{GOOD}\n{GOOD}{BAD}\n".encode(), 2),
}


@pytest.mark.parametrize("form", ORDINARY)
@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.zst"])
def test_an_ordinary_log_is_read(tmp_path, form, name):
    content, line = ORDINARY[form]
    assert found(checked(tmp_path, frame(content) if name.endswith("zst") else content, name)) == [("A", line)]


def test_a_character_of_utf16_may_span_two_frames(tmp_path):
    content = LOG.encode("utf-16")
    assert found(checked(tmp_path, frame(content[:7]) + frame(content[7:]), "a.zst")) == [("A", 2)]


def test_blank_lines_are_neither_records_nor_the_header(tmp_path):
    stream = STREAM + "    header: true\n"
    keys = {"B": "on: [$header]", "C": "when: 'log.lines == 2 && log.first.line == 2'"}
    assert found(checked(tmp_path, f"\n{LOG}\n".encode(), stream=stream, **keys)) == [("A", 3), ("B", 2), ("C", None)]


UNREAD = {
    "invalid": (
        "a.jsonl",
        f"{GOOD}\n{BAD[:-1]},}}\n".encode(),
        "line 2: it is not JSON: JSON allows no trailing comma",
    ),
    "comment": ("a.jsonl", f"# today\n{GOOD}\n".encode(), "line 1: it is not JSON: JSON allows no comments"),
    "fence": ("a.jsonl", f"```json\n{GOOD}\n```\n".encode(), "line 1: it is not JSON: a Markdown code fence"),
    "indented": ("a.jsonl", f"[\n{GOOD}\n]\n".encode(), "line 1: it is not JSON: its value goes on in the next line"),
    "list": ("a.jsonl", f"[{GOOD},{BAD}]".encode(), "line 1: it is a list, and each record needs a line"),
    "torn": ("a.jsonl", LOG[:-4].encode(), "line 2: the file ends in the middle of a record"),
    "torn utf-16": ("a.jsonl", LOG.encode("utf-16")[:-9], "line 2: the file ends in the middle of a record"),
    "latin-1": ("a.jsonl", b'{"type":"caf\xe9"}\n', "line 1: it is not JSON: the byte 0xE9 is not valid UTF-8"),
    "no mark": ("a.jsonl", LOG.encode("utf-16-le"), "line 1: it is not JSON: it holds a zero byte"),
    "cr": ("a.jsonl", LOG.replace("\n", "\r").encode(), "line 1: its lines end in CR"),
    "gzip": ("a.jsonl.gz", gzip.compress(LOG.encode()), "line 1: it is gzip"),
    "not zstd": ("a.zst", LOG.encode(), "line 1: no frame starts at byte 0"),
    "torn frame": ("a.zst", frame(f"{GOOD}\n".encode()) + frame(LOG.encode())[:9], "line 2: the file ends in the"),
}


@pytest.mark.parametrize("fault", UNREAD)
def test_an_unread_part_makes_the_run_incomplete(tmp_path, fault):
    name, content, cause = UNREAD[fault]
    report = checked(tmp_path, content, name)
    assert (report.status, report.exit_status()) == ("incomplete", 2)
    [failure] = report.failures
    assert failure.message.startswith(f"logs/{name} cannot be read: {cause}")
    assert "hunter2" not in failure.message


@pytest.mark.parametrize(
    ("keys", "deals_with"),
    [
        ("on: [$invalid]", {"invalid"}),
        ("on: \"['x', '$invalid']\"", {"invalid"}),
        ("when: log.torn != null", {"torn"}),
        ("when: log.fault != null", {"gzip"}),
        ("on: [good], when: has(event.value.error) && event.value.error", set()),
    ],
)
@pytest.mark.parametrize("fault", ["invalid", "torn", "gzip"])
def test_a_policy_deals_only_with_the_fault_that_it_reads(tmp_path, fault, keys, deals_with):
    name, content, _ = UNREAD[fault]
    assert checked(tmp_path, content, name, B=keys).status == ("broken" if fault in deals_with else "incomplete")


def test_the_findings_around_an_invalid_line_are_kept(tmp_path):
    report = checked(tmp_path, f"{BAD}\nnot json\n{BAD}\n".encode())
    assert ([finding.line for finding in report.findings], len(report.failures)) == ([1, 3], 1)


def test_outside_a_scope_a_failure_on_a_record_names_the_file(tmp_path):
    stream = "sources: {log: {records: logs/a.jsonl}}\nstreams: {event: {from: log, key: event.value.type}}"
    report = checked(tmp_path, f"{GOOD}\n".encode(), stream=stream, B="on: [good], when: event.value.n > 0")
    assert report.failures[0].message.startswith("logs/a.jsonl: line 1: no key `n`")


def test_a_header_that_is_not_json_is_not_covered_by_invalid(tmp_path):
    report = checked(tmp_path, b"oops\n", stream=STREAM + "    header: true\n", B="on: [$invalid]")
    assert report.status == "incomplete"


@pytest.mark.parametrize(
    "condition",
    [
        "has(log.first.?value.orValue({}).x)",
        "log.lines > 9",
        "log.frames > 9",
        "log.torn != null",
        "log.torn_text != null",
        "!log.ends_in_newline",
        "log.text_digest == ''",
    ],
)
def test_a_policy_without_a_stream_is_stopped_too(tmp_path, condition):
    write(tmp_path, {"a.gz": UNREAD["gzip"][1]})
    policy = write_policy(tmp_path, "sources: {log: {records: a.gz}}" + rules(A=f'when: "{condition}"'))
    assert check(tmp_path, policy).status == "incomplete"


@pytest.mark.parametrize("fault", sorted(UNREAD.keys() - {"fence", "indented"}))
@pytest.mark.parametrize("from_end", ["true", "{containing: t}"])
def test_so_is_one_that_reads_only_the_end(tmp_path, fault, from_end):
    name, content, cause = UNREAD[fault]
    state = f"state: {{last: {{from_end: {from_end}, initial: null, updates: [{{on: [$any], set: event.key}}]}}}}"
    write(tmp_path, {f"logs/{name}": content})
    report = check(tmp_path, write_policy(tmp_path, STREAM + state + rules(A="when: last == 'bad'")))
    assert report.failures[0].message.startswith(f"logs/{name} cannot be read: {cause}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_rule_can_read_a_torn_last_line(tmp_path, encoding):
    keys = "when: log.torn != null, message: '{log.torn.line} {log.torn.size} {log.torn_text}'"
    [finding] = checked(tmp_path, f'{GOOD}\n{{"ty'.encode(encoding), B=keys).findings
    assert finding.message == f'2 {4 if encoding == "utf-8" else 8} {{"ty'


def test_strict_reading_is_a_choice(tmp_path):
    content = f"{GOOD}\n\n{BAD}".encode("utf-8-sig")
    keys = {"B": "on: [$invalid]", "C": "when: log.torn != null"}
    strict, lenient = (STREAM.replace("'logs/*'", f"'logs/*', strict: {word}") for word in ("true", "false"))
    as_written, as_meant = [("B", 1), ("B", 2), ("C", None)], [("A", 3)]
    assert found(checked(tmp_path, content, stream=strict, **keys)) == as_written
    assert found(checked(tmp_path, content, **keys)) == as_meant
    keys["D"] = "when: log.fault != null"
    assert found(checked(tmp_path, content, **keys)) == as_written
    assert found(checked(tmp_path, content, stream=lenient, **keys)) == as_meant


@pytest.mark.parametrize("processes", [1, 2])
def test_a_failure_comes_back_from_workers_and_is_never_remembered_as_a_pass(tmp_path, monkeypatch, processes):
    monkeypatch.setattr(batch, "BYTES_PER_PROCESS", 1)
    write(tmp_path, {f"logs/{fault}.jsonl": UNREAD[fault][1] for fault in ("invalid", "torn", "gzip")})
    policy = write_policy(tmp_path, STREAM + rules(A=ON_BAD))
    for _ in range(2):
        failures = check(tmp_path, policy, processes=processes).failures
        assert [failure.scope for failure in failures] == ["gzip.jsonl", "invalid.jsonl", "torn.jsonl"]


def test_the_limit_on_nesting_does_not_depend_on_the_stack(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_NESTING", 300)
    report = checked(tmp_path, b'{"type":"' + b"x" * 20_000 + b'","a":' + b"[" * 300 + b"]" * 300 + b"}\n")
    assert "nested more than 300 levels" in report.failures[0].message
