import json

import pytest

from policy_check.base.errors import EvaluationError, LimitError
from policy_check.base.lazy import LazyMap, field
from policy_check.expr.library import matching
from support.expressions import evaluate


class Note(LazyMap):
    @field
    def name(self):
        return "monday"

    @field
    def boxes(self):
        return [1, 2]


def schema_errors(value, schema):
    return evaluate("schemaErrors(value, schema)", value=value, schema=schema)


def test_schema_errors_say_where_and_why():
    schema = {"properties": {"boxes": {"items": {"$ref": "#/$defs/small"}}}, "$defs": {"small": {"maximum": 1}}}
    assert schema_errors(Note(), schema) == [
        {"path": ["boxes", 1], "keyword": "maximum", "message": "2 is greater than the maximum of 1"}
    ]


def test_keys_are_sorted_by_pattern_and_the_rest_are_additional():
    schema = {"properties": {"a": {}}, "patternProperties": {"^x-": {"pattern": "^v"}}, "additionalProperties": False}
    errors = schema_errors({"a": 1, "x-good": "v1", "x-bad": "1", "other": 1}, schema)
    assert [(error["path"], error["keyword"]) for error in errors] == [
        (["x-bad"], "pattern"),
        ([], "additionalProperties"),
    ]
    assert "'other' was unexpected" in errors[1]["message"]


def test_a_reference_to_another_file_is_not_followed(tmp_path):
    other = tmp_path / "other.json"
    other.write_text(json.dumps({"type": "integer"}))
    with pytest.raises(EvaluationError, match="which is not part of it"):
        schema_errors(1, {"$ref": other.as_uri()})


def test_a_bad_schema_is_an_error():
    with pytest.raises(EvaluationError, match=r"bad schema at \$\.type"):
        schema_errors(1, {"type": "whole"})


@pytest.mark.parametrize(
    "part", [{"propertyNames": {"pattern": "^(a|aa)+$"}}, {"patternProperties": {"^(a|aa)+$": {}}}]
)
def test_the_regexes_of_a_schema_have_the_time_limit(monkeypatch, part):
    monkeypatch.setattr(matching, "REGEX_SECONDS", 0.02)
    with pytest.raises(LimitError):
        schema_errors({"a" * 80 + "!": 1}, {"allOf": [{"$schema": "http://json-schema.org/draft-07/schema#", **part}]})


@pytest.mark.parametrize(
    ("query", "result"),
    [
        ("notes[?length(boxes) > `1`].name", ["monday"]),
        ("notes[0].*", ["monday", [1, 2]]),
        ("keys(notes[0])", ["name", "boxes"]),
        ("sort_by(notes, &name)[].boxes[]", [1, 2]),
        ("to_string(notes)", '[{"name":"monday","boxes":[1,2]}]'),
        ("notes[0].missing", None),
    ],
)
def test_jmespath_reads_lazy_maps(query, result):
    assert evaluate("jmespath({'notes': [note]}, query)", note=Note(), query=query) == result


def test_a_jmespath_failure_is_an_evaluation_error():
    with pytest.raises(EvaluationError, match="JMESPath's `abs` needs number, not string"):
        evaluate("jmespath('a', 'abs(@)')")


@pytest.mark.parametrize(("keys", "line"), [(["a/b", 0], 3), (["a/b", 7, "c"], 2), (["other"], None)])
def test_locate_falls_back_to_the_nearest_parent(keys, line):
    document = {"path": "a.json", "key_lines": {"/a~1b": 2, "/a~1b/0": 3}}
    assert evaluate("locate(document, keys)", document=document, keys=keys) == {"path": "a.json", "line": line}
