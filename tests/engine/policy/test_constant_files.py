"""Constants that are read from a file."""

import json

import pytest

from support.cli import run, run_json

POLICY = """
format: 1
name: sizes
version: 1.0.0
constants:
  schema: {$file: FILE}
rules:
  - code: S1
    name: misfit
    severity: error
    for: schemaErrors(7, constants.schema).map(fault, fault.keyword)
    message: '{item}'
"""


def write_policy(folder, reference, schema):
    (folder / "schemas").mkdir(exist_ok=True)
    (folder / "schemas" / "size.json").write_text(json.dumps(schema))
    (folder / "sizes.yaml").write_text(POLICY.replace("FILE", reference))
    return folder / "sizes.yaml"


def test_a_constant_is_its_files_present_content(tmp_path):
    for schema, messages in ({"maximum": 5}, ["maximum"]), ({"maximum": 9}, []):
        result = run_json(tmp_path, "--policy", write_policy(tmp_path, "schemas/size.json", schema))
        assert [finding["message"] for finding in result.findings] == messages


@pytest.mark.parametrize(("reference", "cause"), [("../size.json", "beside or below"), ("gone.json", "cannot read")])
def test_a_file_that_is_out_of_reach_is_refused_at_its_line(tmp_path, reference, cause):
    result = run(tmp_path, "--policy", write_policy(tmp_path, reference, {}))
    assert (result.status, cause in result.err, "sizes.yaml:6" in result.err) == (2, True, True)
