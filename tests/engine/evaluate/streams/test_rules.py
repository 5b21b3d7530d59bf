import pytest

from policy_check.base import limits
from policy_check.snapshot.records.lines import LineReader
from support.frames import frame, framed
from support.streams import check_log, found, rules, text_of, typed

pytestmark = pytest.mark.usefixtures("every_way")

MIXED = text_of(*typed("a", "b"), [], *typed("$header")) + "oops\n" + text_of(*typed("a"))
LAST_COMMIT = "state: {last_commit: {initial: 0, updates: [{on: [commit], set: event.line}]}}"


@pytest.mark.parametrize(
    ("on", "lines"),
    [
        ("[a]", [6]),
        ("[b, $invalid]", [2, 5]),
        ("[$any]", [2, 3, 4, 6]),
        ("$header", [1]),
        ("\"params.types + ['a']\"", [2, 6]),
    ],
)
def test_on_chooses_the_records(tmp_path, on, lines):
    body = "params: {types: {default: [b], description: Types.}}" + rules(A=f"on: {on}", B="on: $invalid, when: false")
    assert found(check_log(tmp_path, body, MIXED, "header: true")) == [("A", line) for line in lines]


def test_a_record_tells_its_fields(tmp_path):
    body = rules(A="on: [$any, $invalid], details: {whole: event, torn: event.torn, error: event.error}")
    log = frame('{"type":"a","n":7.0}\n?\n') + frame('{"type":"a","n":7.0}\n{')[:-1]
    first, invalid, last = (finding.details for finding in check_log(tmp_path, body, log).findings)
    assert first["whole"] == {
        "value": {"type": "a", "n": 7},
        "error": None,
        "key": "a",
        "path": "logs/a.jsonl.zstd",
        "line": 1,
        "torn": False,
        "text": '{"type":"a","n":7.0}',
        "repeats": None,
    }
    assert (invalid["error"], invalid["whole"]["key"]) == ("expecting value at column 1", None)
    assert (last["torn"], last["error"], last["whole"]["repeats"]) == (True, None, 1)


def test_json_that_only_javascript_reads_reaches_the_rules(tmp_path):
    log = '{"type":"a"}\n{"type":"a","s":"\\ud800"}\n{"type":"a","s":' + "[" * 1500 + "]" * 1500 + "}\n"
    assert found(check_log(tmp_path, rules(A="on: [a], when: has(event.value.s)"), log)) == [("A", 2), ("A", 3)]


def test_views_and_functions_follow_the_record(tmp_path):
    body = """
params: {limits: {default: {a: 1, b: 5}, description: Limits.}}
views:
  row: event.value
  limit: params.limits[event.key]
  excess: row.n - limit
functions:
  is_over: {args: [by], value: excess >= by}
""" + rules(A="on: [$any], when: is_over(1), message: '{excess} over {limit}'")
    log = [{"type": kind, "n": n} for kind, n in [("a", 1), ("b", 3), ("a", 3), ("b", 6), ("a", 0)]]
    assert [finding.message for finding in check_log(tmp_path, body, log).findings] == ["2 over 1", "1 over 5"]


def test_a_variable_may_hide_the_record_or_a_view(tmp_path):
    when = "row.all.exists(event, event.key == n + 1) && [2].all(row, row > n)"
    body = "views: {row: event.value}" + rules(A=f"on: [$any], let: {{n: 'size(params)'}}, when: '{when}'")
    assert found(check_log(tmp_path, body, [{"all": [{"key": 0}]}, {"all": [{"key": 1}]}])) == [("A", 2)]


def test_a_fixed_condition_is_decided_before_the_others(tmp_path):
    body = rules(A="on: [$any], let: {kind: event.key}, when: [event.value.n > 0, \"kind == 'counted'\"]")
    assert found(check_log(tmp_path, body, [{"type": "other"}, {"type": "counted", "n": 1}])) == [("A", 2)]


def test_the_first_check_that_fires_ends_the_rule_on_that_record(tmp_path):
    body = rules(A="checks: [{on: [a], message: one}, {on: [$any], message: two}]")
    assert [finding.message for finding in check_log(tmp_path, body, typed("a", "b")).findings] == ["one", "two"]


@pytest.mark.parametrize(("overrides", "first"), [("", [("A", 2)]), ("overrides: {rules: {A: off}}", [])])
def test_requires_skips_only_the_record_that_failed(tmp_path, overrides, first):
    body = overrides + rules(
        A="on: [$any], when: '!has(event.value.n)'",
        B="on: [never], requires: [A]",
        C="on: [$any], requires: [B], when: event.value.n > 1",
        D="requires: [C], when: log.exists",
    )
    assert found(check_log(tmp_path, body, [{"n": 1}, {}, {"n": 2}])) == [*first, ("C", 3)]


def test_a_rule_about_the_file_can_skip_or_stop_those_on_records(tmp_path):
    body = rules(A="when: log.torn != null, at: log", B="on: [$any], requires: [A]", C="on: [$any]")
    assert found(check_log(tmp_path, body, framed({}) + b"x")) == [("A", None), ("C", 1)]
    body = rules(A="when: log.lines == 1, final: true", B="on: [$any], when: event.value.missing")
    assert found(check_log(tmp_path, body, [{}])) == [("A", None)]


def test_a_final_rule_alone_goes_on(tmp_path):
    body = rules(A="on: [$any]", B="on: [soft, hard], final: event.key == 'hard'", C="on: [$any]", D="when: log.exists")
    expected = [("A", 1), ("A", 2), ("B", 1), ("B", 2), ("B", 4), ("C", 1)]
    assert found(check_log(tmp_path, body, typed("soft", "hard", "x", "soft"))) == expected


