"""Whatever state the machine is in, a command ends with a result or a plain message."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from policy_check.tree.disk import DiskTree
from support.cli import run, run_json
from support.policies import NOTES, write, write_policy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, links and names that are not text")

FORMATS = ["text", "json", "sarif", "junit", "github", "markdown", "html"]


@pytest.fixture(autouse=True)
def notes(project):
    write_policy(project, NOTES)
    overrides = "format: 1\npolicies: {./policy.yaml: {}}"
    write(project, {"notes/a.md": "asap", ".policy-check.yaml": overrides})


def shell(line):
    command = f"{sys.executable} -m policy_check_cli"
    return subprocess.run(line.format(command), shell=True, capture_output=True, encoding="utf-8", timeout=60)


@pytest.mark.parametrize("name", ["policy.yaml", ".policy-check.yaml", ".policy-check-baseline.json", "notes/a.md"])
def test_pipe_in_the_place_of_a_file_is_named_and_never_opened(name):
    Path(name).unlink(missing_ok=True)
    os.mkfifo(name)
    done = shell("{} --format json")
    assert done.returncode == 2
    assert name in done.stderr


def test_links_that_loop_are_not_followed(project):
    (project / "notes/up").symlink_to("..")
    assert run_json().codes == ["N2"]
    (project / "notes/self.md").symlink_to("self.md")
    assert "the link notes/self.md leads round in a loop" in run_json().json["failures"][0]["message"]


@pytest.mark.parametrize("format_name", FORMATS)
def test_name_that_is_not_utf_8_is_reported_in_valid_utf_8(project, format_name):
    (project / "notes/a.md").rename(project / os.fsdecode(b"notes/caf\xe9.md"))
    assert run("--output", f"{format_name}=report").status == 1
    assert "notes/caf" in (project / "report").read_text(encoding="utf-8")


def test_c_locale_changes_nothing(project):
    write(project, {"notes/検索.md": "asap"})
    assert "notes/検索.md" in shell("LC_ALL=C {}").stdout


def test_file_that_vanishes_once_it_is_listed_is_not_taken_for_empty(project, monkeypatch):
    read = DiskTree.read
    monkeypatch.setattr(DiskTree, "read", lambda tree, path: os.remove(path) or read(tree, path))
    result = run_json()
    assert result.status == 2
    assert "notes/a.md" in result.err


def test_deleted_current_folder_matters_only_where_it_is_needed(project, monkeypatch):
    (project / "gone").mkdir()
    monkeypatch.chdir(project / "gone")
    (project / "gone").rmdir()
    assert run_json(project, "--policy", project / "policy.yaml").codes == ["N2"]
    assert run().err == run("undo").err == "policy-check: the current folder no longer exists; change to another\n"


def test_user_without_a_home_folder_can_check_and_is_told_that_nothing_was_recorded(project, monkeypatch):
    def unknown(user):
        raise KeyError(user)

    monkeypatch.setattr("pwd.getpwuid", unknown)
    monkeypatch.delenv("HOME")
    monkeypatch.delenv("POLICY_CHECK_HOME")
    before = os.listdir(project)
    result = run_json()
    assert result.codes == ["N2"]
    assert "HOME-is-not-set" in result.json["notices"][0]
    assert os.listdir(project) == before


@pytest.mark.parametrize("closing", [">&-", "2>&-"])
def test_closed_stream_leaves_the_exit_status_as_it_is(closing):
    assert shell("{} --fail-on never " + closing).returncode == 0


def test_damaged_cache_and_ledger_change_no_finding(home):
    expected = run_json().findings
    for file in filter(Path.is_file, home.rglob("*")):
        file.write_bytes(file.read_bytes()[:200][::-1])
    result = run_json()
    assert result.findings == expected
    assert "move it aside" in result.json["notices"][0]


def test_option_whose_choices_are_no_list_is_the_fault_of_the_policy(project):
    write_policy(project, "options: {owner: {type: string, choices: '7'}}")
    assert "the `choices` of --owner are not a list" in run("--owner", "a").err


@pytest.mark.parametrize("content", [None, 7, "not base64"])
def test_example_with_bad_base64_is_pointed_at(project, content):
    write_policy(project, "fixtures: " + json.dumps({"f": {"files": {"a": {"base64": content}}}}))
    assert run("test", "policy.yaml").err.startswith("policy-check: policy.yaml:4:")
