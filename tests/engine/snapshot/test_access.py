import pytest

from policy_check.base.errors import AccessError, EvaluationError
from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree.disk import DiskTree
from support.disks import WatchedDisk, fill, posix_only, snapshot_of


@pytest.fixture
def other(tmp_path):
    return fill(tmp_path / "project-other", {"a.txt": "theirs"})


@pytest.fixture
def project(tmp_path, other):
    return tmp_path.resolve() / "project"


@pytest.mark.parametrize("path", ["../project-other/a.txt", "x/../../project-other/a.txt", "{other}/a.txt", ".."])
def test_naming_a_path_outside_the_target_needs_a_grant(project, other, path):
    snapshot, path = snapshot_of(project), path.format(other=other)
    for ask in (snapshot.document, snapshot.documents):
        with pytest.raises(AccessError, match="--allow-path"):
            ask("text", path)
    with pytest.raises(AccessError):
        snapshot.git("tracked", path)


def test_a_glob_cannot_climb_out_after_a_wildcard(project):
    with pytest.raises(EvaluationError, match="after a wildcard"):
        snapshot_of(project, {"d/": ""}).documents("text", "*/../../*/a.txt")


def test_a_trusted_source_reads_outside_without_opening_the_way_for_others(project, other):
    snapshot = snapshot_of(project)
    [text] = snapshot.documents("text", f"{other}/*", outside=True)
    assert (text.path, text.text) == (f"{other}/a.txt", "theirs")
    with pytest.raises(AccessError):
        snapshot.document("text", text.path)


def test_an_allowed_folder_can_be_read(project, other):
    assert snapshot_of(project, allowed=[other]).document("text", f"{other}/a.txt").text == "theirs"


@posix_only
@pytest.mark.parametrize("path", ["file", "folder/a.txt", "folder/absent.txt", "chain"])
def test_a_link_that_leads_outside_is_unreadable_and_reveals_nothing(project, other, path):
    disk = WatchedDisk()
    links = {"file": f"{other}/a.txt", "folder": "../project-other", "chain": "file"}
    text = snapshot_of(project, links=links, tree=disk).document("text", path)
    assert (text.exists, text.readable) == (True, False)
    assert f"the link {path.split('/')[0]} leads outside the target" in text.error
    for key in ["text", "is_file", "is_folder", "size", "real_path", "identity", "files"]:
        with pytest.raises(EvaluationError, match="--allow-path"):
            text[key]
    assert not any(called.startswith(other) for _, called in disk.calls)


@posix_only
def test_a_glob_does_not_pass_over_a_link_that_leads_outside(project, other):
    snapshot = snapshot_of(project, links={"folder": other})
    assert [entry.path for entry in snapshot.documents("entry", "*/")] == ["folder"]
    with pytest.raises(EvaluationError, match="--allow-path"):
        snapshot.documents("text", "folder/*.txt")


@posix_only
def test_a_loop_does_not_hide_a_link_that_leads_outside(project, other):
    links = {"loop": "loop", "folder": other, "a.txt": "loop/../folder/a.txt"}
    snapshot = snapshot_of(project, links=links)
    assert not snapshot.document("text", "a.txt").readable
    assert snapshot.tree.real_path(f"{project}/a.txt") != f"{project}/folder/a.txt"


@posix_only
def test_a_link_to_an_allowed_folder_is_followed(project, other):
    assert snapshot_of(project, links={"folder": other}, allowed=[other]).document("text", "folder/a.txt").readable


@posix_only
def test_a_target_may_itself_be_reached_through_a_link(tmp_path, project):
    fill(project, {"a.txt": "ours"}, {"b.txt": project / "a.txt"})
    root = fill(tmp_path, links={"shortcut": "project"})
    text = Snapshot(DiskTree(), f"{root}/shortcut").document("text", "b.txt")
    assert (text.path, text.text) == ("b.txt", "ours")
