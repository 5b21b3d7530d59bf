import pytest

from support.cli import run
from support.policies import write_policy

POLICY = """
sources:
  settings: {{json: settings.json}}
rules:
  - code: S1
    name: no-timeout
    severity: error
    when: '!has(settings.value.timeout)'
    message: has no timeout
    repair: mend
    examples:
      flags: [{{files: {{settings.json: '{{"a":1}}', old: x}}, repaired: {repaired}}}]
      passes: [{{files: {{settings.json: {{timeout: 1}}}}}}]
repairs:
  mend:
    description: d
    safety: unsafe
    steps:
      - {{set: settings.json, keys: "['{key}']", value: 'size(settings.text)'}}
      - {{discard: old, when: size(settings.value) == 1}}
      - {{mkdir: new}}
"""


def tried(project, repaired, key="timeout"):
    return run("test", "--policy", write_policy(project, POLICY.format(repaired=repaired, key=key)))


@pytest.mark.parametrize(
    "repaired",
    ["""{settings.json: '{"a":1,"timeout":7}'}""", "{settings.json: {timeout: 7, a: 1}}", "{old: null, new/: null}"],
    ids=["exact text", "JSON", "gone, and a folder"],
)
def test_an_example_states_what_its_repair_leaves(project, repaired):
    assert tried(project, repaired).status == 0


@pytest.mark.parametrize(
    ("repaired", "problem"),
    [
        ("""{settings.json: '{"a": 1, "timeout": 7}'}""", """settings.json has '{"a":1,"timeout":7}' where"""),
        ("{settings.json: {a: true, timeout: 7}}", """where ' "a": true,\\n' is expected"""),
        ("{settings.json: null}", "settings.json is a file, and should be gone"),
        ("{old: x}", "old is missing, and should be a file"),
        ("{other/: null}", "other/ is missing, and should be a folder"),
    ],
)
def test_another_result_fails_the_example(project, repaired, problem):
    result = tried(project, repaired)
    assert (result.status, problem in result.out) == (1, True)


def test_a_repair_that_does_not_cure_its_finding_fails_the_example(project):
    result = tried(project, "{}", key="wrong")
    assert (result.status, "mend failed: its steps change nothing" in result.out) == (1, True)


def test_a_repair_that_goes_on_for_ever_fails_the_example(project):
    result = tried(project, "{}", key="' + settings.text.substring(0, 1) + string(size(settings.text)) + '")
    assert (result.status, "the repair does not settle" in result.out) == (1, True)
