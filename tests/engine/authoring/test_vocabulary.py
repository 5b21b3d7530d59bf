import pytest

from support.cli import run, run_json
from support.policies import write, write_policy

POLICY = """
params: {most: {default: 2, description: How many.}}
patterns:
  version: {description: A version., regex: 'v[0-9]+', whole: true, matches: [v1], rejects: [v1.x, %s]}
sources: {notes: {description: Every note., markdown: '*.md'}}
views:
  titles: {description: Each heading., for: 'notes.flatMap(n, n.headings)', value: {text: item.text, line: item.line}}
  by_text: titles.groupBy(title, title.text)
functions: {is_long: {description: Whether it is long., args: [text], value: size(text) > params.most}}
"""


@pytest.fixture
def policy(project):
    return "--policy", write_policy(write(project, {"a.md": "# Hello"}), POLICY % "x")


def test_the_vocabulary_has_each_name_with_its_meaning_and_fields(policy):
    page = run("rules", *policy, "--vocabulary", "--format", "markdown").out
    assert "| `notes` | Every note. | list of Markdown files |" in page
    assert "| `titles` | Each heading. | list of maps with `text`, `line` |" in page
    assert "| `by_text` |  | map of lists of maps with `text`, `line` |" in page
    assert "| `is_long(text)` | Whether it is long. | boolean |" in page


def test_explain_shows_a_view_with_its_value_here(policy):
    explanation = run_json("explain", "titles", *policy).json
    assert (explanation["kind"], explanation["value"]) == ("view", [{"text": "Hello", "line": 1}])
    assert 'Value here\n  [\n    {\n      "text": "Hello"' in run("explain", "titles", *policy).out


def test_explain_shows_parameters_patterns_and_functions(policy):
    assert run_json("explain", "params.most", *policy, "--set", "most=5").json["value"] == 5
    assert "rejects: [v1.x, x]" in run("explain", "version", *policy).out
    assert run("explain", "is_long", *policy).out.startswith("is_long(text) (function")
    assert "did you mean `titles`" in run("explain", "tittles", *policy).err


def test_a_patterns_examples_are_run(project):
    result = run("test", write_policy(project, POLICY % "v22"))
    assert (result.status, "the pattern matches 'v22'" in result.out) == (1, True)
    assert result.out.endswith("2 passed, 1 failed\n")
