"""The GitHub Action's check step, run as a runner would run it."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from zipfile import ZipFile

import pytest
import yaml

from support.disks import posix_only
from support.repositories import commit_files, needs_git
from support.shopping import shopping_project

ACTION = yaml.safe_load((Path(__file__).parents[1] / "action.yml").read_text())
(STEP,) = [step for step in ACTION["runs"]["steps"] if step.get("id") == "check"]

pytestmark = posix_only


@pytest.fixture
def runner(tmp_path, project):
    """Runs the step with some inputs, and gives the process, the job's summary and the step's outputs."""
    shopping_project(project / "test", a="milk\n")
    files = {name: tmp_path / name for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
    program = shutil.which("policy-check", path=sysconfig.get_path("scripts"))

    def run(inputs):
        given = {name: each["default"] for name, each in ACTION["inputs"].items()} | inputs
        expressions = {f"${{{{ inputs.{name} }}}}": value for name, value in given.items()}
        variables = {name: expressions[written] for name, written in STEP["env"].items()}
        variables |= {"RUNNER_TEMP": tmp_path, "POLICY_CHECK": program, **files}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEP["run"]]
        done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True)
        return done, *(file.read_text() if file.exists() else "" for file in files.values())

    return run


def by_name(outputs):
    return dict(line.split("=", 1) for line in outputs.splitlines())


def test_a_warning_is_annotated_and_summarised_but_passes(runner):
    done, summary, outputs = runner({"path": "test"})
    assert done.returncode == 0
    assert done.stdout.startswith("::warning file=test/lists/a.txt,title=S1 unsigned::")
    assert summary.startswith("## policy-check: degraded")
    assert json.loads(Path(by_name(outputs)["report"]).read_text())["status"] == "degraded"


def test_a_failing_check_still_writes_its_files_and_no_input_is_expanded(project, runner):
    inputs = {
        "path": "test",
        "policy": "test/policy.yaml\n",
        "sarif": "out/$HOME *.sarif",
        "args": "--set=banned=a b,milk",
    }
    done, summary, _ = runner(inputs)
    assert done.returncode == 1
    assert "milk is banned" in summary
    sarif = (project / "out" / "$HOME *.sarif").read_text()
    assert ("milk is banned" in sarif, "primaryLocationLineHash" in sarif) == (True, True)


@needs_git
def test_with_a_base_old_findings_pass_and_the_run_is_exported_without_its_files(project, runner):
    commit_files(project)
    done, _, outputs = runner({"path": "test", "base": "main", "fail-on": "warning"})
    assert done.returncode == 0
    with ZipFile(by_name(outputs)["export"]) as export:
        assert json.loads(export.read("runs.json"))[0][0] in Path(by_name(outputs)["report"]).read_text()
        assert b"milk\n" not in map(export.read, export.namelist())


def test_a_run_that_is_not_recorded_keeps_its_verdict(runner):
    done, _, outputs = runner({"path": "test", "args": "--no-audit"})
    assert (done.returncode, list(by_name(outputs))) == (0, ["report"])


def test_a_check_that_cannot_run_fails_the_step(runner):
    done, summary, outputs = runner({"path": "absent"})
    assert (done.returncode, summary, outputs) == (2, "", "")
    assert "absent: no such file or folder" in done.stderr
