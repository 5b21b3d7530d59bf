import pytest

from support.markdown import markdown, pick

INVALID = "title: a: b\n"


def test_scalars_stay_as_written():
    document = markdown("---\nversion: 2.10\nslot: 08\ndraft: true\nsizes: [1, 2]\ncounts:\n  open: 3\n---\n")
    assert dict(document["front_matter"]) == {
        "version": "2.10",
        "slot": "08",
        "draft": "true",
        "sizes": ["1", "2"],
        "counts": {"open": "3"},
    }
    assert document["front_matter_error"] is None


def test_the_last_of_a_repeated_key_wins_without_an_error():
    document = markdown("---\nowner: ann\ntopic: x\nowner: bo\n---\n")
    assert document["front_matter"]["owner"] == "bo"
    assert document["front_matter_at"]["owner"] == {"path": "note.md", "line": 4}
    assert document["front_matter_error"] is None


@pytest.mark.parametrize(
    "text", ["", "# Title\n", "\n---\na: b\n---\n", "---\n---\n", "---\n# note\n---", "---\n\nText"]
)
def test_absent_or_empty_front_matter_is_an_empty_map(text):
    document = markdown(text)
    assert (dict(document["front_matter"]), document["front_matter_error"]) == ({}, None)


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ("key: plain # comment", "plain"),
        ("key: 'a # b' # comment", "a # b"),
        ('"key": "quoted"', "quoted"),
        ("key: C#", "C#"),
        ("key: [a, 'b', ] # comment", ["a", "b"]),
        ("key: []", []),
        ("key:\n  - a\n\n  - 'b' # comment\nother: c\n- d", ["a", "b"]),
        ("key:\n  inner:\n    - a", ""),
    ],
)
def test_invalid_yaml_is_read_line_by_line(lines, value):
    assert markdown(f"---\n{INVALID}{lines}\n---\n")["front_matter"]["key"] == value


def test_indented_keys_of_invalid_yaml_are_not_top_level():
    assert "inner" not in markdown(f"---\n{INVALID}outer:\n  inner: 1\n---\n")["front_matter"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f"---\nok: 1\n{INVALID}---\n", 3, "not valid YAML"),
        ("---\nok: 1\nnote: *bold\n---\n", 3, "alias"),
        ("---\nok: {{name}}\n---\n", 2, "cannot be a key"),
        ("---\nok: \x01\n---\n", 2, "U+0001"),
        ("---\nok: " + "[" * 500 + "]" * 500 + "\n---\n", 2, "nesting"),
        ("---\nok: 1\x85---\n---\n", 3, "second document"),
        ("---\n- a\n---\n", 2, "not a mapping"),
        ("---\nowner: ann\n\n# Title\n", 1, "never closed"),
        ("---\na: 1\n---\n\n---\nb: 2\n---\n", 5, "second block"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_has_its_line_and_cause(text, line, cause):
    error = markdown(text)["front_matter_error"]
    assert (error["path"], error["line"]) == ("note.md", line)
    assert cause in error["message"]


def test_a_rule_after_the_front_matter_is_not_a_second_block():
    assert markdown("---\na: 1\n---\n\n---\n\nNote: text\n")["front_matter_error"] is None


def test_an_unclosed_block_is_prose():
    document = markdown("---\nowner: ann\n# Title\n")
    assert dict(document["front_matter"]) == {}
    assert pick(document["headings"], "text") == ["Title"]


def test_a_yaml_comment_is_not_a_heading():
    assert pick(markdown("---\n# note\n---\n# Title\n")["headings"], "line", "text") == [(4, "Title")]


def test_reading_front_matter_leaves_the_body_alone(monkeypatch):
    monkeypatch.setattr("policy_check.snapshot.markdown.document.Body", None)
    document = markdown("---\nowner: ann\n---\n# Title\n")
    assert (document["front_matter"]["owner"], document["front_matter_error"]) == ("ann", None)
