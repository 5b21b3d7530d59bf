import json

from hypothesis import given
from hypothesis import strategies as st

from policy_check.engine.snapshot.json_spans import scan

TEXT = st.text(alphabet='a"\\/{}[],: \né书🚧', max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=10,
)


def assert_spans(source, span, value):
    assert json.loads(source[span.start : span.end]) == value
    keys = list(value) if isinstance(value, dict) else list(range(len(value))) if isinstance(value, list) else []
    assert [child.key for child in span.children] == keys
    for child in span.children:
        if span.shape == "object":
            assert json.loads(source[child.key_start : child.key_end]) == child.key
        assert_spans(source, child, value[child.key])


@given(VALUES, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_every_span_holds_its_value_in_text_and_in_bytes(value, indent, escaped):
    text = json.dumps(value, indent=indent, ensure_ascii=escaped)
    for source in (text, text.encode()):
        assert_spans(source, scan(source), value)


def test_a_value_is_found_by_keys_and_the_last_of_a_repeated_key_counts():
    text = '{"a": [0], "a": [1, {"b": 2.50}]}'
    span = scan(text).find(["a", 1, "b"])
    assert text[span.start : span.end] == "2.50"
    assert scan(text).find(["a", "1"]) is None


def test_a_byte_order_mark_is_passed_over():
    text = '\ufeff{"a": 1}'
    assert (scan(text).start, scan(text.encode()).start) == (1, 3)


def test_deep_nesting_needs_no_recursion():
    assert scan("[" * 5000 + "]" * 5000).end == 10_000