def test_settling_sees_the_end_of_the_file(tmp_path):
    settle = (
        "[{when: finding.details.spare, severity: off},"
        " {when: last_commit < finding.line, severity: warning, message: '{finding.message}, late'}]"
    )
    body = LAST_COMMIT + rules(
        A=f"on: [bad, spare], message: bad, details: {{spare: event.key == 'spare'}}, settle: {settle}"
    )
    report = check_log(tmp_path, body, typed("bad", "commit", "bad", "spare"))
    assert [(f.line, f.severity, f.message) for f in report.findings] == [
        (1, "error", "bad"),
        (3, "warning", "bad, late"),
    ]


def test_settling_never_raises_a_severity(tmp_path):
    body = "overrides: {rules: {A: info}}" + rules(A="on: [$any], settle: [{severity: warning}]")
    assert [finding.severity for finding in check_log(tmp_path, body, [{}]).findings] == ["info"]


def test_findings_share_the_streams_details(tmp_path):
    report = check_log(tmp_path, rules(A="on: [$any], details: {b: 2}"), [{"a": 1}, {}], "details: {a: event.value.a}")
    assert [finding.details for finding in report.findings] == [{"a": 1, "b": 2}, {"a": None, "b": 2}]


def test_one_subject_is_one_finding(tmp_path):
    (finding,) = check_log(tmp_path, rules(A="on: [a], subject: same"), typed("b", "a", "a", "a")).findings
    assert (finding.line, finding.details) == (2, {"occurrences": 3})


def test_subjects_beyond_the_limit_are_counted(tmp_path):
    findings = check_log(tmp_path, rules(A="on: [$any]"), "1\n" * (limits.MAX_SUBJECTS_PER_STREAM + 50)).findings
    assert (len(findings), findings[-1].details) == (limits.MAX_SUBJECTS_PER_STREAM, {"unlisted": 50})


def test_a_rule_that_fails_on_one_record_goes_on_and_cannot_pass(tmp_path):
    body = rules(A="on: [$any], when: event.value.n > 1", B="on: [$any], requires: [A]")
    report = check_log(tmp_path, body, [{"n": 0}, {}, {}, {"n": 2}])
    assert [(finding.code, finding.line) for finding in report.findings] == [("A", 4), ("B", 1)]
    (failure,) = report.failures
    assert (failure.code, failure.scope, report.exit_status()) == ("A", "a.jsonl.zstd", 2)
    assert failure.message.startswith("line 2: ")
    assert "policy.yaml:" in failure.message


@pytest.mark.parametrize("keys", ["on: [$any], when: log.first.value.version > 1", "on: log.name"])
def test_a_fixed_part_that_fails_is_a_failure_too(tmp_path, keys):
    assert [failure.code for failure in check_log(tmp_path, rules(A=keys), [{}]).failures] == ["A"]


def test_a_limit_ends_the_pass_and_keeps_what_it_found(tmp_path):
    report = check_log(tmp_path, rules(A="on: [$any]"), "1\n" + "[" * 20_000 + "\n2\n")
    assert [finding.line for finding in report.findings] == [1]
    assert ["line 2: it is nested more than" in failure.message for failure in report.failures] == [True]


def test_all_rules_and_frame_facts_share_one_pass(tmp_path, monkeypatch):
    passes, complete_lines = [], LineReader.complete_lines
    monkeypatch.setattr(LineReader, "complete_lines", lambda *given: passes.append(1) or complete_lines(*given))
    body = LAST_COMMIT + rules(A="when: log.frames == 2", B="on: [commit]", C="when: last_commit == 2")
    assert found(check_log(tmp_path, body, typed("a", "commit"))) == [("A", None), ("B", 2), ("C", None)]
    assert len(passes) == 1


def test_a_key_for_every_record_is_no_trouble(tmp_path):
    log = text_of(*typed(*map(str, range(2100)), "7"))
    assert found(check_log(tmp_path, rules(A="on: ['7']"), log)) == [("A", 8), ("A", 2101)]


@pytest.mark.parametrize(
    "keys",
    [
        "let: {n: event.value.n}, when: n > 0, checks: [{on: [a], when: n > 5}, {on: [b]}]",
        "when: n > 0, checks: [{on: [a], let: {n: event.value.n - 5}}, {on: [b], let: {n: event.value.n}}]",
        "when: item > 0, checks: [{on: [a], for: '[event.value.n - 5]'}, {on: [b], for: '[event.value.n]'}]",
    ],
)
def test_a_rules_condition_holds_for_each_check_in_its_own_terms(tmp_path, keys):
    # The first record of a key is always examined in full; later ones are screened.
    log = [{"type": kind, "n": n} for kind, n in [("a", 0), ("b", 0), ("a", 5), ("b", 0), ("a", 6), ("b", 1)]]
    assert found(check_log(tmp_path, rules(A=keys), log)) == [("A", 5), ("A", 6)]


def test_a_small_function_cannot_capture_its_callers_variables(tmp_path):
    body = "functions: {over: {args: [limit], value: 'event.value.all.filter(x, x > limit)'}}"
    body += rules(A="on: [$any], message: '{[1].map(x, over(x + 0))}'")
    assert [finding.message for finding in check_log(tmp_path, body, [{"all": [1, 2, 3]}]).findings] == ["2, 3"]
