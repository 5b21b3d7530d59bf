import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.snapshot.records.javascript_json import QuickParser, parse, parse_exactly

DEEP = 1500
TOKENS = [*'{}[]:," \r\t-.e0\\', '"a"', "17", "1.0", "true", "null", "NaN", "\\u00e9", "\\ud800", "é"]
almost_json = st.lists(st.sampled_from(TOKENS), max_size=9).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=6,
)
texts = almost_json | values.map(json.dumps)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        (b'{"a":1}\r', {"a": 1}),
        (b'{"a":1,"a":2}', {"a": 2}),
        (b'"\\ud800"', "\ud800"),
        (b'"a\xff"', "a\ufffd"),
        ('"\u2028\u0085"'.encode(), "\u2028\u0085"),
        (b"[7.0,1e3,0.5,1e300,-0.0]", [7, 1000, 0.5, 1e300, -0.0]),
        (b"-1e999", -math.inf),
        (b"9" * 5000, math.inf),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_javascript_accepts_is_read(line, value):
    assert repr(parse(line)) == repr((value, None))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"", "it is blank"),
        (b" \r", "it is blank"),
        (b"\xef\xbb\xbf{}", "it starts with a byte order mark"),
        (b"[NaN]", "NaN is not JSON"),
        (b'"a\tb"', "invalid control character at column 3"),
        (b'{"a":"b', "unterminated string at column 6"),
        (b"{}{}", "extra data at column 3"),
    ],
)
def test_what_javascript_refuses_has_a_cause(line, cause):
    assert parse(line) == (None, cause)


def test_a_few_lines_are_parsed_without_msgspec_and_many_with_it():
    parser = QuickParser(bytes_before_import=5)

    first, second = parser.for_lines([b"[1]"]), parser.for_lines([b"[2]"])

    assert (first.__module__, type(second.__self__).__module__) == (parse.__module__, "msgspec.json")


@pytest.mark.parametrize("bytes_before_import", [0, 1 << 30])
@pytest.mark.parametrize("line", [b"", b"{", b"[NaN]", b'"\xff"'])
def test_either_quick_parser_refuses_with_a_value_error(bytes_before_import, line):
    with pytest.raises(ValueError, match=r"."):
        QuickParser(bytes_before_import).for_lines([line])(line)


@given(texts)
def test_the_quick_parser_agrees_on_all_that_it_accepts(text):
    try:
        value = QuickParser(bytes_before_import=0).for_lines([])(text.encode())
    except (ValueError, RecursionError):
        return
    assert repr(parse_exactly(text.encode())) == repr((value, None))


@given(texts)
def test_depth_changes_nothing(text):
    expected, shallow_error = parse(f"[[[{text}]]]".encode())
    value, error = parse(("[" * (DEEP + 3) + text + "]" * (DEEP + 3)).encode())
    assert (error is None) == (shallow_error is None)
    if error is None:
        for _ in range(DEEP):
            (value,) = value
        assert repr(value) == repr(expected)


def test_endless_nesting_is_a_refusal():
    with pytest.raises(LimitError, match="levels deep"):
        parse(b"[" * (limits.MAX_RECORD_NESTING + 1))
