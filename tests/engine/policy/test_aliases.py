import pytest

from policy_check import PolicyCheckError, check
from support.cli import run, run_json
from support.policies import write

PARENT = """
format: 1
name: base
version: 1.1.0
reserved: [old, OLD, old-rule]
params: {limit: {default: 1, description: A number.}}
patterns: {digit: '[0-9]', digits: '(?&digit)+'}
constants: {word: parent}
views: {old: '"old"', new: {let: {twice: params.limit * 2}, value: 'shown(twice, constants.word)'}}
functions: {shown: {args: [n, new], text: '{n} {new}'}}
modes: {deep: {rules: also}}
fixtures: {plain: {params: {limit: 5}}}
repairs: {mend: {description: The parent's., safety: safe, steps: [{create: parent, text: x}]}}
sources: {made: {entry: parent}}
rules:
  - {code: OLD, name: old-rule, severity: info, message: '{old}', when: params.limit < 5,
     examples: {flags: [{}], passes: [{given: plain}]}}
  - {code: NEW, name: new-rule, severity: info, message: '{new}', repair: mend,
     when: "!made.exists && '7'.matches(patterns.digits)", examples: {flags: [{}], passes: [{files: {parent: x}}]}}
  - {code: DEEP, name: deep-rule, severity: info, message: deep, modes: [deep], requires: [NEW], when: params.limit < 5,
     examples: {flags: [{files: {parent: x}}], passes: [{}]}}
"""
CHILD = """
format: 1
name: team
version: 1.0.0
extends: ./base.yaml
params: {limit: {default: 9, description: Another.}}
patterns: {digit: x}
constants: {word: child}
views: {old: '"replaced"', new: 'shown() + constants.word + string(params.limit)', twice: 0, made: 0}
functions: {shown: {args: [], value: '"own "'}}
modes: {deep: {rules: also}}
fixtures: {plain: {}}
repairs: {mend: {description: The child's., safety: safe, steps: [{create: child, text: x}]}}
rules:
  - {code: NEW, name: new-rule, severity: warning, message: '{new}', when: params.limit > 0,
     examples: {flags: [{given: plain}], passes: [{params: {limit: 0}}]}}
"""


@pytest.fixture(autouse=True)
def policies(project):
    write(project, {"base.yaml": PARENT, "team.yaml": CHILD})


def test_a_childs_names_neither_collide_with_nor_replace_those_that_its_parent_added(project):
    found = [(finding.code, finding.message) for finding in check(project, "team.yaml").findings]
    assert found == [("OLD", "replaced"), ("base-NEW", "2 parent"), ("NEW", "own child9")]


def test_each_keeps_its_own_repairs_flags_and_examples(project):
    assert run_json("test", "team.yaml").json["failures"] == []
    assert run("--policy", "team.yaml", "--repair").status == 0
    assert ((project / "parent").exists(), (project / "child").exists()) == (True, False)
    assert "DEEP" not in run_json("--policy", "team.yaml", "--deep").codes
    assert "DEEP" in run_json("--policy", "team.yaml", "--base-deep").codes


def test_a_child_replaces_a_new_name_by_saying_so(project):
    write(project, {"team.yaml": CHILD + "replaces: [word]"})
    assert check(project, "team.yaml").findings[1].message == "2 child"


def test_replacing_a_name_that_no_parent_has_is_an_error(project):
    write(project, {"team.yaml": CHILD + "replaces: [twice]"})
    with pytest.raises(PolicyCheckError, match="`twice` is not defined both here and in a parent"):
        check(project, "team.yaml")


def test_a_reserved_code_is_still_taken(project):
    write(project, {"team.yaml": CHILD.replace("code: NEW", "code: OLD")})
    with pytest.raises(PolicyCheckError, match="`OLD` is taken"):
        check(project, "team.yaml")
