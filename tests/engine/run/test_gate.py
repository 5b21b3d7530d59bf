import os
import shutil

import pytest

from policy_check import check
from support.cli import run, run_json
from support.disks import fill, posix_only
from support.policies import HEADER
from support.repositories import commit_files, git, needs_git

pytestmark = needs_git

POLICY = f"""{HEADER}
sources:
  chapters: {{entry: 'book/*'}}
  todo: {{text: TODO.txt}}
rules:
  - code: B1
    name: duplicate-number
    severity: error
    for: chapters
    when: chapters.exists(other, other.name < item.name && other.name.split('-')[0] == item.name.split('-')[0])
    subject: '{{item.name}}'
    message: '{{item.name}} repeats a number'
  - code: B2
    name: things-to-do
    severity: error
    when: todo.exists
    items: todo.text.split(' ')
    message: there is work left
  - code: B3
    name: untouched
    severity: error
    for: chapters
    when: host.now - item.newest > 1000
    subject: '{{item.name}}'
    message: '{{item.name}} was left alone'
"""
OVERRIDES = "format: 1\npolicies:\n  ./policy.yaml:\n"
DUPLICATE = {"book/2-again/text.md": "again"}


@pytest.fixture
def branch(project):
    """A branch off a `main` that has two findings: B1 for `1-twice`, and B2 for `a` and `b`."""
    chapters = {f"book/{name}/text.md": name for name in ("1-start", "1-twice", "2-end")}
    commit_files(project, {"policy.yaml": POLICY, ".policy-check.yaml": OVERRIDES, "TODO.txt": "a b", **chapters})
    git(project, "switch", "-c", "change")
    return project


def merge(folder):
    commit_files(folder)
    git(folder, "branch", "--force", "main")


def gated(*arguments):
    result = run_json("--base", "main", *arguments)
    assert result.status == int(bool(result.codes))
    return result


def notes(result):
    return "\n".join(result.json["notices"])


def test_old_findings_are_waived_and_the_checkout_is_left_alone(branch):
    commit_files(branch, {"book/3-more/text.md": ""})
    result = gated()
    assert result.json["status"] == "healthy"
    assert [(each["code"], each["waiver"]["by"]) for each in result.json["waived"]] == [("B1", "base"), ("B2", "base")]
    assert git(branch, "status", "--porcelain", "--branch") == "## change"


def test_an_added_finding_fails(branch):
    commit_files(branch, DUPLICATE)
    assert [finding["subject"] for finding in gated().findings] == ["2-end"]
    assert [finding.subject for finding in check(branch, base="main").findings] == ["2-end"]


def test_a_new_baseline_does_not_hide_it(branch):
    fill(branch, DUPLICATE)
    run("baseline")
    commit_files(branch)
    assert (run().status, gated().codes) == (0, ["B1"])
    assert "this change edits .policy-check-baseline.json" in notes(gated())


@pytest.mark.parametrize("named", [(), ("--policy", "policy.yaml")])
@pytest.mark.parametrize(
    ("edit", "told"),
    [
        ({".policy-check.yaml": OVERRIDES + "    rules: {B1: off}\n"}, ".policy-check.yaml (B1 error -> off)"),
        ({".policy-check.yaml": OVERRIDES + "    waivers: [{rule: B1, reason: mine}]\n"}, "(waiver of B1 added)"),
        ({"policy.yaml": POLICY.replace("other.name < item.name", "false")}, "policy.yaml (B1 changed)"),
    ],
)
def test_a_change_to_the_rules_is_reported_and_does_not_decide(branch, edit, told, named):
    commit_files(branch, DUPLICATE | edit)
    result = gated(*named)
    assert result.codes == ["B1"]
    assert told in notes(result)


def test_a_policy_that_the_change_stops_listing_still_runs(branch):
    other = {
        "other.yaml": HEADER.replace("sample", "other"),
        ".policy-check.yaml": OVERRIDES.replace("policy.", "other."),
    }
    commit_files(branch, DUPLICATE | other)
    assert gated().codes == ["B1"]


@pytest.mark.parametrize(("todo", "codes"), [("a b c", ["B2"]), ("a c", ["B2"]), ("a", [])])
def test_a_finding_is_new_when_it_gains_an_item(branch, todo, codes):
    commit_files(branch, {"TODO.txt": todo})
    assert gated().codes == codes


@pytest.mark.parametrize("committed", [True, False])
def test_a_renamed_folder_keeps_its_old_finding(branch, committed):
    (branch / "book/1-twice").rename(branch / "book/1-two times")
    if committed:
        commit_files(branch)
    assert gated().codes == []


def test_a_renamed_folder_keeps_its_waiver(branch):
    fill(branch, {".policy-check.yaml": OVERRIDES + "    waivers: [{rule: B1, subject: 1-twice, reason: old}]\n"})
    merge(branch)
    git(branch, "mv", "book/1-twice", "book/1-two")
    assert gated().codes == []


