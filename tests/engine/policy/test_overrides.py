"""A repository's `.policy-check.yaml`, and an organisation's policy above it."""

import textwrap

import pytest

from support.cli import run, run_json
from support.policies import NOTES, write, write_policy

BUSY = "- [ ] a\n- [ ] b\n"


@pytest.fixture(autouse=True)
def notes(project):
    write(project, {"notes/a.md": BUSY, "notes/old/b.md": BUSY + "Do it asap, or later\n"})
    write_policy(project, NOTES, "notes.yaml")


def override(project, section, policy="notes.yaml"):
    """The section starts on line 4."""
    body = textwrap.indent(textwrap.dedent(section).lstrip("\n"), "    ")
    write(project, {".policy-check.yaml": f"format: 1\npolicies:\n  {policy}:\n{body}"})


def organisation(project, body):
    write(project, {"org.yaml": "format: 1\nname: org\nversion: 2.0.0\n" + textwrap.dedent(body)})


def found(*arguments):
    return [(f["code"], f["severity"], f["subject"]) for f in run_json(*arguments).findings]


def test_parameter_is_replaced_and_set_wins_over_the_file(project):
    override(project, "params: {max_open: 2, banned: []}")
    assert found() == []
    assert run_json("--set", "max_open=1").codes == ["N1", "N1"]


def test_list_is_extended(project):
    override(project, "params: {max_open: 9, banned: {extend: [later]}}")
    assert found() == [("N2", "error", "asap, later")]


def test_rule_is_switched_off_or_given_another_severity_by_code_or_name(project):
    override(project, "rules: {N1: off, banned-word: info}")
    assert found() == [("N2", "info", "asap")]


def test_file_is_found_from_a_subfolder_but_not_beyond_the_repository(project):
    override(project, "params: {max_open: 7}")
    arguments = ("eval", "params.max_open", project / "notes", "--policy", "notes.yaml")
    assert run_json(*arguments).json == 7
    (project / "notes/.git").mkdir()
    assert run_json(*arguments).json == 1


def test_path_has_its_own_severities_and_parameters(project):
    override(project, "paths:\n  - {match: notes/old, params: {max_open: 5}, rules: {N2: info}}")
    assert found() == [("N1", "warning", "a.md"), ("N2", "info", "asap")]


def test_rule_that_is_off_can_be_on_for_a_path(project):
    override(project, "rules: {N1: off, N2: off}\npaths:\n  - {match: '**/b.md', rules: {N1: error}}")
    assert found() == [("N1", "error", "b.md")]


def test_repository_adds_a_rule_over_the_policys_names(project):
    override(
        project,
        """
        rules: {N1: off, N2: off}
        define:
          rules:
            - {code: OUR1, name: many-notes, severity: info, when: size(notes) > 1, subject: notes, message: Tidy up.}
        """,
    )
    assert found() == [("OUR1", "info", "notes")]


def test_waived_finding_is_counted_and_does_not_fail(project):
    override(project, "waivers:\n  - {rule: N2, subject: asap, reason: a quotation, until: 2999-01-01}")
    result = run_json()
    assert (result.status, result.codes, result.json["notices"]) == (0, ["N1", "N1"], [])
    assert [(f["code"], f["waiver"]["reason"]) for f in result.json["waived"]] == [("N2", "a quotation")]
    assert "1 waived" in run().out


def test_a_waiver_matches_however_its_accents_are_encoded(project):
    write(project, {"notes/caf\xe9.md": BUSY})
    override(project, "waivers:\n  - {rule: N1, subject: cafe\u0301.md, path: notes/cafe\u0301.md, reason: known}")
    assert [finding["subject"] for finding in run_json().json["waived"]] == ["caf\xe9.md"]


def test_expired_and_unused_waivers_are_reported_with_their_lines(project):
    override(
        project,
        """
        waivers:
          - {rule: N2, reason: for now, until: 2020-01-01}
          - {rule: N1, path: elsewhere, reason: gone}
        """,
    )
    result = run_json()
    assert result.status == 1
    assert result.json["notices"] == [
        ".policy-check.yaml:5: the waiver of N2 expired on 2020-01-01",
        ".policy-check.yaml:6: the waiver of N1 elsewhere matches no finding, and can be removed",
    ]


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("param: {}", "did you mean `params`"),
        ("params: {max_opn: 2}", "did you mean `max_open`"),
        ("params: {max_open: many}", 'must be a whole number, not "many"'),
        ("params: {max_open: true}", "must be a whole number, not true"),
        ("params: {max_open: 100}", "must be at most 99"),
        ("params: {banned: [1]}", "each item of `banned` must be text"),
        ("params: {banned: {add: [a]}}", "{extend: [...]}"),
        ("params: {word: '('}", "pattern `word`"),
        ("rules: {N11: off}", "did you mean `N1`"),
        ("rules: {N1: warn}", "did you mean `warning`"),
        ("repairs: {mend: off}", "there is no repair `mend`"),
        ("waivers: [{rule: N1}]", "`reason` is missing"),
        ("waivers: [{rule: N1, reason: r, until: 01/02/2027}]", "YYYY-MM-DD"),
        ("waivers: [{rule: N1, reason: r, subject: 2.10}]", "put it in quotes"),
    ],
)
def test_mistake_is_refused_with_its_line(project, section, expected):
    override(project, section)
    result = run()
    assert result.status == 2
    assert ".policy-check.yaml:4:" in result.err
    assert expected in result.err


