from support.cli import run, run_json
from support.ledgers import ONE_OPEN, TWO_OPEN, Notes

STRICTER = ("severity: warning", "severity: error")


def summary(changes):
    listed = [[(each["code"], each["cause"]) for each in changes[kind]] for kind in ("gained", "lost", "changed")]
    return changes["cause"], *listed


def diff(old, new):
    return run_json("audit", "diff", old, new).json


def test_an_edit_is_the_cause_of_what_was_gained_and_lost(notes):
    notes.write(a=TWO_OPEN)
    old = notes.record()
    notes.write(a="asap")
    changes = diff(old, notes.record())

    assert summary(changes) == ("project", [("N2", "project")], [("N1", "project")], [])
    assert changes["changed_inputs"] == ["notes/a.md"]


def test_a_new_version_that_raises_a_severity_is_named_by_every_question(notes):
    notes.write(a=TWO_OPEN)
    green = notes.record()
    notes.revise(STRICTER, version="2.0.0")
    notes.write(b=ONE_OPEN)
    red = notes.record()

    assert summary(diff(green, red)) == ("policy", [], [], [("N1", "policy")])
    assert run_json("audit", "why", red).json == diff(green, red) | {"turned": None}
    regraded = run_json("audit", "why", "N1").json["regraded"]
    assert (regraded["run"]["id"], regraded["previous_run"]["id"], regraded["cause"]) == (red, green, "policy")
    for question in (["diff", green, red], ["why", red], ["why", "N1"]):
        told = run("audit", *question).out
        assert all(words in told for words in ("under sample 1.0.0", "under sample 2.0.0", "warning -> error"))


def test_each_finding_has_its_own_cause_when_both_changed(notes):
    notes.write(a=TWO_OPEN)
    old = notes.record()
    notes.revise(STRICTER)
    notes.write(b="asap")

    assert summary(diff(old, notes.record())) == ("both", [("N2", "project")], [], [("N1", "policy")])


def test_a_run_like_the_one_before_it_is_traced_to_where_the_status_turned(notes):
    green = notes.record()
    notes.write(a="asap")
    turned, _, _ = (notes.record() for _ in range(3))

    explanation = run_json("audit", "why", "latest").json

    assert summary(explanation) == ("none", [], [], [])
    assert explanation["turned"] == diff(green, turned)
    assert "It has been broken since:" in run("audit", "why", "latest").out


def test_the_first_run_of_a_project_is_not_compared_with_another_projects(notes, tmp_path):
    notes.write(a=TWO_OPEN)
    other = Notes(tmp_path.resolve() / "elsewhere" / "other")
    other.check()
    first = notes.record()
    other.check()

    explanation = run_json("audit", "why", "latest").json

    assert (explanation["run"]["id"], explanation["previous_run"], explanation["cause"]) == (first, None, "first-run")


def test_impact_gives_each_project_once_whatever_the_limit(notes, tmp_path):
    quiet = Notes(tmp_path.resolve() / "elsewhere" / "quiet")
    quiet.check()
    for text in ("one", "two", "three"):
        notes.write(a=TWO_OPEN + text)
        notes.check()
    command = "diff", notes.policy, notes.revise(STRICTER, to="next.yaml"), "--impact", "--limit", "2"

    projects = run_json(*command).json["impact"]["projects"]

    assert [(each["target"], each["before"], each["after"]) for each in projects] == [
        (quiet.project.as_posix(), "healthy", "healthy"),
        (notes.project.as_posix(), "degraded", "broken"),
    ]
    assert [run(*command).out.count(words) for words in ("degraded -> broken", "~ N1")] == [1, 1]