def test_a_baseline_that_moves_with_its_project_is_not_called_edited(branch):
    fill(branch, {"old/TODO.txt": "c"})
    assert run("baseline", "./old").status == 0
    merge(branch)
    git(branch, "mv", "old", "new")
    assert not [notice for notice in gated("./new").json["notices"] if "edits" in notice]


def test_a_project_that_moves_into_a_folder_keeps_its_findings(branch):
    def move(names, to):
        fill(branch, {f"{to}/": ""})
        git(branch, "mv", *names, to)

    move(["book", "TODO.txt", "policy.yaml", ".policy-check.yaml"], "old")
    merge(branch)
    git(branch, "mv", "old", "new")
    assert gated("./new").codes == []
    fill(branch / "new", DUPLICATE)
    assert gated("./new").codes == ["B1"]


def test_what_was_baselined_and_fixed_cannot_come_back(branch):
    run("baseline")
    shutil.rmtree(branch / "book/1-twice")
    merge(branch)
    assert "has 1 stale finding (B1)" in notes(run_json())
    commit_files(branch, {"book/1-twice/text.md": ""})
    assert (run().status, gated().codes) == (0, ["B1"])


def test_what_main_fixed_after_the_branch_began_is_not_held_against_it(branch):
    git(branch, "switch", "main")
    git(branch, "rm", "TODO.txt")
    commit_files(branch)
    git(branch, "switch", "change")
    assert gated().codes == []


def test_ignored_files_empty_folders_and_file_times_are_not_a_part_of_the_change(branch):
    fill(branch, {".git/info/exclude": "*-local\n", "book/2-local/text.md": "", "book/2-zero/": ""})
    git(branch, "mv", "book/1-start", "book/1-opening")
    for path in ("1-opening/text.md", "1-opening", "2-end/text.md", "2-end"):
        os.utime(branch / "book" / path, (1, 1))
    assert run_json().codes == ["B1", "B1", "B1", "B2", "B3", "B3"]
    assert gated().codes == []


def test_an_untracked_file_counts_and_is_named(branch):
    fill(branch, {"book/2-more/text.md": ""})
    assert gated().codes == ["B1"]
    assert "untracked files count as a part of this change: book/2-more/text.md" in notes(gated())


def test_a_change_can_mend_overrides_that_do_not_load(branch):
    fill(branch, {".policy-check.yaml": OVERRIDES + "    rules: {NONE: off}\n"})
    merge(branch)
    commit_files(branch, {".policy-check.yaml": OVERRIDES})
    assert "the base's policies do not load" in notes(gated())


def test_a_change_can_bring_the_first_policy(branch):
    git(branch, "rm", "policy.yaml", ".policy-check.yaml")
    merge(branch)
    commit_files(branch, {"policy.yaml": POLICY, ".policy-check.yaml": OVERRIDES, **DUPLICATE})
    assert [finding["subject"] for finding in gated().findings] == ["2-end"]


def test_a_replay_gives_the_same_verdict(branch):
    commit_files(branch, DUPLICATE)
    run("baseline")
    checked, replayed = gated(), run_json("audit", "replay", "latest")
    assert (replayed.findings, replayed.json["waived"]) == (checked.findings, checked.json["waived"])


def test_a_shallow_clone_is_told_what_to_fetch(branch):
    commit_files(branch, DUPLICATE)
    clone = branch.with_name("clone")
    git(branch, "clone", "--depth=1", branch.as_uri(), clone)
    status, _, said = run(clone, "--base", "main")
    assert (status, "shallow" in said) == (2, True)
    git(clone, "fetch", "--depth=1", "origin", "main:refs/remotes/origin/main")
    assert "git fetch --unshallow" in run(clone, "--base", "main").err
    git(clone, *said.split("`")[3].split()[1:])
    assert gated(clone).codes == ["B1"]


@posix_only
def test_no_filter_of_the_repository_is_run(branch):
    git(branch, "config", "filter.mine.clean", "touch ../ran; cat")
    fill(branch, {".gitattributes": "* filter=mine\n", "TODO.txt": "a c"})
    assert gated().codes == ["B2"]
    assert not (branch.parent / "ran").exists()
    git(branch, "diff")
    assert (branch.parent / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--base", "nowhere"], "no commit `nowhere`"),
        (["--base=--all"], "no commit `--all`"),
        (["--base", "main", "--repair"], "cannot be combined"),
        (["..", "--policy", "policy.yaml", "--base", "main"], "needs a git repository"),
    ],
)
def test_what_cannot_be_compared_is_refused(branch, arguments, message):
    result = run(*arguments)
    assert (result.status, message in result.err) == (2, True)
