"""The examples of the DSH policies reach all that the policies can say or do."""

import pytest

from policy_check.authoring.testing import coverage_of, run_examples
from policy_check.run.discovery import Project


@pytest.mark.parametrize("name", ["dsh-sessions", "dsh-workspaces", "dsh-plugins"])
def test_the_examples_reach_every_check_and_repair(name, tmp_path):
    policy = Project(tmp_path).load(name)
    coverage = coverage_of(policy, run_examples(policy))
    assert (coverage["checks"]["missing"], coverage["repairs"]["missing"]) == ([], [])
