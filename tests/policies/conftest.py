import pytest

from support.gsd import GsdProject


@pytest.fixture
def gsd(project, tmp_path_factory, monkeypatch):
    """A healthy GSD project. The tests share a state folder, so that the policy compiles once."""
    monkeypatch.setenv("POLICY_CHECK_HOME", str(tmp_path_factory.getbasetemp() / "gsd-state"))
    return GsdProject(project)


@pytest.fixture
def store(project, tmp_path_factory, monkeypatch):
    """An empty sessions root. The tests share a state folder, so that the policy compiles once."""
    monkeypatch.setenv("POLICY_CHECK_HOME", str(tmp_path_factory.getbasetemp() / "sessions-state"))
    return project
