import itertools
import pickle

import pytest

from policy_check.base.errors import EvaluationError
from policy_check.base.lazy import LazyMap, field
from policy_check.expr.budget import Budget
from policy_check.expr.compiler import Program
from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Constant, Index
from policy_check.expr.parser import parse
from policy_check.expr.runtime import Module
from support.expressions import evaluate, load, marked, run, typed


class Note(LazyMap):
    secret = "hidden"

    @field
    def title(self):
        return "Monday"


class Counting(dict):
    """An environment that counts how often `costly` is read."""

    reads = 0

    def __missing__(self, name):
        self.reads += 1
        return 5


def outcome(text, /, **names):
    try:
        return typed(evaluate(text, **names))
    except EvaluationError:
        return "error"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("true == 1", False),
        ("0 != false", True),
        ("1 in [true]", False),
        ("[1] == [true]", False),
        ("{'a': [1]} == {'a': [1.0]}", True),
        ("true in {1: 'a'}", False),
        ("-7 / 2", -3),
        ("1 / 2", 0),
        ("-7 % 2", -1),
        ("1.0 / 0.0", float("inf")),
        ("1.0 / -0.0", float("-inf")),
        ("0.0 / 0.0 == 0.0 / 0.0", False),
        ("9223372036854775807 < 9223372036854775808.0", False),
        (r"'a\n'.matches('a$')", False),
        (r"'٣'.matches('\\d')", False),
    ],
)
def test_cel_wins_where_python_gives_another_value(text, value):
    assert outcome(text) == typed(value)


@pytest.mark.parametrize(
    "text",
    [
        *("true + 1", "true > 0", "1 + 1.0", "'a' * 2", "'a' in 'abc'", "[1] < [2]", "[1, 2][-1]", "'ab'[0]"),
        *("[1, 2][true]", "{1: 'a'}[true]", "[] ? 1 : 2", "1 && true", "!null", "'ab'.map(c, c)", "int(' 1')"),
        *("int('1_0')", "int('٣')", "{'a': 1, 'a': 2}", "{true: 1}", "9223372036854775807 + 1"),
    ],
)
def test_cel_fails_where_python_gives_a_value(text):
    assert outcome(text) == "error"


LITERALS = ["null", "true", "0", "1", "-1", "1.0", "'a'", "['a']", "[1]", "{'a': 1}", "{1: 2}"]


@pytest.mark.parametrize(
    "form", ["A == B", "A != B", "A < B", "A >= B", "A + B", "A * B", "A in B", "A[B]", "[?A[?B]]"]
)
def test_knowing_a_type_in_advance_changes_no_result(form):
    def spelt(left, right):
        return form.replace("A", f"({left})").replace("B", f"({right})")

    for left, right in itertools.product(LITERALS, repeat=2):
        names = {"a": evaluate(left), "b": evaluate(right)}
        results = [outcome(spelt(*sides), **names) for sides in itertools.product([left, "a"], [right, "b"])]
        assert results == [results[0]] * 4, spelt(left, right)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[1, 2].flatMap(x, [x, x])", [1, 1, 2, 2]),
        ("[1, 2, 3].flatMap(i, x, cel.bind(y, x * 2, i == 1 ? [] : [y]))", [2, 6]),
        ("['bb', 'c', 'a'].sortBy(x, size(x))", ["c", "a", "bb"]),
        ("['bb', 'c', 'a'].sortBy(x, [size(x), x])", ["a", "c", "bb"]),
        ("['bb', 'c', 'a'].groupBy(x, size(x))", {2: ["bb"], 1: ["c", "a"]}),
        ("['bb', 'c', 'a'].indexBy(x, size(x))", {2: "bb", 1: "c"}),
        ("[1, 2, 3].find(x, x > 1)", 2),
        ("[1, 2, 3].findLast(x, x < 3)", 2),
        ("[1].find(x, x > 1)", None),
        ("{'a': 1, 'b': 2}.count(k, v, v > 1)", 1),
        ("[5, 6, 7].filter(i, x, i != 1)", [5, 7]),
        ("[1, 2, 3].fold(text, x, '', text + string(x))", "123"),
        ("[1, 2].map(x, [3].map(x, x) + [x])", [[3, 1], [3, 2]]),
        ("[[1], 'a', [2]].exists(x, x[0] == 2)", True),
    ],
)
def test_macros_give_their_value(text, value):
    assert outcome(text) == typed(value)


@pytest.mark.parametrize("data", [None, 7, "text", [1], {}, {"a": None}, {"a": "text"}, {"a": [1]}])
def test_optional_steps_tolerate_data_of_any_shape(data):
    assert evaluate("[x.?a.?b.orValue(0), x[?'a'][?3].orValue(0), has(x.b), has(x.?a.b)]", x=data) == [
        0,
        0,
        False,
        False,
    ]


def test_a_lazy_map_is_a_map_like_any_other():
    text = "[n.title, n.?title.value(), has(n.title), 'title' in n, size(n), n.map(k, k), n == {'title': 'Monday'}]"
    assert evaluate(text, n=Note()) == ["Monday", "Monday", True, True, 1, ["title"], True]


@pytest.mark.parametrize("text", ["n.secret", "n.__class__", "n.FIELDS", "'a'.__class__", "n.?title.value.upper"])
def test_a_key_is_never_an_attribute(text):
    assert outcome(text, n=Note()) == "error"


