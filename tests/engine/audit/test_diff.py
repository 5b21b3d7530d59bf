import pytest

from support.cli import run, run_json
from support.ledgers import ONE_OPEN, TWO_OPEN
from support.policies import write
from support.streams import log_policy, rules

KINDS = ("params", "rules", "repairs", "flags", "definitions", "settings")
REPAIR = "repairs:\n  start: {description: Start., safety: safe, steps: [{mkdir: notes}]}\nrules:"
LOWER = ("default: 1,", "default: 0,")


def changes(old, new):
    """Each as its kind, name and nature, and then whatever else is said of it."""
    difference = run_json("diff", old, new).json
    return [
        (kind, c["name"], c["change"], *([c["old"], c["new"]] if c["old"] != c["new"] else []), *c["keys"], *c["reads"])
        for kind in KINDS
        for c in difference[kind]
    ]


def impact(old, new, *arguments):
    runs = run_json("diff", old, new, "--impact", *arguments).json["impact"]["runs"]
    return [
        {key: [f["subject"] for f in run[key]] for key in ("gained", "lost", "regraded") if run[key]} for run in runs
    ]


@pytest.mark.parametrize(
    ("replacement", "expected"),
    [
        (LOWER, [("params", "max_open", "changed", 1, 0), ("rules", "N1", "changed", "max_open")]),
        (("severity: error", "severity: info"), [("rules", "N2", "changed", "error", "info")]),
        (("size(open) >", "size(open) >="), [("rules", "N1", "changed", "when")]),
        (
            ("code: N2", "code: N3"),
            [("rules", "N3", "added", None, "error"), ("rules", "N2", "removed", "error", None)],
        ),
        (("'\\w+'", "'\\S+'"), [("params", "word", "changed", "\\w+", "\\S+"), ("rules", "N2", "changed", "word")]),
        (
            ("note.prose)", "note.lines)"),
            [("rules", "N2", "changed", "words"), ("definitions", "words", "changed", "for")],
        ),
        (
            ("notes/**/*.md", "notes/*.md"),
            [
                ("rules", "N1", "changed", "notes"),
                ("rules", "N2", "changed", "notes"),
                ("definitions", "notes", "changed", "markdown"),
            ],
        ),
        (("rules:", REPAIR), [("repairs", "start", "added", None, "on")]),
        (("rules:", "options:\n  who: {type: string, description: Who.}\nrules:"), [("flags", "--who", "added")]),
        (("rules:", "target: {markers: [notes/]}\nrules:"), [("settings", "target", "added")]),
        (("How many unticked", "How many open"), [("params", "max_open", "changed", "description")]),
        (("Do it soon", "Do it later"), []),
        (("severity: error", "severity:   'error'  # layout"), []),
    ],
)
def test_each_kind_of_change_is_listed_with_the_rules_that_read_it(notes, replacement, expected):
    assert changes(notes.policy, notes.revise(replacement, to="new.yaml")) == expected


def test_a_change_in_a_function_or_an_inner_pattern_reaches_the_rule_through_a_view(notes):
    notes.revise(
        ("line.text.findAll(patterns.word)", "found(line.text)"),
        ("views:", "functions:\n  found: {args: [text], value: text.findAll(patterns.word)}\nviews:"),
        ("word: '\\w+'", "word: '(?&letter)+'\n  letter: '[a-z]'"),
    )
    new = notes.revise(("value: text.", "value: text.trim()."), ("[a-z]", "[A-Z]"), to="new.yaml")

    assert ("rules", "N2", "changed", "found", "letter") in changes(notes.policy, new)


def test_a_change_in_how_state_is_updated_reaches_the_rule_that_reads_the_state(project):
    body = "state:\n  seen: {initial: 0, updates: [{on: [a], add: '1'}]}" + rules(L1="on: [b], when: seen > 1")
    old = log_policy(project / "old", body)
    new = log_policy(project / "new", body.replace("add: '1'", "add: '2'"))

    assert ("rules", "L1", "changed", "seen") in changes(old, new)


