from types import MappingProxyType
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from policy_check.expr.library import quick_shapes, shapes
from policy_check.expr.library.lists import all_whole
from policy_check.expr.values import Option

SCALARS = [None, True, False, 0, 1, -1, 2**53 - 1, 2**53, 10**400, 1.0, 0.5, "", "a", "1", "\ud800", Option(1)]
words = st.sampled_from(
    ["any", "bool", "number", "whole", "count", "positive", "string", "text", "list", "map", "=a|b", "-1..0"]
)
inner_shapes = words | words.map(lambda word: [word]) | st.just(True) | st.fixed_dictionaries({"a": words})
map_shapes = st.dictionaries(st.sampled_from(["a", "(a)", "(b)", "..."]), inner_shapes, min_size=1, max_size=2)
scalars = st.sampled_from(SCALARS)
inner_maps = st.fixed_dictionaries({"a": scalars}, optional={"b": scalars})
inner_values = scalars | st.lists(scalars, max_size=2) | inner_maps | inner_maps.map(MappingProxyType)
values = st.dictionaries(st.sampled_from(["a", "a", "b", "field0", 1, "\ud800"]), inner_values, max_size=2)


@settings(max_examples=200)
@given(map_shapes, st.lists(values | inner_values, min_size=20, max_size=20))
def test_the_quick_test_changes_no_answer(shape, samples):
    quick = [shapes.misfit(value, shape) for value in samples]
    with patch.object(quick_shapes, "quickened", lambda shape, check: check):
        same_shape = dict(shape)
        assert quick == [shapes.misfit(value, same_shape) for value in samples]


@given(st.lists(scalars | st.integers(-3, 9), max_size=2), st.integers(-2, 2), st.integers(-2, 9))
def test_a_long_list_is_whole_exactly_if_a_short_one_is(items, low, high):
    assert all_whole(items * 40, low, high) == all_whole(items, low, high)
