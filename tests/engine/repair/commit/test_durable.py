import errno
import io
import os
import sys

import pytest

from policy_check.repair.commit import durable

fcntl = pytest.importorskip("fcntl", reason="imitates macOS, which needs fcntl")


@pytest.mark.parametrize(("is_supported", "expected"), [(True, ["full"]), (False, ["full", "plain"])])
def test_on_macos_the_drive_is_told_to_empty_its_cache(tmp_path, monkeypatch, is_supported, expected):
    calls = []

    def control(_, command):
        calls.append(command)
        if not is_supported:
            raise OSError(errno.ENOTSUP, "not supported")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
        patch.setattr(fcntl, "fcntl", control)
        patch.setattr(os, "fsync", lambda _: calls.append("plain"))
        durable.write_new(tmp_path / "file", io.BytesIO(b"text"), durable.PRIVATE)
    assert calls == expected