def test_bundled_policies_are_compared_by_name(project):
    found = changes("gsd", "gsd-strict")

    assert {change[3:] for change in found if change[0] == "rules"} == {("info", "warning")}
    assert "No rule, parameter or repair differs." in run("diff", "gsd", "gsd").out


def test_a_change_without_a_new_version_is_warned_of(notes):
    same = notes.revise(LOWER, version="1.0.0", to="same.yaml")
    raised = notes.revise(LOWER, to="raised.yaml")

    assert (
        "Note: the content of sample has changed, but its version is still 1.0.0" in run("diff", notes.policy, same).out
    )
    assert run_json("diff", notes.policy, raised).json["notices"] == []


def test_the_projects_overrides_are_no_part_of_a_comparison(notes):
    notes.override("params: {max_open: 7}")
    notes.check()
    notes.revise(LOWER)

    assert changes("sample@1.0.0", notes.policy)[0] == ("params", "max_open", "changed", 1, 0)


def test_impact_lists_what_each_distinct_run_gains_and_loses(notes):
    notes.check()
    notes.check()
    notes.write(a=TWO_OPEN, b="asap")
    notes.check()
    new = notes.revise(LOWER, ("[asap]", "[soon]"), ("severity: warning", "severity: error"), to="new.yaml")

    assert impact(notes.policy, new) == [{"lost": ["asap"], "regraded": ["a.md"]}, {"gained": ["a.md"]}]
    text = run("diff", notes.policy, new, "--impact", "--limit", "1").out
    assert "  - N2  notes/b.md:1  asap is banned" in text
    assert "Impact on 1 run of 1 project: 0 gained, 1 lost, 1 with another severity.\nThere are older runs" in text
    assert impact(notes.policy, new, "--target", notes.project.parent) == []


def test_impact_keeps_what_a_project_had_overridden(notes):
    notes.write(a=ONE_OPEN, b=ONE_OPEN)
    notes.override("waivers: [{rule: N1, subject: b.md, reason: later}]")
    notes.check()
    notes.check("--set", "max_open=5")

    assert impact("sample@1.0.0", notes.revise(LOWER, to="new.yaml")) == [{}, {"gained": ["a.md"]}]


def test_impact_reaches_runs_of_a_policy_that_extends_the_old_one(notes):
    team = "{format: 1, name: team, version: 1.0.0, extends: {policy: policy.yaml, version: 1.0.0}, overrides: %s}"
    write(notes.policy.parent, {"team.yaml": team % "{rules: {N1: error}}"})
    run("--policy", notes.policy.with_name("team.yaml"))

    (only,) = run_json("diff", notes.policy, notes.revise(LOWER, to="new.yaml"), "--impact").json["impact"]["runs"]

    assert [(finding["policy"], finding["severity"]) for finding in only["gained"]] == [("team", "error")]


def test_a_rule_that_cannot_be_replayed_loses_nothing_and_is_named(notes):
    write(notes.project, {"README.md": "x", "notes/a.md": TWO_OPEN})
    notes.check()
    reads_more = (
        ("sources:\n", "sources:\n  readme: {text: README.md}\n"),
        ("when: size(open)", "when: size(readme.text)"),
    )
    new = notes.revise(*reads_more, to="new.yaml")

    assert impact(notes.policy, new) == [{}]
    text = run("diff", notes.policy, new, "--impact").out
    assert "? N1: the content of README.md was not recorded" in text
    assert "1 run not replayed in full" in text


def test_an_override_that_the_new_policy_would_refuse_is_named(notes):
    notes.override("params: {max_open: 50}")
    notes.check()

    text = run("diff", notes.policy, notes.revise(("max: 99", "max: 9"), to="new.yaml"), "--impact").out

    assert "? not replayed:" in text
    assert "`max_open` must be" in text
