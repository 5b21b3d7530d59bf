import pytest

from policy_check.base import limits
from policy_check.base.errors import EvaluationError
from policy_check.snapshot import json_document
from support.disks import snapshot_of


def read(folder, content):
    return snapshot_of(folder, {"a.json": content}).document("json", "a.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_the_encoding_is_no_error(tmp_path, encoding):
    document = read(tmp_path, '{"名": [1, 2.0]}\r\n'.encode(encoding))
    assert (document.value, document.error, document.error_line) == ({"名": [1, 2.0]}, None, None)


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (" \n", "line 1, column 1: the file is empty"),
        ('{"NaN":\n NaN}', "line 2, column 2: the word NaN is not a JSON value"),
        ("[-Infinity]", "line 1, column 2: the word -Infinity is not a JSON value"),
        ('{"a": 1,\n}', "line 1, column 8: JSON allows no trailing comma"),
        ("[1,\n]", "line 1, column 3: JSON allows no trailing comma"),
        ("{\n// note\n}", "line 2, column 1: JSON allows no comments"),
        ("{“a”: 1}", 'line 1, column 2: JSON quotes text with ", not with “'),
        ('{"a": [1\n', "line 1, column 9: the file ends before its value does"),
        ('{"a": 1 "b": 2}', "line 1, column 9: expecting ',' delimiter, found '\"'"),
        ("[\xa01]", "line 1, column 2: expecting value, found '\\xa0'"),
        ('["a', "line 1, column 2: unterminated string"),
        (b'\n"caf\xe9"', "line 2, column 5: the byte 0xE9 is not valid UTF-8"),
        pytest.param("[" * 100_000, "line 1, column 101: nesting is deeper than the limit of 100 levels", id="deep"),
    ],
)
def test_a_broken_file_has_no_value_and_says_where_and_why(tmp_path, content, error):
    document = read(tmp_path, content)
    assert (document.value, document.error, document.key_lines) == (None, error, {})
    assert error.startswith(f"line {document.error_line},")


def test_nesting_up_to_the_limit_is_read_and_brackets_in_strings_do_not_count(tmp_path):
    assert read(tmp_path, "[" * limits.MAX_NESTING + '"[["' + "]" * limits.MAX_NESTING).error is None


@pytest.mark.parametrize(("opener", "closer"), [("[", "]"), ('{"a":', "}"), ('["\\"]",', "]")])
def test_one_level_more_is_refused_though_every_bracket_is_closed(tmp_path, opener, closer):
    levels = limits.MAX_NESTING + 1
    assert "nesting is deeper" in read(tmp_path, opener * levels + "0" + closer * levels).error


def test_too_many_values_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_VALUES", 5)
    assert read(tmp_path, '{"a": [1, 2]}').error is None
    assert "more keys and values than the limit of 5" in read(tmp_path, '{"a": [1, 2, 3]}').error


@pytest.mark.parametrize(
    ("text", "error"),
    [("[1, 2, 3, [[[4]]]]", "line 1, column 12: there are more"), ("[[[[1, 2, 3]]]]", "line 1, column 4: nesting")],
)
def test_of_two_limits_the_one_that_is_passed_first_is_named(tmp_path, monkeypatch, text, error):
    monkeypatch.setattr(limits, "MAX_JSON_VALUES", 5)
    monkeypatch.setattr(limits, "MAX_NESTING", 3)
    assert read(tmp_path, text).error.startswith(error)


def test_an_integer_past_64_bits_is_approximate(tmp_path):
    value = read(tmp_path, f"[{2**63 - 1}, {-(2**63)}, {2**63}, {'9' * 5000}]").value
    assert [type(number) for number in value] == [int, int, float, float]
    assert type(read(tmp_path, str(2**63)).value) is float


def test_an_absent_file_has_no_value_and_no_error(tmp_path):
    document = snapshot_of(tmp_path).document("json", "a.json")
    assert (document.value, document.error, document.tidied, document.key_lines) == (None, None, None, {})


def test_an_unreadable_file_is_not_taken_for_null(tmp_path):
    document = snapshot_of(tmp_path, {"a.json/": ""}).document("json", "a.json")
    assert (document.error, document.error_line) == ("it is a folder, not a file", None)
    with pytest.raises(EvaluationError, match="cannot be read"):
        document["value"]


def test_key_lines_are_by_json_pointer(tmp_path):
    document = read(tmp_path, '{\n"a/b~":\n [1,\n  {"c": 2}],\n"d": {"old": 1},\n"d": 2}')
    assert document.key_lines == {"": 1, "/a~1b~0": 2, "/a~1b~0/0": 3, "/a~1b~0/1": 4, "/a~1b~0/1/c": 4, "/d": 6}


@pytest.mark.parametrize(
    ("content", "tidied"),
    [
        ('{\n\t// why\n\t"a": 1, // note\n\t"b": [2,],\n}\n', '{\n\t"a": 1,\n\t"b": [2]\n}\n'),
        ("/* one\n two */\n[1, /* x */\n]", "[1\n]"),
        ("/* a */ [1 /* b */\n]", " [1\n]"),
        ('{"url": "a://b/*c*/", "s": "\\",]",}', '{"url": "a://b/*c*/", "s": "\\",]"}'),
        ("\ufeff{ }", "{ }"),
        ("[1/**/2]", None),
        ("{a: 1,}", None),
        (b'["caf\xe9",]', None),
    ],
)
def test_tidying_drops_only_comments_and_trailing_commas(tmp_path, content, tidied):
    assert read(tmp_path, content).tidied == tidied


@pytest.mark.parametrize(
    "text",
    [
        '[1, 1.0, -0, -0.0, 1e2, 1E-400, 0.1, true, null, "é\\u00e9\\ud83d\\ude00", {"a": 1, "b": 2, "a": 3}]',
        *(f"[{number}]" for number in (2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 2**64, 10**30, "1e999", "NaN", "01")),
        *('["\\ud800"]', '["\t"]', "[1,]", "[1] 2", "[]", "7", "[" * 7 + "]" * 7, "[" * 101 + "]" * 101),
    ],
)
def test_a_large_file_is_read_as_a_small_one_is(tmp_path, monkeypatch, text):
    small = read(tmp_path, text)
    expected = repr(small.value), small.error
    monkeypatch.setattr(json_document, "_LARGE_TEXT", 0)
    large = read(tmp_path, text)
    assert (repr(large.value), large.error) == expected
