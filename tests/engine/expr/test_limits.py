import itertools
from contextlib import nullcontext

import pytest

from policy_check.base.errors import LimitError
from policy_check.expr.budget import Budget, allow_for_input
from policy_check.expr.compiler import Program
from policy_check.expr.errors import ExpressionError
from policy_check.expr.library import matching
from policy_check.expr.parser import parse
from support.expressions import evaluate, load

# Small to build, and enormous to read through.
SHARED_HALVES = "range(60).fold(tree, i, [], [tree, tree])"


@pytest.mark.parametrize(
    "text",
    [
        "range(60).fold(text, i, 'a', text + text)",
        "range(60).fold(list, i, [1], list + list)",
        "range(60).fold(list, i, [1], list.flatMap(x, [x, x]))",
        "range(60).fold(list, i, [1], [list, list].flatten())",
        "range(60).fold(text, i, 'aa', text.replace('a', text))",
        "range(60).fold(text, i, 'aa', text.replaceAll('.+', '$0$0'))",
        "range(60).fold(text, i, 'aa', [text, text].join())",
        "range(60).fold(text, i, '\"', toJson(text))",
        "range(1000000000000)",
        "'a'.padStart(1000000000000)",
        "cel.bind(l, range(1000), l.all(a, l.all(b, l.all(c, true))))",
        f"{SHARED_HALVES} == {SHARED_HALVES}",
        f"show({SHARED_HALVES})",
        f"toJson({SHARED_HALVES})",
        f"[{SHARED_HALVES}].distinct()",
        f"[{SHARED_HALVES}].sort()",
        f"jmespath([1], '{' | '.join(['[@, @][]'] * 60)}')",
    ],
)
def test_runaway_work_stops_at_the_budget(text):
    with pytest.raises(LimitError, match="1,000,000 steps"):
        evaluate(f"isBool({text}) || true", Budget(1_000_000))


def test_functions_that_double_each_other_stop_at_the_budget():
    program = Program([], {f"f{n}": 0 for n in range(61)})
    for n in range(60):
        program.define(f"f{n}", [], parse(f"f{n + 1}() && f{n + 1}()"))
    program.define("f60", [], parse("true"))
    budget = Budget(1_000_000)
    with budget.renewed(), pytest.raises(LimitError):
        load(program, budget).call("f0", {})


def test_failing_steps_that_double_each_other_stop_at_the_budget():
    steps = "".join(f"cel.bind(x{n + 1}, x{n} || x{n}, " for n in range(35))
    with pytest.raises(LimitError):
        evaluate(f"cel.bind(x0, {{}}.a, {steps}x35{')' * 36}", Budget(1_000_000))


def test_each_budget_starts_afresh():
    budget = Budget(50_000)
    for _ in range(3):
        assert evaluate("size(range(1000))", budget) == 1000


@pytest.mark.parametrize(("sizes", "steps"), [([1] * 4096, 2), ([16 << 20], 3), ([1 << 30] * 2, 10)])
def test_the_budget_grows_with_what_was_read_up_to_a_limit(sizes, steps):
    budget = Budget(1 << 20)
    with budget.renewed():
        for size in sizes:
            allow_for_input(size)
        assert budget.left + budget.reserve == budget.steps == steps << 20


def test_a_grown_budget_builds_no_larger_value():
    budget = Budget(1_000_000)
    with budget.renewed():
        allow_for_input(1 << 30)
    assert evaluate("range(5).all(n, size('a'.padStart(900000)) > 0)", budget)
    with pytest.raises(LimitError, match="for one value"):
        evaluate("'a'.padStart(2000000)", budget)


@pytest.mark.parametrize(("tick", "size", "is_refused"), [(0, 0, False), (0.04, 0, True), (0.04, 16 << 20, False)])
def test_slow_steps_stop_at_the_time_limit_which_grows_too(monkeypatch, tick, size, is_refused):
    monkeypatch.setattr("policy_check.expr.budget.thread_time", itertools.count(step=tick).__next__)
    budget = Budget()
    with budget.renewed():
        allow_for_input(size)
    with pytest.raises(LimitError, match="of processor time") if is_refused else nullcontext():
        evaluate("range(50).all(n, size('a'.padStart(300000)) > 0)", budget)


def test_one_long_pause_is_not_held_against_an_expression(monkeypatch):
    monkeypatch.setattr("policy_check.expr.budget.thread_time", itertools.chain([0], itertools.repeat(60)).__next__)
    assert evaluate("range(50).all(n, size('a'.padStart(300000)) > 0)")


def test_each_refusal_lowers_the_budget_for_the_rest_of_the_run():
    budget = Budget(6_400_000)
    for steps in ("6,400,000", "800,000", "100,000", "100,000"):
        with pytest.raises(LimitError, match=f"of {steps} steps"):
            evaluate("range(1000000)", budget)
    assert evaluate("size(range(1000))", budget) == 1000


def test_a_catastrophic_regex_stops_at_the_time_limit(monkeypatch):
    monkeypatch.setattr(matching, "REGEX_SECONDS", 0.02)
    for call in ("matches", "findAll"):
        with pytest.raises(LimitError, match="regular expression"):
            evaluate(f"isBool(text.{call}('^(a|aa)+$')) || true", text="a" * 80 + "!")


def test_a_value_nested_too_deeply_is_a_limit():
    with pytest.raises(LimitError, match="nested too deeply"):
        evaluate("toJson(range(5000).fold(list, i, [], [list]))")


@pytest.mark.parametrize("text", ["[" * 5000 + "]" * 5000, "!" * 5000 + "true", "1" + " + 1" * 5000, "a" + ".b" * 5000])
def test_an_expression_nested_too_deeply_is_refused(text):
    with pytest.raises(ExpressionError, match="nested more than 100 deep"):
        parse(text)


def test_an_expression_whose_code_would_explode_is_refused():
    text = "t"
    for _ in range(30):
        text = f"cel.bind(x, {text}, t ? x : x)"
    with pytest.raises(ExpressionError, match="too large to compile"):
        evaluate(text, t=True)


def test_more_loops_than_python_can_nest_still_compile():
    assert evaluate("[1].exists(x, " * 20 + "cel.bind(y, x, y == 1 && y > 0)" + " && x > 0)" * 20) is True


def test_a_long_chain_of_cases_compiles():
    assert evaluate("".join(f"n == {case} ? {-case} : " for case in range(95)) + "0", n=94) == -94


def test_a_long_chain_of_steps_compiles():
    steps = "".join(f"cel.bind(x{n + 1}, x{n} > 0 ? x{n} + 1 : 0, " for n in range(40))
    assert evaluate(f"{steps}x40{')' * 40}", x0=1) == 41
