import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from policy_check import check
from policy_check.base.folders import data_folder
from policy_check.report.formats import FORMAT_NAMES, rendered
from policy_check.report.model import REPORT_KEYS
from support.policies import write
from support.reports import CONTROLS, report_quoting
from support.shopping import shopping_project

SCHEMA = json.loads(Path(data_folder("schemas"), "report.schema.json").read_bytes())
OVERRIDES = """
format: 1
policies:
  policy.yaml:
    waivers: [{rule: S2, path: lists/b.txt, reason: a present, until: 2999-01-01}]
"""


def closed(schema):
    """The schema leaves room for later keys, but today's reports must have none that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return inner | {"additionalProperties": False} if "properties" in schema else inner


@pytest.mark.parametrize("name", FORMAT_NAMES)
def test_no_control_character_or_surrogate_is_written_raw(project, name):
    text = rendered(report_quoting(CONTROLS, project), name)
    assert text.replace("\n", "").isprintable()


def test_the_schema_describes_every_key_of_a_report():
    Draft7Validator.check_schema(SCHEMA)
    assert set(SCHEMA["properties"]) == set(REPORT_KEYS)


@pytest.mark.parametrize(
    ("arguments", "filled"),
    [
        ({}, ["errors", "warnings", "waived"]),
        ({"repair": True, "unsafe_repairs": True, "dry_run": True}, ["repairs_planned", "changes_planned"]),
        ({"repair": True}, ["repairs_performed"]),
        ({"options": {"head": "absent.txt"}}, ["failures"]),
    ],
)
def test_real_reports_follow_the_schema(project, arguments, filled):
    write(shopping_project(project, a="gold\n", b="gold\n"), {".policy-check.yaml": OVERRIDES})
    report = json.loads(rendered(check(project, **arguments), "json"))
    assert all(report[key] for key in filled)
    Draft7Validator(closed(SCHEMA)).validate({key: report[key] for key in report if key != "head"})
