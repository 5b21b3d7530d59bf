import pytest

from support.cli import run, run_json
from support.policies import NOTES, write, write_policy

RULE = "rules:\n  - {code: A1, name: a, severity: error, subject: s, message: m, %s}\n"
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


SETTINGS = "sources: {data: {json: a.json}}\nparams: {ratio: {default: 0.7, description: A share.}}\n"


@pytest.mark.parametrize(
    "keys",
    [
        "when: data.value.used / data.value.all > 0.7 || params.ratio > 0",
        "let: {share: size(data.value) / 4}, when: params.ratio <= share",
    ],
)
def test_a_quotient_of_integers_is_not_compared_with_a_fraction(project, keys):
    (problem,) = problems(project, SETTINGS + RULE % keys)
    assert "dividing integers drops the fraction" in problem


@pytest.mark.parametrize("quotient", ["double(data.value.used) / data.value.all", "(host.now - data.modified) / 60"])
def test_a_quotient_with_a_double_is_sound(project, quotient):
    assert problems(project, SETTINGS + RULE % f"when: {quotient} > params.ratio") == []


@pytest.mark.parametrize("path", ["{item.path}", "{notes[0].path}", "docs/{item.name}.MD"])
def test_a_json_step_on_markdown_is_a_problem(project, path):
    repair = "repairs: {r: {description: d, safety: safe, steps: [{set: '%s', keys: \"['a']\", value: 1}]}}\n"
    body = FILES + repair % path + RULE % "for: notes, repair: r"
    assert problems(project, body) == ["`set` edits JSON, but this is a Markdown file"]


def test_findings_that_would_merge_need_a_subject(project):
    rule = "rules:\n  - {code: A1, name: a, severity: error, message: m, %s}\n"
    (problem,) = problems(project, FILES + rule % "for: 'notes.flatMap(note, note.headings)'")
    assert "without a `subject`" in problem
    assert problems(project, FILES + rule % "for: notes") == []


def test_a_childs_view_that_replaces_its_parents_must_say_so(project):
    write(project, {"base.yaml": write_policy(project, PEOPLE + RULE % "for: people").read_text()})
    child = "extends: ./base.yaml\nviews: {people: '[]'}\n"
    (problem,) = problems(project, child)
    assert problem.startswith("`people` replaces the definition at base.yaml:")
    assert problem.endswith("and so changes A1")
    assert problems(project, child + "replaces: [people]") == []


@pytest.mark.parametrize("name", [".policy-check.yaml", "ci/overrides.yaml"])
def test_an_override_file_can_be_linted_and_tested(project, name):
    policy = write_policy(project, NOTES)
    examples = "examples: {flags: [{}], passes: [{}]}"
    own = f"{{views: {{idle: 1}}, rules: [{{code: OUR1, name: ours, severity: info, message: m, {examples}}}]}}"
    write(project, {name: f"{{format: 1, policies: {{'{policy.as_posix()}': {{define: {own}}}}}}}"})
    assert [each["message"] for each in run_json("lint", name).json["problems"]] == ["the view `idle` is never used"]
    tested = run_json("test", name, "--only", "OUR1").json
    assert (tested["passed"], tested["failed"]) == (1, 1)
