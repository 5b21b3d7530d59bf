from support.released import current, released


def test_no_bundled_policy_has_changed_without_a_new_version():
    changed = [version for version, digest in current().items() if released().get(version, digest) != digest]

    assert changed == [], "raise the policy's version, and then run `python tests/support/released.py`"


def test_each_bundled_policys_version_is_listed():
    assert current().keys() <= released().keys(), "run `python tests/support/released.py`"