def test_no_text_of_a_policy_becomes_code():
    odd = "'\"\n); raise SystemExit #"
    program = Program([], {})
    program.define(odd, ["env", "type", "budget"], parse("type.map(len, {'import os': len + env + budget})"))
    (compiled,) = program.build().code
    assert load(program).call(odd, {}, 1, [2], 3) == [{"import os": 6}]
    assert "import os" not in compiled.co_consts[0].co_consts
    assert run(Index(Constant({odd: 1}), Constant(odd))) == 1


@pytest.mark.parametrize(
    ("body", "reads"),
    [
        ("1", 0),
        ("false && x > 0", 0),
        ("[].map(i, x)", 0),
        ("x + x", 1),
        ("[1, 2, 3].map(i, x + i)", 1),
        ("x < 0 || x < 1 || cel.bind(y, x + x, y < 0 || y > 0)", 1),
    ],
)
@pytest.mark.parametrize("value", ["costly", "[costly]" + ".map(i, i + 0)" * 10 + "[0]"], ids=["short", "long"])
def test_a_bound_value_is_computed_when_first_read_and_once(value, body, reads):
    program, env = Program(["costly"], {}), Counting()
    program.define("main", [], parse(f"cel.bind(x, {value}, {body})"))
    load(program).call("main", env)
    assert env.reads == reads


def test_a_bound_value_sees_the_scope_where_it_was_written():
    assert evaluate("[1, 2].map(a, cel.bind(b, a, [10].map(a, a + b)))") == [[11], [12]]


def test_a_bound_value_that_fails_fails_at_each_read():
    assert outcome("cel.bind(x, 1 / 0, x > 0 || x < 0)") == "error"
    assert evaluate("cel.bind(x, 1 / 0, x > 0 || true)") is True


def test_a_function_may_be_defined_after_its_caller_and_hides_the_library():
    program = Program(["base"], {"size": 1})
    program.define("main", [], parse("[size('ab'), 'ab'.size()]"))
    program.define("size", ["text"], parse("base + text"))
    assert load(program).call("main", {"base": "_"}) == ["_ab", 2]


def test_a_failed_definition_leaves_the_program_usable():
    program = Program([], {})
    with pytest.raises(ExpressionError):
        program.define("bad", [], parse("[1].map(x, y)"))
    program.define("good", [], parse("1"))
    assert load(program).call("good", {}) == 1


@pytest.mark.parametrize(
    ("text", "at", "message", "hint"),
    [
        ("size(note)", "note", "unknown name `note`", "did you mean `notes`?"),
        ("notes == True", "True", "unknown name `True`", "did you mean `true`?"),
        ("cel.bind(unread, oops, 1)", "oops", "unknown name `oops`", ""),
        ("urgency", "urgency", "`urgency` is a function", "call it: `urgency(...)`"),
        ("len(notes)", "len", "unknown function `len`", "did you mean `size`?"),
        ("urgancy(1)", "urgancy", "unknown function `urgancy`", "did you mean `urgency`?"),
        ("all(notes)", "all", "unknown function `all`", "write `list.all(x, test)`"),
        ("urgency(1, 2)", "urgency", "`urgency` takes 1 argument, not 2", ""),
        ("'a'.substring()", "substring", "`.substring` takes 1 to 2 arguments, not 0", ""),
        ("'a'.matches('(a')", "'(a'", "bad regular expression: missing )", ""),
        ("jmespath(notes, 'a[')", "'a['", "bad JMESPath query: Invalid jmespath expression: Incomplete expression", ""),
    ],
)
def test_a_mistake_is_found_before_anything_runs(text, at, message, hint):
    with pytest.raises(ExpressionError) as caught:
        Program(["notes"], {"urgency": 1}).define("main", [], parse(text))
    assert (marked(text, caught.value.span), caught.value.message, caught.value.hint) == (at, message, hint)


def test_a_long_variable_does_not_keep_a_type_that_held_only_where_it_was_first_read():
    long = "".join(f"n == {number} ? x : " for number in range(12)) + "x"
    with pytest.raises(EvaluationError, match="cannot compare bool and int"):
        evaluate(f"cel.bind(x, y, cel.bind(v, {long}, isInt(x) ? v < 0 : v < 1))", n=0, y=False)


def test_flat_maps_nest_deeper_than_pythons_loops():
    assert evaluate("[1].flatMap(a, " * 25 + "[a]" + ")" * 25) == [1]


def test_a_loop_may_come_to_nothing_but_an_unread_variable():
    assert evaluate("[1].flatMap(a, cel.bind(b, a, cel.bind(c, a + 1, [])))") == []


def test_a_rare_definition_can_call_a_usual_one_and_its_errors_keep_their_place():
    program = Program([], {"twice": 1})
    program.define("rare", ["x"], parse("twice(x.n)", origin=7))
    program.define("twice", ["n"], parse("n * 2"))
    module = Module(pickle.loads(pickle.dumps(program.build(rare=["rare"]))), Budget())
    assert module.call("twice", {}, 1) == 2
    assert module.call("rare", {}, {"n": 2}) == 4
    with pytest.raises(EvaluationError) as raised:
        module.call("rare", {}, {})
    assert raised.value.span == (7, 8, 9)
