import errno
import hashlib
import json
from itertools import count
from pathlib import Path

import pytest

from policy_check.base.errors import UsageError
from policy_check.repair.commit.full_backup import MANIFEST, FullBackup
from policy_check.repair.errors import RepairError
from support.faults import at_each_write, refusing
from support.repairs import build, contents, state, where_possible


def back_up(root, folder):
    return FullBackup(root, folder).make()


@pytest.fixture
def root(target):
    build(target, where_possible({"a/log": "log", "empty/": None, "link": Path("/nowhere"), "z": ""}))
    (target / "a/log").chmod(0o600)
    return target


def test_the_copy_is_exact_and_its_manifest_lists_every_file(root, tmp_path):
    copy = tmp_path.resolve() / "new/copy"
    assert back_up(str(root), copy) == 2
    manifest = json.loads((copy / MANIFEST).read_text())
    (copy / MANIFEST).unlink()
    assert state(copy) == state(root)
    assert (manifest["root"], manifest["backupDir"], manifest["createdAt"][-1]) == (str(root), str(copy), "Z")
    assert manifest["entries"] == [
        {"path": "a/log", "bytes": 3, "sha256": hashlib.sha256(b"log").hexdigest()},
        {"path": "z", "bytes": 0, "sha256": hashlib.sha256(b"").hexdigest()},
    ]


@pytest.mark.parametrize("place", ["target", "target/backup", "shortcut/backup", "."])
def test_a_folder_that_overlaps_the_root_is_refused(root, place):
    before = contents(build(root.parent, {"shortcut": Path("target")}))
    with pytest.raises(UsageError, match="the folder that it copies"):
        back_up(str(root), root.parent / place)
    assert contents(root.parent) == before


@pytest.mark.parametrize("change", [{"a/log": "longer log"}, {"added": ""}])
def test_a_folder_can_be_used_again_only_while_nothing_has_changed(root, tmp_path, change):
    back_up(str(root), tmp_path / "copy")
    back_up(str(root), tmp_path / "copy")
    first = state(tmp_path / "copy")
    with pytest.raises(RepairError, match=r"nothing was repaired.*choose a new folder"):
        back_up(str(build(root, change)), tmp_path / "copy")
    assert state(tmp_path / "copy") == first


def test_a_file_that_changes_while_it_is_copied_fails_the_backup(root, tmp_path):
    def append(_, call, arguments):
        if call == "open":
            build(root, {"a/log": "log and more"})

    with at_each_write(append), pytest.raises(RepairError, match="does not match its original"):
        back_up(str(root), tmp_path / "copy")


def test_a_full_disk_at_any_write_fails_the_backup_and_a_retry_completes_it(root, tmp_path):
    for number in count():
        copy = tmp_path / str(number)
        try:
            with refusing(number, errno.ENOSPC):
                back_up(str(root), copy)
            break
        except RepairError:
            back_up(str(root), copy)
        assert contents(copy).keys() == {*contents(root), MANIFEST}
    assert number > 15
