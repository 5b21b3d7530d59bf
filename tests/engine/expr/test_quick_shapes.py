from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from policy_check.engine.expr.library import quick_shapes, shapes

SCALARS = [None, True, False, 0, 1, -1, 2**53 - 1, 2**53, 10**400, 1.0, 0.5, "", "a", "1", "\ud800"]
words = st.sampled_from(["any", "bool", "number", "whole", "count", "positive", "string", "text", "map", "=a|b"])
inner_shapes = words | words.map(lambda word: [word]) | st.just(True) | st.fixed_dictionaries({"a": words})
closed_shapes = st.dictionaries(st.sampled_from(["a", "(a)", "(b)"]), inner_shapes, min_size=1, max_size=2)
scalars = st.sampled_from(SCALARS)
inner_values = scalars | st.lists(scalars, max_size=2) | st.fixed_dictionaries({"a": scalars})
values = st.dictionaries(st.sampled_from(["a", "a", "b", "field0", 1, "\ud800"]), inner_values, max_size=2)


@settings(max_examples=200)
@given(closed_shapes, st.lists(values | inner_values, min_size=20, max_size=20))
def test_the_quick_test_changes_no_answer(shape, samples):
    quick = [shapes.misfit(value, shape) for value in samples]
    with patch.object(quick_shapes, "quick_type", return_value=None):
        same_shape = dict(shape)
        assert quick == [shapes.misfit(value, same_shape) for value in samples]
