"""The manual says what the product does."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from policy_check.policy.texts import bundled_names
from policy_check_cli.registry import COMMANDS
from support.cli import run
from support.policies import write
from support.repositories import commit_files, git, needs_git

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def yaml_blocks(name):
    return [text for language, _, text in BLOCK.findall(read(name)) if language == "yaml"]


def assert_transcript_holds(transcript, folder):
    """Runs each `$ command`, and compares what it prints. `…` stands for what differs from run to run."""
    environment = os.environ | {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE):
        done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
        printed = done.stdout + done.stderr
        assert re.fullmatch(".*".join(map(re.escape, expected.split("…"))), printed), f"$ {command}\n{printed}"


def follow(page, project):
    """Writes the files that a page shows, and runs its commands."""
    for language, title, text in BLOCK.findall(read(page)):
        if title:
            file = project / title.removesuffix(", continued")
            write(project, {file: (file.read_bytes() if title.endswith("continued") else b"") + text.encode()})
        elif language == "console":
            assert_transcript_holds(text, project)


@pytest.mark.parametrize("name", sorted(set(bundled_names()) - {"gsd-strict"}))
def test_reference_page_is_the_one_that_its_policy_gives(name, project):
    page = run("rules", "--policy", name, "--format", "markdown").out
    assert read(f"docs/rules/{name}.md") == page, "run `make docs`"


def test_vocabulary_page_is_current_and_describes_every_name(project):
    page = run("rules", "--policy", "gsd", "--vocabulary", "--format", "markdown").out
    assert read("docs/rules/gsd-vocabulary.md") == page, "run `make docs`"
    assert re.findall(r"^\| `(\w+)[^|]*` \|  \|", page, re.MULTILINE) == []


@pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")
def test_tutorial_works_as_written(project):
    follow("docs/tutorial.md", project)
    assert (project / ".policy-check.yaml").exists()


@pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")
def test_audit_page_shows_real_output(project):
    shutil.copytree(ROOT / "examples/library", project, dirs_exist_ok=True)
    for language, _, text in BLOCK.findall(read("docs/audit.md")):
        if language == "console":
            assert_transcript_holds(text, project)
    assert not (project / ".planning").exists()


@pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")
def test_agent_guide_shows_real_output(project):
    shutil.copytree(ROOT / "examples/library", project, dirs_exist_ok=True)
    for _, _, text in BLOCK.findall(read("docs/guides/agent.md")):
        assert_transcript_holds(text, project)
    assert (project / ".claude/settings.json").exists()


@pytest.fixture
def committer(home):
    git(home, "config", "--global", "user.name", "Test")
    git(home, "config", "--global", "user.email", "test@example.invalid")


@needs_git
@pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")
def test_pull_request_guide_works_as_written(project, committer):
    shutil.copytree(ROOT / "examples/library", project, dirs_exist_ok=True)
    follow("docs/guides/pull-requests.md", project)
    assert "02-fines" in (project.parent / "report.txt").read_text()


@needs_git
@pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")
def test_team_guide_works_as_written(project, committer):
    for name in ("web", "api"):
        commit_files(shutil.copytree(ROOT / "examples/library", project / name))
    follow("docs/guides/team.md", project)
    assert (project / "run.zip").exists()


def test_readme_shows_the_real_output_of_the_demo():
    shown = re.search(r"^\$ make demo\n(.*?)^```", read("README.md"), re.MULTILINE | re.DOTALL)[1]
    printed = run(ROOT / "examples/library", "--policy", "gsd").out
    assert printed.replace(ROOT.resolve().as_posix(), "…") == shown


def test_first_policy_of_the_language_page_passes_its_examples(project):
    write(project, {"notes.yaml": yaml_blocks("docs/policy-language.md")[0]})
    assert run("test", "notes.yaml").out.endswith("2 passed, 0 failed\n")


@pytest.mark.parametrize("text", yaml_blocks("docs/overrides.md"))
def test_files_of_the_overrides_page_load(project, text):
    is_policy = "extends:" in text
    write(project, {"org.yaml" if is_policy else ".policy-check.yaml": text})
    assert run("config", *["--policy", "org.yaml"] * is_policy)[::2] == (0, "")


def test_every_command_is_documented():
    assert [name for name in COMMANDS if f"`{name}" not in read("docs/command-line.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(file):
        headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(file)), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", read(page)))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
