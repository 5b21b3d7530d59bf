import pytest

from policy_check import check
from policy_check.base.errors import PolicyCheckError
from support.policies import write_policy
from support.streams import log_policy, rules

COUNT = "state: {count: {initial: 0, updates: [{on: [$any], add: 1}]}}"


def state(initial, update):
    return f"state: {{s: {{initial: {initial}, updates: [{{on: [a], {update}}}]}}}}"


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (rules(A="on: [a], when: event.valeu"), "a record has no `valeu`(?s:.*)did you mean `value`"),
        (rules(A="on: [a], when: event.type == 1"), "what the line holds is `event.value`"),
        (rules(A="on: [a], let: {known: event.line}, when: knwon > 1"), "did you mean `known`"),
        (rules(A="on: [$all]"), r"`\$all` is not a special key"),
        (rules(A="on: event.value.types"), "cannot read `event`"),
        (rules(A="when: event.line > 1"), "is evaluated after the last one"),
        ("views: {row: event.value}" + rules(A="when: row == 1"), "is evaluated after the last one"),
        ("views: {unused: event.value.size(1)}", "takes 0 arguments"),
        ("functions: {f: {args: [x], value: event.line}}" + rules(A="on: [a], when: f() > 1"), "`f` takes 1 argument"),
        (rules(A="settle: [{severity: info}]"), "only a finding on a record is settled"),
        (rules(A="final: log.exists"), "without `on`, this is `true` or `false`"),
        (state(0, "when: true"), "this update does nothing"),
        (state(0, "add: 1, set: 2"), "cannot be used together"),
        (state(0, "append: 1"), "whose `initial` is a list"),
        (state(0, "set: 1, value: 2"), "`set` takes no `value`"),
        (state("[]", "splice: 0, value: []"), "`splice` needs `count`"),
        (state("0, keep_last: 1", "set: 1"), "only a list can be bounded"),
        (state("[], keep_last: size(s)", "append: 1"), "cannot read `s`"),
        (state(0, "set: 1, requires: [B]"), "no rule with `on` has the code `B`"),
    ],
)
def test_a_mistake_is_found_at_load(tmp_path, body, problem):
    with pytest.raises(PolicyCheckError, match=rf"policy\.yaml:\d+:\d+: (?s:.*){problem}"):
        check(tmp_path, log_policy(tmp_path, body))


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (COUNT, "there is no stream to update this state"),
        (rules(A="on: [a], subject: a"), "there is no stream for this to run on"),
        ("state: {a: {stream: b, initial: 0, updates: []}}", "there is no stream `b`"),
        (f"streams: {{a: {{from: null, key: count}}}}\n{COUNT}", "key cannot depend on `count`"),
        (f"streams: {{a: {{from: null}}}}\nsources: {{x: {{text: '{{count}}'}}}}\n{COUNT}", "cannot read `count`"),
    ],
)
def test_a_mistake_about_the_stream_itself_is_found_at_load(tmp_path, body, problem):
    with pytest.raises(PolicyCheckError, match=problem):
        check(tmp_path, write_policy(tmp_path, body))


def test_a_rule_too_long_to_compile_is_refused_with_advice(tmp_path):
    checks = ", ".join(f"{{when: event.line == {number}}}" for number in range(400))
    with pytest.raises(PolicyCheckError, match="has too many `checks`"):
        check(tmp_path, log_policy(tmp_path, rules(A=f"on: [a], checks: [{checks}]")))
