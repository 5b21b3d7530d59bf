"""A fast path changes how long a check takes, and nothing else."""

import json
import math
import random
from pathlib import Path

import pytest

from policy_check import check
from policy_check.base.folders import cache_folder
from policy_check.evaluate.streams import fast_path
from policy_check.evaluate.streams.plans import USES_BEFORE_FAST_PATH, Planner
from policy_check.evaluate.streams.single_pass import StreamPass
from policy_check.expr.codegen import writer
from policy_check.expr.library import matching
from policy_check.policy.streams import specialising
from support.policies import write
from support.random_expressions import DATA, expression
from support.streams import check_log, fast_paths_from, found, log_policy, rules, text_of, typed

COUNTED = "state: {seen: {initial: 0, updates: [{on: [$any], add: 1}]}}" + rules(
    A="on: [$any], when: has(event.value.bad)", B="when: seen > 0, subject: '{seen}'"
)


@pytest.fixture
def examined(monkeypatch):
    """One entry for each record that went through the rules one by one."""
    records, examine = [], StreamPass._examine
    monkeypatch.setattr(StreamPass, "_examine", lambda self: records.append(1) or examine(self))
    return records


def long_log():
    return text_of(*typed("note") * (fast_path.RECORDS_BEFORE_COMPILING + 99), {"type": "note", "bad": 1})


def results(report):
    return [(f.code, f.line, f.subject) for f in report.findings], report.failures, report.outputs


def test_after_enough_records_only_a_faulty_one_is_examined(tmp_path, examined):
    total = fast_path.RECORDS_BEFORE_COMPILING + 100
    report = check_log(tmp_path, COUNTED, long_log())
    assert results(report)[0] == [("A", total, str(total)), ("B", None, str(total))]
    assert fast_path.RECORDS_BEFORE_COMPILING <= len(examined) <= total - 90


def test_a_later_run_needs_neither_to_wait_nor_to_compile(tmp_path, examined, monkeypatch):
    first = check_log(tmp_path, COUNTED, long_log(), cache=False)
    examined.clear()
    monkeypatch.delattr(specialising, "compile_fast_path")
    assert results(check_log(tmp_path, COUNTED, long_log(), cache=False)) == results(first)
    assert len(examined) <= USES_BEFORE_FAST_PATH


def test_a_damaged_fast_path_is_compiled_again(tmp_path, examined):
    first = check_log(tmp_path, COUNTED, long_log(), cache=False)
    (entry,) = Path(cache_folder(), "fast-paths").iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert results(check_log(tmp_path, COUNTED, long_log(), cache=False)) == results(first)
    assert len(examined) > 2 * fast_path.RECORDS_BEFORE_COMPILING


def test_rules_too_large_for_one_function_still_run(tmp_path, examined, monkeypatch):
    first = check_log(tmp_path, COUNTED, typed("a", "a"), cache=False)
    monkeypatch.setattr(writer, "MAX_GENERATED_LINES", 2)
    with fast_paths_from(1):
        assert results(check_log(tmp_path, COUNTED, typed("a", "a"), cache=False)) == results(first)
    assert len(examined) == 4


@fast_paths_from(1)
def test_a_fixed_value_that_fails_counts_only_where_a_record_reads_it(tmp_path):
    body = rules(A="on: [$any], when: 'has(event.value.odd) ? int(event.key) > 0 : false'")
    assert found(check_log(tmp_path, body, typed("a", "a"))) == []
    (failure,) = check_log(tmp_path, body, [*typed("a"), {"type": "a", "odd": 1}]).failures
    assert failure.message.startswith("line 2: ")


@fast_paths_from(1)
def test_a_fixed_value_is_computed_once_in_a_fast_path_too(tmp_path, monkeypatch):
    searches, first = [], matching._first
    monkeypatch.setattr(matching, "_first", lambda *given: searches.append(1) or first(*given))
    # On a busy machine the search's time would use up the fast path's share of the budget.
    monkeypatch.setattr(matching, "_charge_time", lambda *_: None)
    body = rules(A="on: [$any], when: \"event.line > 1 && event.key.matches('z')\"")
    assert (found(check_log(tmp_path, body, typed("a") * 5)), len(searches)) == ([], 1)


