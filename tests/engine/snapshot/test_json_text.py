import json
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from policy_check.snapshot import json_text
from policy_check.snapshot.json_text import outline, tidy

TEXT = st.text(alphabet='a*"\\/{}[],: \né书🚧', max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=10,
)


def assert_outline(lines, found, value):
    keys = list(value) if isinstance(value, dict) else list(range(len(value))) if isinstance(value, list) else []
    assert list(found.children) == keys
    for key, child in found.children.items():
        start = json.dumps(key) + ":" if isinstance(key, str) else json.dumps(value[key])[0]
        assert lines[child.line - 1].lstrip().startswith(start)
        assert_outline(lines, child, value[key])


@given(VALUES)
def test_an_outline_has_the_line_of_every_key_and_item(value):
    text = json.dumps(value, indent=2)
    assert_outline(text.split("\n"), outline(text), value)


@given(VALUES, st.sampled_from([None, 2]))
def test_tidying_leaves_valid_json_as_it_is(value, indent):
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    assert tidy(text) == text


@given(VALUES)
def test_tidying_undoes_a_comment_on_every_line(value):
    text = json.dumps(value, indent=2, ensure_ascii=False)
    assert tidy(text.replace("\n", ' // "a", ]\n  /* // */\n')) == text


def depth_of(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else 1 + max(map(depth_of, inner), default=0)


@given(VALUES, st.integers(1, 9))
def test_depth_is_exact_wherever_the_pieces_are_cut(value, piece_size):
    data, depth = json.dumps([value]).encode(), depth_of([value])
    with patch.object(json_text, "_PIECE_SIZE", piece_size):
        assert (json_text.is_deeper(data, depth - 1), json_text.is_deeper(data, depth)) == (True, False)
