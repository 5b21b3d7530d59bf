import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy_check.repair.edit.json_edit import set_value, unset_key
from policy_check.repair.errors import RepairError

SCALARS = st.none() | st.booleans() | st.integers(-3, 3) | st.text('a"\\é:,{\n ', max_size=3)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text('ab":', max_size=2), inner, max_size=4),
    max_leaves=12,
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n  "a": 1\n}\n', '{\n  "a": 1,\n  "b": {\n    "c": [\n      2\n    ]\n  }\n}\n'),
        ('{\r\n\t"a": 1\r\n}', '{\r\n\t"a": 1,\r\n\t"b": {\r\n\t\t"c": [\r\n\t\t\t2\r\n\t\t]\r\n\t}\r\n}'),
        ('{"a":1}\n', '{"a":1,"b":{"c":[2]}}\n'),
        ('{ "a": 1 }', '{ "a": 1, "b": {"c": [2]} }'),
        ('{\n    "b" : {}\n}', '{\n    "b" : {\n        "c" : [\n            2\n        ]\n    }\n}'),
        ('{\n  "b": {"x": 1},\n  "a": 1\n}', '{\n  "b": {"x": 1, "c": [2]},\n  "a": 1\n}'),
    ],
    ids=["two spaces", "tabs and CRLF", "compact", "padded", "empty object", "one-line object"],
)
def test_a_new_key_goes_last_and_is_laid_out_like_its_neighbours(before, after):
    assert set_value(before, ["b", "c"], [2]) == after


def test_values_that_stay_keep_their_spelling():
    text = '{"n": 1.0e2, "big": 12345678901234567890123, "inf": 1e999, "s": "\\u00e9\\/", "x": 1}'
    assert set_value(text, ["x"], 2) == text.replace('"x": 1', '"x": 2')
    assert set_value(text, ["n"], 100) == text
    assert set_value(text, ["big"], 12345678901234567890123.0) == text


def test_true_is_not_one():
    assert set_value("[1, 0]", [], [True, 0]) == "[true, 0]"


def test_setting_a_whole_list_rewrites_only_the_item_that_changed():
    text = '[\n  {"id":"a",  "n": 1.50},\n  {"n": 2, "id": "b"},\n\n  { "id": "c" }\n]'
    value = [{"id": "a", "n": 1.5}, {"id": "b", "n": 3}, {"id": "c"}]
    assert set_value(text, [], value) == text.replace('"n": 2', '"n": 3')


def test_items_keep_their_text_when_others_come_and_go():
    assert (
        set_value('[ {"a":  1}, 2.50, [ 3 ] ]', [], [[3], "new", {"a": 1}, None]) == '[ [ 3 ], "new", {"a":  1}, null ]'
    )


def test_items_made_from_one_are_laid_out_like_it():
    text = '[\n  {\n    "id": "a",\n    "files": ["x", "y"]\n  }\n]'
    halves = [{"id": "a1", "files": ["x"]}, {"files": ["y"], "id": "a"}]
    assert set_value(text, [], halves) == (
        '[\n  {\n    "id": "a1",\n    "files": ["x"]\n  },\n  {\n    "id": "a",\n    "files": ["y"]\n  }\n]'
    )


def test_new_text_is_escaped_only_where_the_file_escapes_its_own():
    assert set_value('{"a": "b"}', ["c"], "中文") == '{"a": "b", "c": "中文"}'
    assert set_value('{"a": "\\u00e9"}', ["c"], "é") == '{"a": "\\u00e9", "c": "\\u00e9"}'
    assert set_value('{"a": "b"}', ["a"], "\ud800") == '{"a": "\\ud800"}'


def test_of_a_repeated_key_the_last_is_set_and_all_are_unset():
    assert set_value('{"a": 1, "a": 2}', ["a"], 3) == '{"a": 1, "a": 3}'
    assert unset_key('{"a": 1, "b": 0, "a": 2}', ["a"]) == '{"b": 0}'


@pytest.mark.parametrize(
    ("keys", "after"),
    [
        (["a"], '{\n  "b": [1, 2],\n  "c": {"d": 0}\n}'),
        (["c"], '{\n  "a": 1,\n  "b": [1, 2]\n}'),
        (["b", 0], '{\n  "a": 1,\n  "b": [2],\n  "c": {"d": 0}\n}'),
        (["c", "d"], '{\n  "a": 1,\n  "b": [1, 2],\n  "c": {}\n}'),
    ],
)
def test_unsetting_takes_the_comma_too(keys, after):
    assert unset_key('{\n  "a": 1,\n  "b": [1, 2],\n  "c": {"d": 0}\n}', keys) == after


@pytest.mark.parametrize("keys", [["x"], ["x", "y"], ["a", "y"], ["b", 5]])
def test_unsetting_what_is_not_there_changes_nothing(keys):
    assert unset_key('{"a": 1, "b": []}', keys) == '{"a": 1, "b": []}'


@pytest.mark.parametrize(
    ("text", "keys", "value", "cause"),
    [
        ('{"a": 1 2}', ["a"], 2, "not valid JSON.*line 1 column 9"),
        ('{"a": NaN}', ["a"], 2, "NaN is not a JSON value"),
        ("{} {}", ["a"], 2, "Extra data"),
        ('{"a": 1}', ["a", "b"], 2, r'value at \["a"\] is not an object'),
        ("[]", [1], 2, "room for item 1"),
        ("{}", ["a"], float("nan"), "cannot be written as JSON"),
        ("[" * 100_000, [], 1, "not valid JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_edit_that_cannot_be_made_says_why(text, keys, value, cause):
    with pytest.raises(RepairError, match=cause):
        set_value(text, keys, value)


@given(VALUES, VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_the_edited_text_always_means_the_new_value(old, new, indent):
    edited = set_value(json.dumps({"k": old}, indent=indent), ["k"], new)
    assert json.dumps(json.loads(edited), sort_keys=True) == json.dumps({"k": new}, sort_keys=True)
    assert ("\n" in edited) == (indent is not None)
    assert set_value(edited, ["k"], new) == edited


def test_a_number_that_is_set_from_elsewhere_in_the_text_keeps_its_spelling():
    text = '{"a":123456789012345678901234,"b":1.10}'
    assert set_value(text, ["c"], [1.2345678901234569e23, 1.1]) == text[:-1] + ',"c":[123456789012345678901234,1.10]}'
