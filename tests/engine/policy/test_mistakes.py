"""A mistake in a policy is reported at load, with its file, line, caret and a suggestion."""

import pytest

from support.cli import run
from support.policies import HEADER, write, write_policy

RULE = "rules:\n  - {code: A1, name: a, severity: error, message: m, %s}\n"
LIMIT = "params:\n  limit: {default: 1, description: d}\n"


def refusal(project, body):
    result = run("--policy", write_policy(project, body).name)
    assert (result.status, result.out) == (2, "")
    return result.err


def test_error_shows_file_line_caret_and_suggestion(project):
    body = """
        params:
          max_files: {default: 5, description: The limit.}
        rules:
          - code: P1
            name: big
            severity: error
            when: 3 > params.max_file
            message: too big
    """
    assert refusal(project, body) == (
        "policy-check: policy.yaml:10:22: rule P1: `params` has no `max_file`\n"
        "    when: 3 > params.max_file\n"
        "                     ^^^^^^^^\n"
        "    did you mean `max_files`?\n"
    )


@pytest.mark.parametrize(
    ("written", "position"),
    [
        (">-\n    1 +\n      nosuch", "7:7"),
        ("|\n    1 + nosuch", "6:9"),
        ("'''a'' + nosuch'", "5:15"),
        ('"\\"a\\" + nosuch"', "5:15"),
        ("1 +\n    nosuch", "6:5"),
    ],
)
def test_caret_finds_the_word_in_every_style_of_yaml_text(project, written, position):
    assert f"policy.yaml:{position}: unknown name `nosuch`" in refusal(project, f"views:\n  v: {written}\n")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("rule: []", ["unknown key `rule`", "did you mean `rules`"]),
        ("rules:\n  - {code: A1, name: a, severty: error}", ["unknown key `severty`", "`severity`"]),
        ("rules:\n  - {code: A1, name: a}", ["`severity` is missing"]),
        ("rules:\n  - {code: A1, name: a, severity: warn}", ["must be error or warning or info", "`warning`"]),
        ("rules:\n  - {code: A1, name: a, severity: error}", ["rule A1: `message` is missing"]),
        ("rules: {}", ["`rules` must be a list, not a mapping"]),
        (RULE % "fix: {item}", ["YAML reads this template as a mapping", ">-"]),
        (RULE % "for: '[1]', select: x", ["`for` and `select` cannot be used together"]),
        (RULE % "select: 'a[?'", ["not a JMESPath query"]),
        (RULE % "select: 'nosuch[?a]'", ["unknown name `nosuch`"]),
        (RULE % "repair: mend", ["there is no repair `mend`"]),
        (RULE % "modes: [deep]", ["there is no mode `deep`"]),
        (RULE % "requires: [A1]", ["no earlier rule has the code `A1`"]),
        (RULE % "when: true" + "  - {code: A1, name: b, severity: info, message: m}", ["`A1` is taken", "yaml:5"]),
        ("views:\n  v: a ? b : c: d", ["not valid YAML", ">-"]),
        ("views:\n  v: 'a' in b", ["not valid YAML", ">-"]),
        ("views:\n  v: siz([])", ["`siz`", "`size`"]),
        ("views:\n  v: (1 +", ["policy.yaml:5:"]),
        ("views:\n  v: '1'\n  v: '2'", ["policy.yaml:6:", "`v`"]),
        ("views:\n  a: b\n  b: a", ["use each other in a circle"]),
        ("views:\n  my-view: '1'", ["`my-view` cannot be a name"]),
        ("views:\n  params: '1'", ["`params` is a built-in name"]),
        ("views:\n  v: {when: true}", ["has no `value`, `text` or `cases`"]),
        ("views:\n  v: findings", ["unknown name `findings`"]),
        ("views:\n  v: '1'\nsources:\n  v: {text: a}", ["`v` is defined already"]),
        ("functions:\n  f: {args: [x], value: f(x)}", ["circle: f -> f"]),
        ("sources:\n  s: {outside: true}", ["does not say what to read"]),
        ("patterns:\n  p: '(a'", ["pattern `p`"]),
        ("patterns:\n  word: a\n  p: '(?&wrd)'", ["there is no pattern `wrd`", "`word`"]),
        ("patterns:\n  p: '(?&p)'", ["circle: p -> p"]),
        ("params:\n  p: {type: integer, default: a, description: d}", ["the default must be a whole number"]),
        (LIMIT + "overrides:\n  params: {limt: 2}", ["there is no parameter `limt`", "`limit`"]),
        ("modes:\n  m: {output: {status: '1'}}", ["every report has the key `status`"]),
        ("scopes:\n  a: {for: '[1]', id: x}\n  b: {for: '[1]', id: x}\nviews:\n  v: a + b", ["two scopes, a and b"]),
        ("include: [nosuch.yaml]", ["policy.yaml:4:", "cannot read nosuch.yaml"]),
        ("include: [../other.yaml]", ["must be beside or below"]),
        ("include: [policy.yaml]", ["a part of the policy already"]),
        ("extends: gds", ["neither a policy file nor a bundled policy", "`gsd`"]),
    ],
)
def test_mistake_is_explained(project, body, expected):
    error = refusal(project, body)
    assert "policy.yaml:" in error
    assert [words for words in expected if words not in error] == [], error


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "the file must be a mapping"),
        (b"- a", "the file must be a mapping"),
        (b"name: a", "`format` is missing"),
        (b"format: 2\nname: a\nversion: 1.0.0", "`format` must be 1"),
        (b"format: 1\nname: a\nversion: 1.0", "`version` must be text"),
        (b"format: 1\nname: caf\xe9", "0xE9"),
    ],
)
def test_file_that_is_no_policy_is_refused(project, content, expected):
    result = run("--policy", write(project, {"p.yaml": content}) / "p.yaml")
    assert result.status == 2
    assert "p.yaml" in result.err
    assert expected in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_policy_saved_on_windows_has_the_digest_of_the_clean_one(project, encoding):
    text = HEADER + RULE % "when: true"
    write(project, {"clean.yaml": text, "windows.yaml": text.replace("\n", "\r\n").encode(encoding)})
    clean, windows = (run("--policy", name, "--format", "json").json for name in ("clean.yaml", "windows.yaml"))
    assert (windows["policies"], windows["errors"]) == (clean["policies"], clean["errors"])


def test_integer_division_compared_with_a_fraction_is_warned_of(project):
    result = run("--policy", write_policy(project, "views:\n  v: size([1]) / size([1, 2]) > 0.7"))
    assert result.status == 0
    assert "policy.yaml:5:" in result.out
