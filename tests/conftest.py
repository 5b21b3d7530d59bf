import math
import os

import pytest
from hypothesis import settings

from policy_check.base.cache import cache_entry
from policy_check.policy import loading
from policy_check.policy.texts import is_bundled
from support.disks import HAS_LINKS, NO_LINKS
from support.streams import fast_paths_from

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch home folder, so that no test sees or changes the user's files."""
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(("GSD_", "DSH_", "CLAUDE_", "CODEX_", "XDG_", "GIT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("POLICY_CHECK_HOME", str(folder / "policy-check"))
    return folder


@pytest.fixture(autouse=True)
def bundled_policies_are_compiled_once(tmp_path_factory, monkeypatch, worker_id):
    """All tests and their workers share one cache for the bundled policies, which take a second each to compile."""
    own = tmp_path_factory.getbasetemp()
    shared = (own if worker_id == "master" else own.parent) / "compiled"

    def entry_for(section, key):
        entry, (path, override_file, *_) = cache_entry(section, key), key
        return str(shared / os.path.basename(entry)) if is_bundled(path) and not override_file else entry

    monkeypatch.setattr(loading, "cache_entry", entry_for)


@pytest.fixture(autouse=not HAS_LINKS)
def making_a_link_skips_the_test(monkeypatch):
    def skip(destination, path, *_, **__):
        # pytest makes a link to each temporary folder, and does well without it.
        if not str(path).endswith("current"):
            pytest.skip(NO_LINKS)

    monkeypatch.setattr(os, "symlink", skip)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder that is the current one."""
    folder = tmp_path.resolve() / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="module", params=[math.inf, 1, 3], ids=["examined", "fast paths at once", "fast paths later"])
def every_way(request):
    """With each record examined rule by rule; and with fast paths, made before and after fixed values are known."""
    with fast_paths_from(request.param):
        yield
