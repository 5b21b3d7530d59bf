from pathlib import Path

import pytest

from policy_check.base.errors import AccessError
from support.disks import HAS_LINKS, NO_LINKS, needs_links
from support.repairs import build, contents, repair, step, where_possible

LINKS = ("way_out", "file_out", "nowhere_out", "way_to_git", "git_config", "link")


@pytest.fixture
def world(target, request):
    if not HAS_LINKS and any(name in request.node.name for name in LINKS):
        pytest.skip(NO_LINKS)
    build(target.parent, {"outside/file": "{}"})
    build(
        target,
        where_possible(
            {
                "file": "{}",
                "way_out": Path("../outside"),
                "file_out": Path("../outside/file"),
                "nowhere_out": Path("../outside/new"),
                ".git/config": "{}",
                "way_to_git": Path(".git"),
                "git_config": Path(".git/config"),
                "nested/.git/HEAD": "",
                "linked/.git": Path("../linked_data"),
                "linked_data/config": "{}",
                "pointing/.git": "gitdir: data\n",
                "pointing/data/config": "{}",
            }
        ),
    )
    return target.parent


@pytest.mark.parametrize(
    "escape",
    [
        step("create", "../outside/new", text=""),
        step("create", "a/../../outside/new", text=""),
        step("create", "way_out/new", text=""),
        step("write", "file_out", text=""),
        step("write", "nowhere_out", text=""),
        step("insert", "way_out/file", text=""),
        step("set", "file_out", keys=["a"], value=1),
        step("drop_line", "file_out", line=1),
        step("mkdir", "way_out/new"),
        step("move", "file", to="../outside/new"),
        step("move", "way_out/file", to="taken"),
        step("discard", "way_out/file"),
        step("discard", ".."),
    ],
    ids=lambda step: f"{step.name} {step.path}",
)
def test_no_step_leaves_the_target_without_a_grant(world, target, escape):
    before = contents(world)
    with pytest.raises(AccessError, match=r"outside the target.*--allow-path"):
        repair(target, [escape])
    assert contents(world) == before


def test_an_absolute_path_is_judged_like_any_other(world, target):
    with pytest.raises(AccessError):
        repair(target, [step("mkdir", f"{world}/target-2")])
    repair(target, [step("mkdir", f"{target}/made")])
    assert (target / "made").is_dir()


@needs_links
def test_an_allowed_folder_or_a_granted_step_reaches_outside(world, target):
    repair(target, [step("write", "file_out", text="allowed")], allowed=[world / "outside"])
    repair(target, [step("mkdir", "../granted", outside=True)])
    assert (world / "outside/file").read_text() == "allowed"
    assert (world / "granted").is_dir()


@pytest.mark.parametrize(
    "intrusion",
    [
        step("create", ".git/hooks/pre-commit", text=""),
        step("create", ".GIT/hooks/pre-commit", text=""),
        step("create", "new/.git", text=""),
        step("create", "new/.git./config", text=""),
        step("create", "GIT~1/config", text=""),
        step("create", ".g\u200cit/config", text=""),
        step("create", "way_to_git/new", text=""),
        step("write", "git_config", text=""),
        step("write", "linked/.git/config", text=""),
        step("write", "pointing/data/config", text=""),
        step("move", "file", to=".git/file"),
        step("move", ".git", to="loot"),
        step("move", "nested", to="elsewhere"),
        step("discard", "nested"),
    ],
    ids=lambda step: f"{step.name} {step.path}",
)
def test_no_grant_lets_a_step_write_under_git(world, target, intrusion):
    before = contents(world)
    with pytest.raises(AccessError, match=r"\.git"):
        repair(target, [intrusion._replace(outside=True)], allowed=[world])
    assert contents(world) == before


def test_a_git_folder_under_another_name_is_still_gits(target):
    build(target, {".git": Path("data"), "data/config": ""})
    with pytest.raises(AccessError, match="belongs to git"):
        repair(target, [step("write", "data/config", text="")])


def test_a_name_that_only_starts_like_gits_is_fine(target):
    repair(target, [step("create", ".gitignore", text=""), step("create", ".github/x", text="")])
    assert list(contents(target)) == [".github/", ".github/x", ".gitignore"]


def test_the_target_itself_cannot_be_taken_away(target):
    with pytest.raises(AccessError, match="no repair may take away"):
        repair(target, [step("discard", ".")])


def test_our_own_cache_is_out_of_reach_even_inside_the_target(target, monkeypatch):
    monkeypatch.setenv("POLICY_CHECK_HOME", str(target / "own"))
    with pytest.raises(AccessError, match="own files"):
        repair(target, [step("create", "own/cache/planted", text="")])
