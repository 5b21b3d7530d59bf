import pytest

from policy_check.base.errors import EvaluationError
from support.expressions import evaluate

ORDER = {"id": "count", "(note)": "text", "lines": [{"sku": "string", "(gift)": True}]}
PAYMENT = {"$by": "method", "card": {"digits": "string"}, "cash": {}}


def misfit(value, shape):
    return evaluate("misfit(value, shape)", value=value, shape=shape)


def misfits(value, shape):
    return evaluate("misfits(value, shape)", value=value, shape=shape)


@pytest.mark.parametrize(
    ("shape", "fitting", "others"),
    [
        ("any", [None, [], 0], []),
        ("bool", [True, False], [0, "true"]),
        ("number", [0, 1.5], [True, "1"]),
        ("whole", [-1, 7.0, 2**53 - 1], [1.5, 2**53, True, float("inf")]),
        ("count", [0], [-1, False]),
        ("positive", [1], [0, True]),
        ("-1..5", [-1, 2.0, 5], [-2, 6, 0.5, True, "1"]),
        ({"gaps": ["0..9"]}, [{"gaps": [0, 9]}], [{"gaps": [10]}, {"gaps": [-1]}, {"gaps": [True]}]),
        ("string", [""], [None]),
        ("text", ["a"], ["", 1]),
        ("list", [[None]], [{}, "ab"]),
        ("map", [{"a": 1}], [[]]),
        ("=on|off", ["on", "off"], ["o", "on|off", ["on"]]),
        (True, [True], [1]),
        (1, [1], [True, 2]),
        (None, [None], [False]),
        (["string"], [[], ["a"]], ["a", ["a", 1]]),
        (["whole"], [[-1, 2.0]], [[1, True], [2**53]]),
    ],
)
def test_a_shape_takes_just_its_own_values(shape, fitting, others):
    assert [value for value in [*fitting, *others] if misfit(value, shape) is None] == fitting


def test_a_range_that_runs_backwards_is_a_mistake():
    with pytest.raises(EvaluationError, match="no number is in the range"):
        misfit({"a": 1}, {"a": "9..0"})


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"id": 1, "lines": [{"sku": "a"}]}, None),
        ([], "it is not a map"),
        ({"lines": []}, "`id` is missing"),
        ({"id": 1, "lines": [], "note": None}, "`note` is not a string with something in it"),
        ({"id": 1, "lines": [], "price": 3}, "`price` is not expected"),
        ({"id": 1, "lines": [{"sku": "a"}, {"sku": "b", "gift": False}]}, "`lines[1].gift` is not true"),
    ],
)
def test_a_misfit_names_the_place_and_never_the_value(value, expected):
    assert misfit(value, ORDER) == expected


def test_three_dots_give_the_shape_of_all_other_keys():
    shape = {"name": "string", "...": "number"}
    assert misfit({"name": "a", "x": 1}, shape) is None
    assert misfit({"name": "a", "x": "1"}, shape) == "`x` is not a number"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"method": "cash"}, None),
        ({"method": "card"}, "`digits` is missing"),
        ({"method": "barter"}, "`method` is not `card` or `cash`"),
        ({"method": []}, "`method` is not `card` or `cash`"),
        ({}, "`method` is missing"),
        (None, "it is not a map"),
    ],
)
def test_a_tag_chooses_the_shape(value, expected):
    assert misfit(value, PAYMENT) == expected


def test_three_dots_give_the_shape_for_all_other_tags():
    assert misfit({"method": "barter", "goats": 2}, PAYMENT | {"...": {"...": "any"}}) is None


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ("strng", "did you mean `string`"),
        (["string", "count"], "not 2 shapes"),
        ({"$by": "method", "card": "string"}, "a map for each value"),
    ],
)
def test_a_mistake_in_the_shape_is_an_error(shape, message):
    with pytest.raises(EvaluationError, match=message):
        misfit(None, shape)


def test_shapes_that_are_built_on_the_fly_are_never_mistaken_for_each_other():
    assert evaluate("range(3000).all(n, misfit({'a': n}, {'a': n}) == null)") is True


def test_misfits_lists_every_place_with_what_a_repair_needs():
    shape = {"id": "count", "(note)": "text", "lines": [{"$by": "kind", "book": {"title": "text"}}]}
    value = {"note": None, "lines": [{"kind": "book", "title": "Emma", "mine": 1}, {"kind": "pen"}]}
    assert [(each["keys"], each["problem"], each["required"], each["shape"]) for each in misfits(value, shape)] == [
        (["id"], "missing", True, "count"),
        (["note"], "wrong", False, "text"),
        (["lines", 0, "mine"], "unexpected", False, None),
        (["lines", 1, "kind"], "wrong", True, "=book"),
    ]
    assert misfits(value, shape)[0]["message"] == misfit(value, shape)
    assert misfits({"id": 1, "lines": []}, shape) == []


def test_a_choice_may_allow_a_map_without_its_tag():
    shape = {"$by": "kind", "book": {"title": "text"}, "...": {"(kind)": "any"}}
    assert [misfit(value, shape) for value in ({}, {"kind": 7}, {"kind": "book"})] == [None, None, "`title` is missing"]