@fast_paths_from(1)
def test_a_plan_serves_another_log_only_if_all_that_it_read_is_the_same(tmp_path, monkeypatch):
    made, bodies = [], Planner._bodies
    monkeypatch.setattr(Planner, "_bodies", lambda *given: made.append(1) or bodies(*given))
    marks = {"a": 1, "b": 1, "c": True, "d": "s", "e": "s"}
    write(tmp_path, {f"logs/{name}.jsonl": text_of({"type": "x", "mark": mark}) for name, mark in marks.items()})
    body = "views: {mark: log.first.value.mark}" + rules(A="on: [x], when: mark != 1")
    report = check(tmp_path, log_policy(tmp_path, body))
    assert [finding.scope for finding in report.findings] == ["c.jsonl", "d.jsonl", "e.jsonl"]
    assert len(made) == 3


def test_a_plan_serves_a_log_whose_map_has_the_very_same_entries(tmp_path, monkeypatch):
    made, bodies = [], Planner._bodies
    monkeypatch.setattr(Planner, "_bodies", lambda *given: made.append(1) or bodies(*given))
    marks = {"a": 1, "b": 1, "c": True}
    write(tmp_path, {f"logs/{name}.jsonl": text_of({"type": "x", "mark": mark}) for name, mark in marks.items()})
    body = "views: {marks: {value: {own: log.first.value.mark}}}" + rules(A="on: [x], when: marks.own != 1")
    report = check(tmp_path, log_policy(tmp_path, body))
    assert [finding.scope for finding in report.findings] == ["c.jsonl"]
    assert len(made) == 2


@pytest.mark.parametrize("use", [math.inf, 3])
def test_a_fast_path_does_not_spare_a_record_the_limit(tmp_path, use):
    """A loop is charged for all of its body, of which the fast path has folded most away."""
    unused = " || ".join(f"[a, b] == [{number}, 0]" for number in range(20))
    when = f"event.value.l.exists(a, event.value.l.exists(b, event.key == 'x' ? a != b : {unused}))"
    log = [{"type": "x", "l": [0] * size} for size in (1, 1, 1, 1000)]
    with fast_paths_from(use):
        (failure,) = check_log(tmp_path, rules(A=f'on: [x], when: "{when}"'), log).failures
    assert "more than the limit" in failure.message


def random_policy(rng):
    """Each name of the expressions is a part of the record, fixed for the file or the key, or state."""
    views, state = {}, {"kept": {"initial": [], "updates": []}}
    for name, value in DATA.items():
        match rng.choice(["record", "record", "file", "key", "state"]):
            case "record":
                views[name] = f"event.value.{name}"
            case "file":
                views[name] = f"log.first.value.{name}"
            case "key":
                views[name] = f"event.key == 'a' ? log.first.value.{name} : {json.dumps(value)}"
            case "state":
                state[name] = {"initial": value, "updates": [{"on": ["a"], "set": f"event.value.{name}"}]}
    views |= {f"test{number}": expression(rng, "bool", 1) for number in range(3)}

    def condition():
        tests = [f"{sign}test{number}" for sign in ("", "!") for number in range(3)]
        parts = rng.sample([expression(rng, "bool", 2), "t", "!t", "n > 0", "isString(s)", *tests], rng.randint(1, 3))
        return rng.choice([" && ", " || "]).join(parts)

    state["kept"]["updates"].append({"on": ["$any"], "when": condition(), "append": expression(rng, "any", 2)})
    checks = [{"when": condition(), "unless": condition()} for _ in range(2)]
    sections = {"views": views, "state": state, "modes": {"default": {"output": {"kept": "kept"}}}}
    text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in sections.items())
    return text + rules(A=f"on: [$any], when: {json.dumps(condition())}, checks: {json.dumps(checks)}")


def random_record(rng):
    changes = {"n": rng.randrange(-1, 3), "t": rng.random() < 0.5, "s": rng.choice("ab"), "l": [rng.randrange(3)]}
    oddity = {rng.choice(list(DATA)): rng.choice(list(DATA.values()))} if rng.random() < 0.2 else {}
    return {"type": rng.choice("ab"), **DATA, **changes, **oddity}


def test_random_rules_and_updates_come_to_the_same_either_way(tmp_path, examined):
    rng, policies, records, by_fast_paths = random.Random(1), 40, 30, 0
    for _ in range(policies):
        body, log = random_policy(rng), text_of(*(random_record(rng) for _ in range(records)))
        with fast_paths_from(math.inf):
            expected = results(check_log(tmp_path, body, log, cache=False, audit=False))
        examined.clear()
        with fast_paths_from(rng.choice([1, 3, 5])):
            assert results(check_log(tmp_path, body, log, cache=False, audit=False)) == expected, body
        by_fast_paths += records - len(examined)
    assert by_fast_paths > policies * records / 5
