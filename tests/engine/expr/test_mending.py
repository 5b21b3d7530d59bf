import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy_check.base import limits
from support.expressions import evaluate


def mend(text):
    return evaluate("mendJson(text).orValue(null)", text=text)


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "desk"\n"open": false}',
        "{'name': 'desk', 'open': False}",
        "{name: desk, open: false,}",
        "{“name”：“desk”，“open”：false}",
        '{"name" = "desk"; "open" = false}',
        '{\n"name" "desk",\n"open": false}',
        '{"name": "desk,\n"open": false}',
        '```json\n{"name": "desk", # the front: one\n"open": false}\n```',
        '{"name": "desk", "open": false}\0\0',
    ],
)
def test_a_common_slip_costs_nothing(text):
    mended = mend(text)
    assert json.loads(mended["text"]) == {"name": "desk", "open": False}
    assert (mended["lost"], mended["regrouped"]) == ([], False)


def test_long_numbers_backslashes_and_the_indentation_are_kept():
    mended = mend('{\n\t"id": 123456789012345678901234\n\t"dir": "C:\\Users\\new"\n}')
    assert mended["text"] == '{\n\t"id": 123456789012345678901234,\n\t"dir": "C:\\\\Users\\\\new"\n}\n'


@pytest.mark.parametrize(
    "text",
    [
        '{"size": 1 "size": 2}',
        '{"size": NaN}',
        '{"size": , "open": true}',
        '{"size": 0.12345678901234567890123 "open": true}',
    ],
)
def test_a_value_that_is_dropped_invented_or_rounded_is_named(text):
    assert mend(text)["lost"] == ["size"]


def test_a_guess_at_where_a_bracket_belongs_is_told():
    assert mend('{"desk": {"open": true, "name": "library"}')["regrouped"]


@pytest.mark.parametrize("text", ["", "hello", "[1" + " 1" * limits.MAX_MENDED_JSON_LENGTH + "]"], ids=len)
def test_some_texts_cannot_be_mended(text):
    assert mend(text) is None


NAMES = st.text("abc_", min_size=1, max_size=4)
SCALARS = st.none() | st.booleans() | st.integers() | st.text("ab 1,:{}'\"\\/#é", max_size=6)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(NAMES, SCALARS | st.dictionaries(NAMES, SCALARS, max_size=3), min_size=1, max_size=4), st.data())
def test_a_lost_mark_changes_no_value_unannounced(value, data):
    text = json.dumps(value, indent=2)
    ends_of_lines = [at for at, mark in enumerate(text) if mark in ",{}" and text[at + 1 : at + 2] in ("\n", "")]
    at = data.draw(st.sampled_from(ends_of_lines))
    mended = mend(text[:at] + text[at + 1 :])
    assert mended is None or mended["lost"] or mended["regrouped"] or json.loads(mended["text"]) == value


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [("goal: 'Loans: the desk'", True), ("", True), ("goal: Loans: the desk", False), ("\0", False)],
)
def test_yaml_syntax_is_checked(text, is_valid):
    assert evaluate("isYaml(text)", text=text) is is_valid
