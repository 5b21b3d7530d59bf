import pytest

from support.cli import run, run_json
from support.policies import NOTES, write_policy

RULE = "rules:\n  - {code: A1, name: a, severity: error, message: m, %s}\n"
FILES = "sources: {notes: {markdown: '*.md'}}\n"
PEOPLE = "views:\n  people: {for: '[1]', value: {name: item, address: {town: item}}}\n"


def problems(project, body):
    return [problem["message"] for problem in run_json("lint", write_policy(project, body)).json["problems"]]


def test_sound_policy_has_no_problem(project):
    assert run("lint", write_policy(project, NOTES))[:2] == (0, "0 problems\n")


def test_unknown_field_is_shown_with_its_place_and_a_suggestion(project):
    result = run("lint", write_policy(project, NOTES.replace("row.box", "row.boxx")))
    assert result.status == 1
    assert "policy.yaml:24:45: rule N1: there is no field `boxx` here" in result.out
    assert "did you mean `box`?" in result.out


@pytest.mark.parametrize(
    "body",
    [
        FILES + RULE % "for: notes, when: item.nosuch",
        FILES + RULE % "when: 'notes[0].headings.exists(h, h.nosuch)'",
        PEOPLE + RULE % "for: 'people.filter(p, true).take(1)', when: item.address.nosuch",
        PEOPLE + RULE % "let: {one: 'people.find(p, true)'}, when: one.nosuch",
        FILES + "scopes: {note: {for: notes, id: x}}\n" + RULE % "when: note.nosuch",
        "functions: {f: {args: [x], when: x, value: {a: x}}}\n" + RULE % "when: f(true).nosuch",
    ],
)
def test_fields_are_followed_through_sources_views_steps_and_functions(project, body):
    assert problems(project, body) == ["rule A1: there is no field `nosuch` here"]


@pytest.mark.parametrize(
    "body",
    [
        "sources: {data: {json: a.json}}\n" + RULE % "when: data.value.anything",
        FILES + RULE % "for: notes, when: item.front_matter.anything",
        PEOPLE + RULE % "for: people, when: 'has(item.age) && item.?age.orValue(true)'",
        PEOPLE + RULE % """for: "people + [{'age': 1}]", when: item.age""",
    ],
)
def test_field_that_may_be_there_is_no_problem(project, body):
    assert problems(project, body) == []


def test_what_no_rule_or_output_reads_is_unused(project):
    body = """
        params: {limit: {default: 1, description: d}}
        patterns: {inner: a, outer: '(?&inner)', spare: b}
        views: {first: params.limit, second: first}
        rules:
          - {code: A1, name: a, severity: error, message: m, when: host.home.matches(patterns.outer)}
    """
    assert problems(project, body) == [
        "the parameter `limit` is never used",
        "the pattern `spare` is never used",
        "the view `first` is never used",
        "the view `second` is never used",
    ]


@pytest.mark.parametrize(
    "body",
    [
        RULE % "when: false",
        RULE % "when: host.now > 0 && 1 > 2",
        RULE % "unless: true",
        RULE % "for: '[]'",
        RULE % "when: host.now > 0, unless: host.now > 0",
        "rules:\n  - {code: Z1, name: z, severity: error, message: m, final: true}\n"
        + (RULE % "when: host.now > 0")[7:],
        "rules:\n  - {code: Z1, name: z, severity: error, message: m}\n" + (RULE % "requires: [Z1]")[7:],
    ],
)
def test_rule_that_can_never_fire_is_found(project, body):
    assert problems(project, body) == ["rule A1: this can never fire"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (RULE % "when: nosuch", "unknown name"),
        (RULE % """when: "'a'.matches('(')" """, "regular expression"),
        (RULE % "when: true" + (RULE % "when: true")[7:], "`A1` is taken"),
    ],
)
def test_mistake_that_keeps_the_policy_from_loading_is_listed_too(project, body, expected):
    result = run_json("lint", write_policy(project, body))
    assert result.status == 2
    assert expected in result.json["problems"][0]["message"]
