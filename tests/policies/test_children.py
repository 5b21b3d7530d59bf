"""A child of version 1.0 of a bundled policy keeps working, whichever names it has taken."""

import json

import pytest

from policy_check.authoring.catalogue import outline_of
from policy_check.authoring.testing import run_examples
from policy_check.policy.layers import LayerReader
from policy_check.policy.texts import BUNDLED, DiskReader, bundled_names, resolve
from policy_check.run.discovery import Project
from support.policies import write

PARENTS = sorted(set(bundled_names()) - {"gsd-strict"})
STAND_INS = {
    **dict.fromkeys(("sources", "views", "functions", "scopes", "streams", "state"), ("views", "null")),
    **dict.fromkeys(("params", "patterns"), ("params", {"default": "(", "description": "The child's."})),
    **dict.fromkeys(("options", "modes"), ("modes", {})),
    "constants": ("constants", None),
    "fixtures": ("fixtures", {}),
    "repairs": ("repairs", {"description": "The child's.", "safety": "safe", "steps": [{"mkdir": "child"}]}),
}


def reserved_by(name):
    (layer,) = LayerReader(DiskReader(".")).layers(resolve(name, BUNDLED), None)
    return {word for part in layer.parts for word in part.words("reserved")}


@pytest.mark.parametrize("name", PARENTS)
def test_no_name_of_the_first_version_has_gone(project, name):
    policy = Project(project).load(name)
    defined = {word for section in outline_of(policy).sections.values() for word in section}
    assert reserved_by(name) - defined - {word for rule in policy.rules for word in (rule.code, rule.name)} == set()


@pytest.mark.parametrize("name", PARENTS)
def test_a_child_that_has_taken_every_newer_name_changes_no_result_of_its_parent(project, name):
    parent, reserved = Project(project).load(name), reserved_by(name)
    child = {"format": 1, "name": "child", "version": "1.0.0", "extends": name}
    for section, (own_section, stand_in) in STAND_INS.items():
        newer = outline_of(parent)[section].keys() - reserved
        child.setdefault(own_section, {}).update(dict.fromkeys(newer, stand_in))
    newer_rules = [rule for rule in parent.rules if rule.code not in reserved]
    child["rules"] = [
        {"code": r.code, "name": r.name, "severity": "info", "message": "m", "when": False} for r in newer_rules
    ]
    policy = Project(write(project, {"child.yaml": json.dumps(child)})).load("child.yaml")

    results = run_examples(policy, [rule.code for rule in policy.rules[: len(parent.rules)]])
    assert len(policy.rules) == len(parent.rules) + len(newer_rules)
    assert [result for result in results if result.problems] == [] != results
