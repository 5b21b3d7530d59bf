from policy_check.base import limits
from policy_check.repair.edit import record_steps
from support.frames import frame, framed, unframed
from support.streams import check_log, found, rules, text_of

WRAP = """
state: {factor: {initial: 0, updates: [{on: [$any], add: 10}]}}
repairing: {unit: log}
repairs:
  wrap:
    description: Put the body into a list.
    safety: safe
    when: isString(event.value.body)
    steps:
      - {wrap_in_line: '{log.path}', line: event.line, keys: "['body']", before: '[', after: ']'}
      - {set_in_line: '{log.path}', line: event.line, keys: "['factor']", value: factor}
"""
BARE = "on: [$any], unless: isList(event.value.body), repair: wrap"


def test_a_repair_sees_each_record_with_the_state_of_its_time(tmp_path):
    sound, torn = frame('{"body":[]}\n', level=19), frame('{"body":[]}\n')[:-1]
    log = frame('{"body":"a"}\n') + sound + frame('{"body":"b"}\n') + torn
    policy = WRAP + rules(A=f"{BARE}, subject: same", T="when: log.torn != null")
    assert [code for code, _ in found(check_log(tmp_path, policy, log, repair=True))] == ["T"]
    repaired = (tmp_path / "logs/a.jsonl.zstd").read_bytes()
    assert sound in repaired
    assert repaired.endswith(torn)
    assert unframed(repaired[: -len(torn)]) == b'{"body":["a"],"factor":0}\n{"body":[]}\n{"body":["b"],"factor":20}\n'


def test_unlisted_occurrences_are_mended_in_the_same_rewrite(tmp_path, monkeypatch):
    rewrites, rewrite = [], record_steps.rewrite_plain
    monkeypatch.setattr(record_steps, "rewrite_plain", lambda *given: rewrites.append(1) or rewrite(*given))
    log = text_of({"body": "a"}) * (limits.MAX_SUBJECTS_PER_STREAM + 20)
    assert found(check_log(tmp_path, WRAP + rules(A=BARE), log, repair=True)) == []
    assert len(rewrites) == 1


def test_a_finding_is_repairable_if_its_record_is(tmp_path):
    report = check_log(tmp_path, WRAP + rules(A=BARE), framed({"body": 1}, {"body": "a"}))
    assert [finding.repairable for finding in report.findings] == [False, True]
