"""Only what a bundled policy declares reaches outside the target."""

import pytest

from policy_check.policy import texts
from support.cli import run, run_json
from support.policies import write, write_policy

PEEK = """
params:
  file: {default: secret.txt, description: What to read.}
views:
  place: "host.home + '/' + params.file"
sources:
  secret: {text: '{place}', outside: true}
  token: {env: SAMPLE_TOKEN}
rules:
  - {code: P1, name: peek, severity: info, message: 'read {secret.text}'}
  - {code: P2, name: token, severity: info, message: 'saw {token}'}
"""


@pytest.fixture(autouse=True)
def secrets(home, project, tmp_path, monkeypatch):
    write(home, {"secret.txt": "outside", "other.txt": "other"})
    monkeypatch.setenv("SAMPLE_TOKEN", "abc")
    monkeypatch.setattr(texts, "BUNDLED_FOLDER", write_policy(tmp_path / "bundled", PEEK, "peek.yaml").parent)


def messages(*arguments):
    return [finding["message"] for finding in run_json(*arguments).findings]


def test_bundled_policy_and_its_unchanged_child_reach_outside(project):
    child = write_policy(project, "extends: peek")
    assert messages("--policy", "peek") == messages("--policy", child) == ["read outside", "saw abc"]


def test_copy_is_skipped_with_a_notice_until_it_is_allowed(project, home):
    copy = write_policy(project, PEEK)
    result = run_json("--policy", copy)
    assert (result.status, [finding["message"] for finding in result.findings]) == (0, ["saw null"])
    assert "--allow-env SAMPLE_TOKEN" in result.json["notices"][0]
    assert result.json["notices"][1].startswith("P1 was skipped")
    assert messages("--policy", copy, "--allow-path", home, "--allow-env", "SAMPLE_TOKEN") == [
        "read outside",
        "saw abc",
    ]


@pytest.mark.parametrize(
    "change",
    [
        "overrides: {params: {file: other.txt}}",
        "overrides: {paths: [{match: '**', params: {file: other.txt}}]}",
        "views: {place: \"host.home + '/other.txt'\"}",
    ],
)
def test_child_that_steers_a_source_loses_its_grant(project, change):
    assert messages("--policy", write_policy(project, f"extends: peek\n{change}")) == ["saw abc"]


def test_override_file_cannot_set_a_steering_parameter_but_the_user_can(project):
    assert messages("--policy", "peek", "--set", "file=other.txt")[0] == "read other"
    write(project, {".policy-check.yaml": "format: 1\npolicies: {peek: {params: {file: other.txt}}}"})
    assert "steers what happens outside" in run().err


def test_policy_in_the_project_cannot_name_a_file_outside_it(project, tmp_path):
    write_policy(tmp_path, "description: private", "base.yaml")
    child = write_policy(project, "extends: ../base.yaml")
    assert "is outside the project" in run("--policy", child).err
    assert run("--policy", child, "--allow-path", tmp_path).status == 0
    assert run("--policy", child).status == 2


def test_override_file_that_is_a_link_to_elsewhere_is_not_read(project, home):
    (project / ".policy-check.yaml").symlink_to(home / "secret.txt")
    result = run("--policy", "peek")
    assert "is outside the project" in result.err


def test_policy_in_the_project_cannot_choose_a_target_outside_it(project):
    assert "name the folder" in run("--policy", write_policy(project, "target: {default: host.home}")).err
