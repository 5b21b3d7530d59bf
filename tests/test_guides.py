"""Every command in the guides is run, and prints what the guide shows."""

import os
import shutil

import pytest
import yaml

from support.dsh_homes import write_registry
from support.manual import ROOT, commands_not_run, follow, read, yaml_blocks
from support.repositories import commit_files, git, needs_git
from support.session_logs import SessionLog

GUIDES = sorted(page.relative_to(ROOT).as_posix() for page in (ROOT / "docs/guides").glob("*.md"))
needs_shell = pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")


def copy_library(project, home):
    shutil.copytree(ROOT / "examples/library", project, dirs_exist_ok=True)


def make_two_repositories(project, home):
    for name in ("web", "api"):
        commit_files(shutil.copytree(ROOT / "examples/library", project / name))


def make_damaged_dsh_home(project, home):
    sessions = home / ".dsh/sessions"
    SessionLog(session="s2").turn(tool="upload").spoil_output("not a list").write(sessions)
    old = SessionLog(version=0, session="s3").turn()
    old.last("turn/start")["data"]["trace"] = "t1"
    old.write(sessions)
    gone = home / "garden"
    hidden = SessionLog(session="s1", project="-".join(gone.parts[1:]))
    hidden.rows[0]["cwd"] = str(gone)
    hidden.write(sessions)
    write_registry(home / ".dsh", {gone: ["s1"]})


SET_UPS = {"docs/guides/team.md": make_two_repositories, "docs/guides/rescue.md": make_damaged_dsh_home}


@needs_git
@needs_shell
@pytest.mark.parametrize("page", [*GUIDES, "docs/audit.md"])
def test_page_works_as_written(page, project, home):
    git(home, "config", "--global", "user.name", "Test")
    git(home, "config", "--global", "user.email", "test@example.invalid")
    SET_UPS.get(page, copy_library)(project, home)
    follow(read(page), project)


@pytest.mark.parametrize("page", GUIDES)
def test_guide_has_no_command_that_is_not_run(page):
    assert commands_not_run(read(page)) == []


@pytest.mark.parametrize(
    "text", ["Run `policy-check undo`.", "```sh\npolicy-check\n```", "```console\npolicy-check\n```"]
)
def test_command_outside_a_transcript_is_noticed(text):
    assert len(commands_not_run(text)) == 1


@needs_shell
def test_output_that_differs_is_noticed(project):
    with pytest.raises(AssertionError, match="echo one"):
        follow("```console\n$ echo one\n…\ntwo\n```", project)


def test_workflow_gives_only_inputs_that_the_action_has():
    (workflow,) = map(yaml.safe_load, yaml_blocks("docs/guides/pull-requests.md"))
    (step,) = [step for step in workflow["jobs"]["policies"]["steps"] if step["uses"].startswith("OWNER/")]
    assert set(step["with"]) <= set(yaml.safe_load(read("action.yml"))["inputs"])


@needs_shell
def test_readme_shows_real_output():
    follow(read("README.md"), ROOT)
