import os

import pytest


@pytest.fixture
def target(tmp_path):
    folder = tmp_path.resolve() / "target"
    folder.mkdir()
    return folder


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """No test cuts the power, so a sync would only cost time."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
