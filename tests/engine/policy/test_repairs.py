import json
from pathlib import Path

import pytest

from policy_check import PolicyCheckError, check
from policy_check.base.folders import data_folder
from policy_check.policy.repairs import COMMON_KEYS, STEP_KEYS
from policy_check.repair.edit.record_steps import RECORD_STEPS
from policy_check.repair.edit.steps import JSON_STEPS, STEPS
from policy_check.repair.edit.text_steps import TEXT_STEPS
from support.policies import write_policy

POLICY = """
scopes:
  part: {{for: '[1]', id: '{{part}}'}}
rules:
  - {{code: R1, name: always, severity: error, message: m, repair: mend}}
repairs:
  mend: {{description: d, safety: safe, steps: [{step}]}}
repairing: {repairing}
"""


@pytest.mark.parametrize(
    ("step", "repairing", "problem"),
    [
        ("{text: a}", "{}", "9:.*this step does not say what to do"),
        ("{mkdir: a, discard: b}", "{}", "cannot be used together"),
        ("{create: a}", "{}", "`create` needs `text` or `json`"),
        ("{create: a, text: b, json: 1}", "{}", "`text` and `json` cannot be used together"),
        ("{mkdir: a, to: b}", "{}", "`mkdir` takes no `to`"),
        ("{mkdri: a}", "{}", "did you mean `mkdir`"),
        ("{mkdir: '{nothing}'}", "{}", "nothing"),
        ("{mkdir: '{part}'}", "{}", "this reads `part`, but rule R1 does not"),
        ("{mkdir: a}", "{unit: prat}", "10:.*`unit` must be target or finding or part"),
        ("{mkdir: a}", "{keep_if: part == 1}", "set `unit: part`"),
        ("{mkdir: a}", "{unit: part, rounds: part}", "`rounds` is for the whole target"),
        ("{mkdir: a}", "{rounds: -1}", "`rounds` is -1"),
    ],
)
def test_a_mistake_in_a_repair_is_explained_before_anything_is_written(project, step, repairing, problem):
    policy = write_policy(project.parent, POLICY.format(step=step, repairing=repairing))
    with pytest.raises(PolicyCheckError, match=problem):
        check(project, policy, repair=True)
    assert list(project.iterdir()) == []


def test_the_schema_the_compiler_and_the_engine_know_the_same_steps():
    schema = json.loads(Path(data_folder("schemas"), "repairs.schema.json").read_text())
    arguments = {key for keys in STEP_KEYS.values() for choice in keys for key in choice.rstrip("?").split("|")}
    assert set(schema["definitions"]["step"]["properties"]) == {*STEP_KEYS, *arguments, *COMMON_KEYS}
    assert set(STEP_KEYS) == {*STEPS, *JSON_STEPS, *TEXT_STEPS, *RECORD_STEPS}
