import pytest

from policy_check import check
from support.policies import write, write_policy
from support.streams import check_log, found, rules, typed

pytestmark = pytest.mark.usefixtures("every_way")

NUMBERS = [{"type": "n", "n": n} for n in (1, 2, 3)]


def final(folder, state, log=NUMBERS, more=""):
    """The final value of the state `s`."""
    report = check_log(folder, f"state: {state}\nmodes: {{default: {{output: {{s: s}}}}}}{more}", log)
    assert report.failures == []
    return report.outputs["s"][0]


@pytest.mark.parametrize(
    ("initial", "update", "expected"),
    [
        ("null", "set: event.value.n", 3),
        ("10", "add: event.value.n", 16),
        ("{}", "put: \"'k'\", value: event.line", {"k": 3}),
        ("{}", "put: event.value.n, unless: event.line == 2", {"1": True, "3": True}),
        ("{n: 1, m: 2}", "remove: event.key", {"m": 2}),
        ("[0]", "append: {at: event.line}, when: event.line > 2", [0, {"at": 3}]),
        ("[], keep_first: 2", "append: event.line", [1, 2]),
        ("[], keep_last: 2", "append: event.line", [2, 3]),
        ("[], keep_last: 0", "append: event.line", []),
        ("[a, b, c]", "splice: 1, count: 1, value: [event.line, 0]", ["a", 3, 0, 0, 0, "c"]),
        ("[]", "for: [1, 2], as: k, let: {ten: k * 10}, when: k < event.line, append: ten", [10, 10, 20]),
    ],
)
def test_an_update_changes_its_state(tmp_path, initial, update, expected):
    assert final(tmp_path, f"{{s: {{initial: {initial}, updates: [{{on: [n], {update}}}]}}}}") == expected


@pytest.mark.parametrize("order", [1, -1])
def test_updates_see_the_state_from_before_the_record(tmp_path, order):
    states = [
        "s: {initial: [], updates: [{on: [n], append: t}]}",
        "t: {initial: 0, updates: [{on: [n], add: size(s)}]}",
    ]
    assert final(tmp_path, "{" + ", ".join(states[::order]) + "}") == [0, 0, 1]


def test_one_states_updates_are_applied_in_order(tmp_path):
    updates = "[{on: [n], set: []}, {on: [n], append: size(s)}, {on: [n], append: event.line}]"
    assert final(tmp_path, f"{{s: {{initial: [], updates: {updates}}}}}") == [2, 3]


@pytest.mark.parametrize("value", ["{was: seen}", "wrapped", "wrap(seen)", "'[1].map(x, wrapped)[0]'"])
def test_stored_state_is_not_changed_by_later_updates(tmp_path, value):
    state = f"""
      seen: {{initial: [], updates: [{{on: [n], append: event.line}}]}}
      s: {{initial: [], updates: [{{on: [n], append: {value}}}]}}"""
    more = "\nviews: {wrapped: wrap(seen)}\nfunctions: {wrap: {args: [list], value: {was: list}}}"
    assert final(tmp_path, state, more=more) == [{"was": []}, {"was": [1]}, {"was": [1, 2]}]


def test_each_file_starts_afresh(tmp_path):
    write(tmp_path, {"logs/b.jsonl": '{"type":"n"}\n'})
    assert final(tmp_path, "{s: {initial: [], updates: [{on: [n], append: event.line}]}}") == [1, 2, 3]
    assert check(tmp_path, tmp_path / "policy.yaml").outputs["s"] == [[1, 2, 3], [1]]


def test_a_rule_sees_the_state_before_its_record(tmp_path):
    body = "state: {open: {initial: false, updates: [{on: [start, end], set: event.key == 'start'}]}}"
    body += rules(A="on: [start], when: open", B="when: open")
    assert found(check_log(tmp_path, body, typed("start", "end", "start", "start"))) == [("A", 4), ("B", None)]


@pytest.mark.parametrize(("key", "expected"), [("requires", [1, 3]), ("if_fired", [2])])
def test_an_update_may_depend_on_a_rule(tmp_path, key, expected):
    state = f"{{s: {{initial: [], updates: [{{on: [n], {key}: [A], append: event.line}}]}}}}"
    assert final(tmp_path, state, more=rules(A="on: [n], when: event.line == 2")) == expected


def test_state_is_kept_after_a_final_rule(tmp_path):
    state = "{s: {initial: [], updates: [{on: [n], requires: [B], append: event.line}]}}"
    more = rules(A="on: [n], when: event.line == 1, final: true", B="on: [n], when: event.line == 2")
    assert final(tmp_path, state, more=more) == [1, 3]


def test_state_that_nothing_reads_is_not_maintained(tmp_path):
    body = "state: {s: {initial: 0, updates: [{on: [n], add: event.value.missing}]}}\nmodes: {sum: {output: {s: s}}}"
    assert found(check_log(tmp_path, body + rules(A="on: [n], when: event.line == 1"), NUMBERS)) == [("A", 1)]
    (failure,) = check(tmp_path, tmp_path / "policy.yaml", options={"sum": True}).failures
    assert (failure.code, failure.message[:8]) == ("an update of `s`", "line 1: ")


@pytest.mark.parametrize(
    ("initial", "update", "cause"),
    [
        ("0", "add: event.key", "cannot add a string to an int"),
        ("{}", "put: event.value", "key"),
        ("[]", "splice: 0, count: 1, value: []", "cannot replace 1 items from index 0 in a list of 0"),
        ("[], keep_last: 1", "set: 1", "must be a list"),
    ],
)
def test_an_update_that_cannot_be_applied_is_a_failure(tmp_path, initial, update, cause):
    body = f"state: {{s: {{initial: {initial}, updates: [{{on: [n], {update}}}]}}}}" + rules(A="when: s == 1")
    assert [cause in failure.message for failure in check_log(tmp_path, body, NUMBERS).failures] == [True]


@pytest.mark.parametrize(("name", "count"), [("a.jsonl", 2), ("none", 0)])
def test_a_stream_needs_no_scope_and_no_file(tmp_path, name, count):
    body = f"""
    sources: {{logs: {{records: '*.jsonl'}}}}
    streams:
      event:
        from: logs.find(log, log.name == '{name}')
    state: {{count: {{initial: 0, updates: [{{on: [$any], add: 1}}]}}}}
    modes: {{default: {{output: {{count: count}}}}}}
    """
    write(tmp_path, {"a.jsonl": "1\n2\n"})
    assert check(tmp_path, write_policy(tmp_path, body)).outputs == {"count": count}


def test_an_update_stops_at_the_item_that_cannot_be_applied(tmp_path):
    body = "state: {total: {initial: 0, updates: [{on: [x], for: event.value.l, add: item}, {on: [x], add: 10}]}}"
    report = check_log(
        tmp_path, body + rules(A="when: total > 0, subject: '{total}'"), [{"type": "x", "l": [1, "a", 2]}]
    )
    assert ([finding.subject for finding in report.findings], len(report.failures)) == (["11"], 1)


def test_a_state_need_not_keep_the_type_of_its_initial_value(tmp_path):
    body = "functions: {size: {args: [x], text: s}}\nstate: {n: {initial: 0, updates: [{on: [x], set: size(1)}]}}"
    (failure,) = check_log(tmp_path, body + rules(A="on: [x], when: n < 0"), [{"type": "x"}] * 2).failures
    assert "cannot compare string and int" in failure.message
