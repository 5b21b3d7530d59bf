"""What the YAML forms of a definition mean."""

import pytest

from support.cli import run_json
from support.disks import posix_only
from support.policies import write, write_policy


def value(project, body, expression="v"):
    return run_json("eval", expression, "--policy", write_policy(project, body)).json


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("1 + 1", 2),
        ("{for: '[1, 2, 3]', when: item > 1}", [2, 3]),
        ("{for: '[1, 2, 3]', as: n, unless: [n == 1, n == 3], value: n * 10}", [20]),
        ("{for: '[1]', value: {a: item, b: [item, '2']}}", [{"a": 1, "b": [1, 2]}]),
        ("{for: '[1, 2]', text: 'n{item}'}", ["n1", "n2"]),
        ("{when: false, value: 1}", None),
        ("{cases: [{when: false, value: 1}, {when: true, text: b}, {value: 3}]}", "b"),
        ("{cases: [{when: false, value: 1}]}", None),
        ("{let: {a: 1, b: a + 1}, value: b}", 2),
        ("{let: {never: 1 / 0}, value: 1}", 1),
        ("{let: {all: '[1, 2]', double: item * 2}, for: all, value: double}", [2, 4]),
        ("{let: {evens: {for: '[1, 2]', when: item % 2 == 0}}, value: evens}", [2]),
        ("{for: '[null, [1]]', when: [item != null, 'item[0] == 1']}", [[1]]),
    ],
)
def test_view(project, view, expected):
    assert value(project, f"views:\n  v: {view}") == expected


def test_step_that_hides_a_view_does_not_change_the_steps_above_it(project):
    body = """
        views:
          base: 10
          v: {for: '[1]', let: {sum: item + base, base: 0}, value: [sum, base]}
    """
    assert value(project, body) == [[11, 0]]


def test_select_is_jmespath_over_the_names_of_the_policy(project):
    body = """
        constants:
          people: [{name: a, age: 1}, {name: b, age: 30}]
        views:
          people: constants.people
          v: {select: 'sort_by(people, &age)[?age > `18`]', value: item.name}
          none: {select: people.nosuch}
    """
    assert value(project, body, "[v, none]") == [["b"], []]


def test_function_reads_its_arguments_and_the_views(project):
    assert value(project, "views:\n  k: 3\nfunctions:\n  f: {args: [x], value: x * k}", "f(2)") == 6


def test_patterns_are_made_of_one_another_and_keep_their_own_flags(project):
    body = r"""
        patterns:
          name: '(?i)a b|c'
          line: |
            (?x) ^ (?&name) - x $  # a comment
    """
    texts = "['A B-x', 'c-x', 'ab-x', 'c-X'].map(t, t.matches(patterns.line))"
    assert value(project, body, texts) == [True, True, False, False]


@posix_only
def test_wildcard_that_comes_from_data_is_a_plain_character(project):
    write(project, {"a*/x.txt": "", "ab/y.txt": ""})
    body = """
        views:
          folder: "'a*'"
        sources:
          found: {text: '{folder}/*.txt'}
    """
    assert value(project, body, "found.map(file, file.path)") == ["a*/x.txt"]


def test_source_reads_one_file_for_each_item_or_none_if_its_condition_fails(project):
    write(project, {"a.txt": "A", "b.txt": "B"})
    body = """
        sources:
          each: {for: "['b', 'a']", text: '{item}.txt'}
          none: {when: false, text: a.txt}
    """
    assert value(project, body, "[each.map(file, file.text), none]") == [["B", "A"], None]


def test_included_files_share_their_names_and_their_rules_come_first(project):
    write(project, {"parts/a.yaml": "rules:\n  - {code: A1, name: a, severity: info, message: '{v}'}"})
    body = "include: [parts/a.yaml]\nviews: {v: 7}\nrules:\n  - {code: B1, name: b, severity: info, message: b}"
    findings = run_json("--policy", write_policy(project, body)).findings
    assert [finding["message"] for finding in findings] == ["7", "b"]


def test_child_redefines_a_view_for_the_rules_of_its_parent(project):
    write_policy(project, "views: {v: 1}\nrules:\n  - {code: A1, name: a, severity: info, message: '{v}'}", "base.yaml")
    child = write_policy(project, "extends: base.yaml\nviews: {v: 2}")
    assert run_json("--policy", child).findings[0]["message"] == "2"
