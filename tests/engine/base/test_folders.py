import platformdirs
import pytest

from policy_check.base.folders import APPLICATION, cache_folder, state_folder


@pytest.mark.parametrize("chosen", [None, "", "{home}/elsewhere"])
def test_the_folders_are_the_usual_ones_of_the_system(home, monkeypatch, chosen):
    monkeypatch.delenv("POLICY_CHECK_HOME")
    for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME") if chosen is not None else ():
        monkeypatch.setenv(name, chosen.format(home=home))
    assert cache_folder() == platformdirs.user_cache_dir(APPLICATION, appauthor=False)
    assert state_folder() == platformdirs.user_state_dir(APPLICATION, appauthor=False)
