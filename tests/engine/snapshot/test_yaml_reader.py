import pytest
import yaml

from policy_check.base import limits
from policy_check.snapshot import yaml_reader
from policy_check.snapshot.yaml_reader import Position, YamlError, read_yaml


@pytest.fixture(autouse=True, params=["default parser", "Python parser"])
def parser(request, monkeypatch):
    if request.param == "Python parser":
        monkeypatch.setattr(yaml_reader, "_Parser", yaml.BaseLoader)


def error_of(text):
    with pytest.raises(YamlError) as raised:
        read_yaml(text)
    return raised.value


def test_only_true_false_null_and_numbers_are_typed():
    value = read_yaml("[true, False, null, ~, -7, 0x1F, 1.5, 1e3, '1', !!str 2]").value
    assert repr(value) == repr([True, False, None, None, -7, 31, 1.5, 1000.0, "1", "2"])


@pytest.mark.parametrize("word", ["on", "off", "no", "y", "2026-03-01", "1:30", "1_000", "1.0.0", ".nan", "1e999", "١"])
def test_other_words_stay_words(word):
    assert read_yaml(f"a: {word}").value == {"a": word}


def test_keys_are_strings_as_written():
    assert list(read_yaml("{01: a, true: b, null: c, 1.10: d}").value) == ["01", "true", "null", "1.10"]


def test_scalars_can_be_kept_as_written():
    assert read_yaml("a: [1.10, true]\nb:", scalars_as_text=True).value == {"a": ["1.10", "true"], "b": ""}


def test_the_last_of_repeated_keys_wins_where_they_are_allowed():
    data = read_yaml("a: 1\na: 2", allow_repeated_keys=True)
    assert (data.value, data.position(("a",)).line) == ({"a": 2}, 2)


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n"])
def test_an_empty_document_is_null(text):
    assert read_yaml(text).value is None


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    data = read_yaml("x: &x {a: 1, b: 1}\ny: &y {b: 2, c: 2}\nz:\n  a: 3\n  <<: [*x, *y]\n  '<<': 4")
    assert data.value["z"] == {"a": 3, "b": 1, "c": 2, "<<": 4}
    assert data.position(("z", "c")).line == 2


def test_merged_keys_keep_their_order_when_one_gets_a_new_value():
    assert list(read_yaml("x: &x {a: 1, b: 1}\ny: {<<: *x, c: 2, b: 2}").value["y"]) == ["a", "b", "c"]


def test_positions_give_line_column_and_style():
    data = read_yaml("rules:\n  - 名: 'x'\n    when: >-\n      a\n    at: b\n")
    assert data.position(("rules", 0, "名")) == Position(2, 7, "'")
    assert data.position(("rules", 0, "when")) == Position(3, 10, ">")
    assert data.position(("rules", 0, "at")) == Position(5, 8, None)
    assert data.position(("rules", 0, "at"), of_key=True) == Position(5, 4, None)


def test_an_absent_key_has_the_position_of_its_nearest_parent():
    data = read_yaml("a:\n  b: 1\n")
    assert data.position(("a", "gone", 3)) == data.position(("a",)) == Position(2, 2)
    assert data.position(("a", "b", "gone"), of_key=True) == Position(2, 2)


@pytest.mark.parametrize(
    ("text", "line", "column", "problem"),
    [
        ("a:\n\tb: 1", 2, 0, "a tab is used to indent"),
        ("a:\n  b: 1\n\tc: 2", 3, 0, "a tab is used to indent"),
        ("a:\xa01\nb: 2", 1, 2, "U+00A0 looks like a space"),
        ("a: 1\nb:\xa02\nc: 3", 2, 2, "U+00A0 looks like a space"),
        ("a: `b`", 1, 3, "cannot start with '`' unless it is in quotes"),
        ("a: b: c", 1, 4, "mapping values are not allowed"),
        ("a: 'b\n\nc: d\n", 4, 0, "that starts on line 1"),
        ("a: !item.ok", 1, 3, "`!item.ok` reads as a YAML tag"),
        ("a: !!python/name:len ''", 1, 3, "`!!python/name:len` reads as a YAML tag"),
        ("a: *b", 1, 3, "`*b` reads as an alias"),
        ("a: &a [*a]", 1, 7, "`*a` reads as an alias"),
        ("a: {{b}}", 1, 4, "cannot be a key"),
        ("<<: 1", 1, 0, "merges a map"),
        ("a: 1\n---\nb: 2", 2, 0, "a second document"),
        ("é: 1\nb: \x1b", 2, 3, "U+001B"),
        pytest.param("a: \udce9", 1, 3, "U+DCE9", id="surrogate"),
    ],
)
def test_an_error_says_where_and_why(text, line, column, problem):
    error = error_of(text)
    assert (error.line, error.column) == (line, column)
    assert problem in error.problem


@pytest.mark.parametrize("value", ['"\\U99999999"', '"\\U00199999"', "!%c0%80 b"])
def test_an_escape_that_stands_for_no_character_is_an_error(value):
    assert error_of(f"a: 1\nb: {value}").line == 2


@pytest.mark.parametrize("level", ["[{0}, {0}, {0}, {0}]", "{{<<: [{0}, {0}], a: {0}, b: {0}}}"])
def test_an_alias_bomb_is_refused(level):
    lines = ["v0: &v0 {}", *(f"v{n}: &v{n} {level.format(f'*v{n - 1}')}" for n in range(1, 40))]
    assert "aliases expand past the limit" in error_of("\n".join(lines)).problem


def test_many_aliases_of_a_long_text_are_refused():
    assert "aliases expand" in error_of(f"- &a {'x' * 10_000}\n" + "- *a\n" * 200).problem


@pytest.mark.parametrize("opener", ["[", "{a: ", "- "])
def test_deep_nesting_is_refused(opener):
    assert "nesting" in error_of(opener * 100_000).problem


def test_nesting_is_counted_through_aliases():
    half = limits.MAX_NESTING // 2
    fits = f"- &a {'[' * half}{']' * half}\n- {'[' * (half - 1)}*a{']' * (half - 1)}"
    assert len(read_yaml(fits).value) == 2
    assert "nesting is deeper" in error_of(fits.replace("*a", "[*a]")).problem


def test_too_many_values_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_YAML_VALUES", 5)
    assert read_yaml("a: [1, 2]").value == {"a": [1, 2]}
    assert "more keys and values than the limit of 5" in error_of("a: [1, 2, 3]").problem
