import pytest

from support.cli import run, run_json
from support.frames import framed
from support.policies import write
from support.streams import log_policy, typed

POLICY = """
views: {row: event.value, twice: count * 2}
state: {count: {initial: 0, updates: [{on: [a], add: 1}]}}
"""


@pytest.fixture
def arguments(tmp_path):
    write(tmp_path, {"logs/a.jsonl.zstd": framed(*typed("a", "b", "a"))})
    return [tmp_path, "--policy", log_policy(tmp_path, POLICY)]


def test_eval_sees_the_final_state_and_the_frames(arguments):
    assert run_json("eval", "[twice, log.frames]", *arguments).json == {"a.jsonl.zstd": [4, 3]}


def test_eval_says_why_it_has_no_record(arguments):
    result = run("eval", "row", *arguments)
    assert (result.status, "only while a record is checked" in result.err) == (2, True)


def test_a_snapshot_has_the_final_state_and_leaves_out_what_needs_a_record(arguments):
    names = run_json("snapshot", *arguments).json["log"]["a.jsonl.zstd"]
    assert (sorted(names), names["count"], names["log"]["frames"]) == (["count", "log", "twice"], 2, 3)
