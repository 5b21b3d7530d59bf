"""What holds of every bundled policy."""

from pathlib import Path

import pytest
import yaml

from policy_check.authoring.lint import lint
from policy_check.authoring.testing import coverage_of, run_examples
from policy_check.policy.places import parsed
from policy_check.policy.texts import BUNDLED, BUNDLED_FOLDER, bundled_names
from policy_check.policy.validation import validate
from policy_check.run.discovery import Project

FILES = sorted(path.relative_to(BUNDLED_FOLDER).as_posix() for path in Path(BUNDLED_FOLDER).rglob("*.yaml"))


@pytest.mark.parametrize("name", [name for name in FILES if not name.startswith("hooks/")])
def test_file_follows_the_schema(name):
    """Loading trusts this test, and does not validate bundled files again."""
    validate(parsed(BUNDLED + name, (Path(BUNDLED_FOLDER) / name).read_bytes()).at(), "policy")


@pytest.mark.parametrize("name", FILES)
def test_file_can_be_read_without_libyaml(name):
    """PyYAML's own parser is the stricter one: it refuses an unquoted `?` between braces or brackets."""
    assert yaml.compose(Path(BUNDLED_FOLDER, name).read_bytes(), yaml.BaseLoader)


@pytest.mark.parametrize("name", bundled_names())
def test_every_rule_does_what_its_examples_say(name, tmp_path):
    policy = Project(tmp_path).load(name)
    results = run_examples(policy)

    assert [result for result in results if result.problems] == []
    assert coverage_of(policy, results)["repairs"]["missing"] == []


@pytest.mark.parametrize("name", bundled_names())
def test_lint_finds_nothing(name, tmp_path):
    assert [str(problem) for problem in lint(Project(tmp_path).load(name))] == []
