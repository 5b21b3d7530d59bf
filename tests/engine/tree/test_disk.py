import os

import pytest

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.tree.disk import DiskTree
from support.disks import fill, linux_only, posix_only


@posix_only
def test_a_listing_gives_kinds_in_order_of_name(tmp_path):
    root = fill(tmp_path, {"b": "", "a/": ""}, {"c": "a"})
    os.mkfifo(tmp_path / "d")
    assert list(DiskTree().listing(root).items()) == [("a", "folder"), ("b", "file"), ("c", "link"), ("d", "other")]


@posix_only
@pytest.mark.parametrize("method", ["read", "open"])
def test_a_pipe_is_never_opened(tmp_path, monkeypatch, method):
    os.mkfifo(tmp_path / "pipe")
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", lambda *_: pytest.fail("the pipe was opened"))
        with pytest.raises(OSError, match="pipe, socket or device"):
            getattr(DiskTree(), method)(f"{tmp_path}/pipe")


def test_a_file_over_the_limit_can_be_streamed_but_not_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", limits.MEBIBYTE)
    root = fill(tmp_path, {"fits": bytes(limits.MEBIBYTE), "large": bytes(limits.MEBIBYTE + 1)})
    assert len(DiskTree().read(f"{root}/fits")) == limits.MEBIBYTE
    with pytest.raises(LimitError, match="large is larger than the limit of 1 MiB"):
        DiskTree().read(f"{root}/large")
    with DiskTree().open(f"{root}/large") as file:
        assert len(file.read()) == limits.MEBIBYTE + 1


def test_a_file_that_grows_after_it_was_measured_is_read_to_its_end(tmp_path, monkeypatch):
    root = fill(tmp_path, {"log": "one"})
    real_open = os.open

    def grow_then_open(path, flags):
        (tmp_path / "log").write_text("one two three")
        return real_open(path, flags)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", grow_then_open)
        assert DiskTree().read(f"{root}/log") == b"one two three"


@pytest.mark.parametrize("method", ["facts", "listing", "read", "open"])
def test_an_impossible_name_is_an_os_error(tmp_path, method):
    with pytest.raises(OSError, match="no file name can have"):
        getattr(DiskTree(), method)(f"{tmp_path}/a\0b")


@linux_only
def test_a_listed_name_that_is_not_utf8_can_be_read(tmp_path):
    root = fill(tmp_path, {os.fsdecode(b"caf\xe9"): "x"})
    [name] = DiskTree().listing(root)
    assert DiskTree().read(f"{root}/{name}") == b"x"


@posix_only
def test_only_the_root_of_a_volume_is_a_mount(tmp_path):
    assert DiskTree().facts("/").mount
    assert not DiskTree().facts(fill(tmp_path / "a")).mount
