import pytest

from policy_check.expr.analysis import called_functions, free_names, selected_keys, walk, warnings
from policy_check.expr.nodes import Name
from policy_check.expr.parser import parse, parse_template


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a.b + f(c)[d]", {"a", "c", "d"}),
        ("a.map(x, x > b, x + c)", {"a", "b", "c"}),
        ("x.map(x, x)", {"x"}),
        ("cel.bind(x, x, x)", {"x"}),
        ("cel.bind(x, 1, x)", set()),
        ("a.fold(acc, x, acc, acc + x)", {"a", "acc"}),
        ("{a: b, ?c: d}", {"a", "b", "c", "d"}),
        ("graph.order(g)", {"g"}),
    ],
)
def test_free_names_leave_out_the_bound_ones(text, names):
    assert free_names(parse(text)) == names


def test_walk_goes_through_a_template_from_left_to_right():
    assert [node.name for node in walk(parse_template("{a} and {b + c}")) if isinstance(node, Name)] == ["a", "b", "c"]


def test_called_functions_leave_out_methods():
    assert called_functions(parse("f(g(a).h())")) == {"f", "g"}


def test_selected_keys_skip_a_variable_that_hides_the_name():
    node = parse("params.a.b + (has(params.c) ? l.map(params, params.d) : params.?e)")
    assert [found.key for found in selected_keys(node, "params")] == ["a", "c", "e"]


@pytest.mark.parametrize("text", ["size(a) / size(b) > 0.7", "0.5 <= a / size(b)", "a.count(x, x) / n == 0.5"])
def test_integer_division_compared_with_a_double_is_warned_of(text):
    (warning,) = warnings(parse(text))
    assert warning.span.start == text.index("/")


@pytest.mark.parametrize("text", ["double(a) / double(b) > 0.7", "size(a) / 2 > 1", "size(a) > 0.7"])
def test_sound_division_is_not_warned_of(text):
    assert warnings(parse(text)) == []