def test_section_for_an_unknown_policy_is_refused(project):
    override(project, "params: {}", policy="gds")
    assert "did you mean `gsd`" in run("--policy", "notes.yaml").err


def test_section_of_a_parent_applies_to_its_child(project):
    organisation(project, "extends: notes.yaml")
    override(project, "rules: {N1: off}")
    assert run_json("--policy", "org.yaml").codes == ["N2"]


@pytest.mark.parametrize(
    "section",
    [
        "params: {banned: []}",
        "params: {word: x}",
        "rules: {N2: off}",
        "paths: [{match: notes, rules: {N2: off}}]",
        "paths: [{match: notes, params: {banned: []}}]",
        "waivers: [{rule: N2, reason: please}]",
        "define: {views: {words: '[]'}}",
    ],
)
def test_locked_rule_cannot_be_undone_by_a_later_layer(project, section):
    organisation(project, "extends: notes.yaml\noverrides: {lock: {rules: [banned-word], params: [banned, word]}}")
    override(project, section, policy="org.yaml")
    result = run()
    assert result.status == 2
    assert "locked by org.yaml" in result.err


def test_locked_parameter_cannot_be_set_and_locked_rule_cannot_enter_a_baseline(project):
    organisation(project, "extends: notes.yaml\noverrides: {lock: {rules: [N2], params: [max_open]}}")
    assert "locked by org.yaml" in run("--policy", "org.yaml", "--set", "max_open=9").err
    assert "1 finding of locked rules" in run("baseline", "--policy", "org.yaml").out
    assert run_json("--policy", "org.yaml").codes == ["N2"]


@pytest.mark.parametrize(("pin", "status"), [("'>=1, <2'", 1), ("1.0.0", 1), ("'>=1.1'", 2), ("newest", 2)])
def test_parent_must_be_in_the_pinned_range(project, pin, status):
    organisation(project, f"extends: {{policy: notes.yaml, version: {pin}}}")
    assert run("--policy", "org.yaml").status == status


def test_parent_must_have_the_pinned_digest(project):
    digest = run_json("--policy", "notes.yaml").json["policies"][0]["digest"]
    organisation(project, f"extends: {{policy: notes.yaml, digest: '{digest}'}}")
    assert run("--policy", "org.yaml").status == 1
    write_policy(project, NOTES.replace("asap]", "soon]"), "notes.yaml")
    assert "org.yaml:4:" in run("--policy", "org.yaml").err


def test_config_says_where_each_value_was_set(project):
    override(project, "params: {max_open: 2}\nrules: {N1: info}")
    (policy,) = run_json("config", "--set", "banned=x,y").json["policies"]
    assert {name: (p["value"], p["set_at"]) for name, p in (policy["params"] | policy["rules"]).items()} == {
        "max_open": (2, ".policy-check.yaml:4"),
        "banned": (["x", "y"], "--set"),
        "word": ("\\w+", "notes.yaml:8"),
        "N1": ("info", ".policy-check.yaml:5"),
        "N2": ("error", "notes.yaml:32"),
    }
    assert ".policy-check.yaml:4" in run("config").out


def test_init_writes_a_file_that_changes_nothing_until_a_line_is_uncommented(project):
    before = found("--policy", "notes.yaml")
    assert run("init", "--policy", "notes.yaml").status == 0
    assert found() == before
    file = project / ".policy-check.yaml"
    file.write_text(file.read_text().replace("# max_open: 1", "max_open: 2"))
    assert run_json().codes == ["N2"]
    assert "exists already" in run("init").err


def test_baseline_survives_moved_lines_and_only_new_findings_fail(project):
    override(project, "")
    assert "Accepted 3 findings" in run("baseline").out
    write(project, {"notes/old/b.md": "# A title\n\n" + BUSY + "asap\n"})
    assert (run_json().status, len(run_json().json["waived"])) == (0, 3)
    write(project, {"notes/c.md": "asap\n"})
    assert [(f["code"], f["path"]) for f in run_json().findings] == [("N2", "notes/c.md")]


def test_baseline_made_again_drops_what_was_fixed(project):
    override(project, "")
    run("baseline")
    write(project, {"notes/old/b.md": "Fine.\n"})
    assert "Accepted 1 finding " in run("baseline").out
    assert "b.md" not in (project / ".policy-check-baseline.json").read_text()


@pytest.mark.parametrize("content", ["{", "[]", '{"format": 1, "findings": [1]}', '{"format": 2}'])
def test_damaged_baseline_is_refused_by_name(project, content):
    write(project, {".policy-check-baseline.json": content})
    result = run("--policy", "notes.yaml")
    assert result.status == 2
    assert ".policy-check-baseline.json" in result.err
