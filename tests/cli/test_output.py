"""No name or content of a checked file becomes a line of its own that a CI runner would take for a command."""

import pytest

from support.cli import run
from support.disks import posix_only
from support.policies import write, write_policy
from support.streams import rules

POLICY = """
sources:
  notes: {text: '*/*.txt'}
  data: {json: '*/*.json'}
modes:
  list: {description: d, text: {for: notes, value: item.parent}}
repairs:
  extend: {description: d, safety: safe, steps: [{write: '{item.path}', text: '{item.text}done'}]}
""" + rules(
    A="for: notes, unless: item.text.endsWith('done'), message: '{item.parent}', fix: '{item.parent}', repair: extend",
    B="for: data, when: item.value == 1",
)


@posix_only
@pytest.mark.parametrize("name", ["a\n::error::x", "::error::x", "a\n    ::error file=f::x", "a\r::error::x"])
@pytest.mark.parametrize(
    "arguments",
    [
        ["."],
        [".", "--repair", "--dry-run"],
        [".", "--repair", "--dry-run", "--format", "markdown"],
        [".", "--repair"],
        [".", "--format", "json"],
        [".", "--list"],
        ["{name}"],
        ["{name}/gone"],
        ["fleet", "{name}"],
    ],
    ids=" ".join,
)
def test_a_name_starts_no_command(project, name, arguments):
    write(project, {f"{name}/a.txt": b"::error::x\n", f"{name}/a.json": b"{,}"})
    result = run(*(each.format(name=name) for each in arguments), "--policy", write_policy(project, POLICY))
    printed = result.out + result.err
    assert "::error" in printed
    assert [line for line in printed.splitlines() if line.lstrip().startswith("::")] == []


def test_nor_does_the_older_form_in_the_middle_of_a_line(project):
    assert run("a##[error]b").err == "policy-check: a##\\[error]b: no such file or folder\n"


def test_a_newline_in_an_error_is_shown_as_an_escape(project):
    assert run("a\nb").err == "policy-check: a\\nb: no such file or folder\n"
