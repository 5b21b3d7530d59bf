import pytest

from policy_check_cli.panel.chart import Chart


def run(errors=0, warnings=0, name="a", version="1.0.0", digest="x"):
    counts = {"errors": errors, "warnings": warnings, "info": 0}
    return {"counts": counts, "policies": [{"name": name, "version": version, "digest": digest}]}


@pytest.mark.parametrize(("count", "scale"), [(0, 2), (1, 2), (3, 4), (10, 10), (11, 20), (99, 100), (5000, 6000)])
def test_the_scale_is_a_round_number_that_holds_every_bar(count, scale):
    assert Chart([run(count)]).scale == scale


def test_errors_are_at_the_foot_of_a_bar():
    assert Chart([run(errors=1, warnings=2)]).bars[0].segments == [("error", 75, 25), ("warning", 25, 50)]


def test_a_policy_is_compared_with_its_own_last_run():
    runs = [run(), run(name="b"), run(), run(digest="y"), run(version="1.1.0")]
    changes = [bar.policy_changes for bar in Chart(runs).bars]
    assert changes == [[], ["b 1.0.0 added"], [], ["a rules or settings changed"], ["a 1.0.0 → 1.1.0"]]
