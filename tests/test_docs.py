"""The manual says what the product does."""

import re

import pytest

from policy_check.policy.texts import bundled_names
from policy_check_cli.registry import COMMANDS
from support.cli import run
from support.manual import BLOCK, ROOT, read, yaml_blocks
from support.policies import write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("name", sorted(set(bundled_names()) - {"gsd-strict"}))
def test_reference_page_is_the_one_that_its_policy_gives(name, project):
    page = run("rules", "--policy", name, "--format", "markdown").out
    assert read(f"docs/rules/{name}.md") == page, "run `make docs`"


def test_vocabulary_page_is_current_and_describes_every_name(project):
    page = run("rules", "--policy", "gsd", "--vocabulary", "--format", "markdown").out
    assert read("docs/rules/gsd-vocabulary.md") == page, "run `make docs`"
    assert re.findall(r"^\| `(\w+)[^|]*` \|  \|", page, re.MULTILINE) == []


def test_pieces_of_the_language_page_make_one_policy_that_passes_its_examples(project):
    first, *others = yaml_blocks("docs/policy-language.md")
    parts = {
        f"part{number}.yaml": text for number, text in enumerate(others) if not re.search(r"\.\.\.|extends:", text)
    }
    write(project, parts | {"notes.yaml": f"{first}include: {list(parts)}\n", "notes/a.md": "- [ ] Ask @sam\n"})
    assert run("test", "notes.yaml").out.endswith(" passed, 0 failed\n")
    assert "The workload is light" in run("--policy", "notes.yaml", "--totals", "--owner", "sam").out


@pytest.mark.parametrize("text", yaml_blocks("docs/overrides.md"))
def test_files_of_the_overrides_page_load(project, text):
    is_policy = "extends:" in text
    write(project, {"org.yaml" if is_policy else ".policy-check.yaml": text})
    assert run("config", *["--policy", "org.yaml"] * is_policy)[::2] == (0, "")


def test_every_command_is_documented():
    assert [name for name in COMMANDS if f"`{name}" not in read("docs/command-line.md")] == []


def test_readme_leads_to_every_page():
    pages = [page.relative_to(ROOT).as_posix() for page in PAGES[1:] if page.parent.name != "rules"]
    assert [page for page in pages if f"({page})" not in read("README.md")] == []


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
