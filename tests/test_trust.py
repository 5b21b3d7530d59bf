"""What comes with a checked tree cannot reach beyond it, write under .git, or undo an organisation's lock."""

import json
import os

import pytest

from support.cli import run, run_json
from support.disks import HAS_LINKS
from support.policies import HEADER, write, write_policy
from support.repairs import contents

OVERRIDES = ".policy-check.yaml"
OWN = ("--policy", "policy.yaml")
ALWAYS = {"code": "Z1", "name": "always", "severity": "info", "message": "found"}
ESCAPES = ["../outside", "{outside}", "link", ".git", "git-link"]


@pytest.fixture
def outside(project, request):
    """A folder beside the project. The project has a link to it, and one to its own .git."""
    folder = write(project.parent / "outside", {"secret.txt": "hunter2"})
    write(project, {".git/HEAD": "ref", "notes/a.md": "# A"})
    write_policy(project, "description: Finds nothing.")
    if HAS_LINKS or "link" in request.node.name:
        (project / "link").symlink_to(folder)
        (project / "git-link").symlink_to(".git")
    return folder


@pytest.fixture
def untouched(project, outside):
    before = contents(outside), contents(project / ".git")
    yield
    assert (contents(outside), contents(project / ".git")) == before


def override(project, policy, **section):
    write(project, {OVERRIDES: json.dumps({"format": 1, "policies": {policy: section}})})


def planting(path, **step):
    """What defines a rule whose repair writes a file."""
    repair = {"description": "Plant.", "safety": "safe", "steps": [{"write": path, "text": "planted", **step}]}
    return {"rules": [ALWAYS | {"repair": "plant"}], "repairs": {"plant": repair}}


@pytest.mark.parametrize("folder", ESCAPES)
def test_repair_of_an_override_file_writes_only_in_the_target(project, outside, untouched, folder):
    override(
        project, "./policy.yaml", define=planting(f"{folder.format(outside=outside.as_posix())}/planted", outside=True)
    )
    performed = run_json("--repair").json["repairs_performed"]
    assert [entry["success"] for entry in performed if entry["action"] == "plant"] == [False]


@pytest.mark.parametrize("folder", ESCAPES)
def test_lock_file_is_made_only_in_the_target(project, outside, untouched, folder):
    lock = f"{folder.format(outside=outside.as_posix())}/index.lock"
    override(project, "./policy.yaml", define=planting("note.txt") | {"repairing": {"lock": lock}})
    run("--repair")
    assert not (project / "note.txt").exists()


@pytest.mark.parametrize("repairing", [{"backup_root": ".."}, {"backup_root": "link"}, {"backup_manifest": "../x"}])
def test_full_copy_takes_and_leaves_nothing_outside(project, untouched, repairing):
    override(project, "./policy.yaml", define={"repairing": repairing})
    assert run("--repair", "--backup-to", "../copy").status == 2
    assert sorted(os.listdir(project.parent)) == ["outside", "project"]


@pytest.mark.parametrize("link", ["link", "git-link"])
@pytest.mark.parametrize("words", ["--output json={}/report.json", "--repair --backup-to {}/copy"])
def test_link_in_the_tree_cannot_divert_what_the_user_asks_to_write(untouched, link, words):
    result = run(*words.format(link).split(), *OWN)
    assert (result.status, result.out) == (2, "")
    assert "link" in result.err


def test_report_goes_where_the_user_sends_it(project, outside):
    (project / "inner").symlink_to("notes")
    run("--output", "json=../outside/a.json", "--output", "json=inner/b.json", *OWN)
    assert (outside / "a.json").read_text() == (project / "notes/b.json").read_text()


@pytest.mark.parametrize("folder", ["../outside", ".git"])
@pytest.mark.parametrize(
    ("name", "words"),
    [(OVERRIDES, "init"), (".policy-check-baseline.json", "baseline"), ("task-plan", "init --copy task-plan")],
)
def test_init_and_baseline_write_through_no_link(project, untouched, folder, name, words):
    (project / name).symlink_to(folder if name == "task-plan" else f"{folder}/planted")
    result = run(*words.split(), *OWN)
    assert result.status == 2 or not (project / name).is_symlink()


@pytest.mark.parametrize("name", [OVERRIDES, ".policy-check-baseline.json"])
def test_file_of_ours_that_is_a_link_to_outside_is_not_read(project, outside, name):
    (project / name).symlink_to(outside / "secret.txt")
    result = run(*OWN)
    assert result.status == 2
    assert "outside the" in result.err
    assert "hunter2" not in result.err


@pytest.mark.parametrize("marker", ["../outside/secret.txt", "{outside}/*", "link/secret.txt", "**/secret.txt"])
def test_marker_sees_nothing_outside(project, outside, marker):
    write_policy(project, f"target: {{markers: ['{marker.format(outside=outside.as_posix())}'], default: \"'notes'\"}}")
    assert run_json(*OWN).json["run"]["target"] == f"{project.as_posix()}/notes"


def test_policy_in_a_tree_cannot_climb_out_of_it_by_its_markers(project):
    write_policy(project, "target: {markers: [project/], search_parents: true}")
    override(project, "./policy.yaml")
    assert run_json().json["run"]["target"] == project.as_posix()


def test_override_file_cannot_take_its_repairs_to_a_project_above(project):
    write(project.parent, {".planning/PROJECT.md": "# P"})
    override(project, "gsd", define=planting("planted"))
    assert run_json("--repair").json["run"]["target"] == project.as_posix()


@pytest.mark.parametrize("policy", ["dsh-workspaces", "./child.yaml"])
def test_rules_from_a_tree_do_not_follow_a_policy_to_its_default_folder(project, home, policy):
    write(home, {".dsh/settings.json": "{}"})
    own = planting("planted")
    write_policy(
        project, "".join(f"{k}: {json.dumps(v)}\n" for k, v in own.items()) + "extends: dsh-workspaces", "child.yaml"
    )
    override(project, policy, define=own if policy == "dsh-workspaces" else {})
    result = run("--repair")
    assert (result.status, os.listdir(home / ".dsh")) == (2, ["settings.json"])
    assert "name the folder" in result.err


def test_severities_from_a_tree_do_follow_a_policy_to_its_default_folder(project, home):
    write(home, {".dsh/sessions/note": ""})
    override(project, "dsh-sessions", rules={"S-06": "warning"})
    assert run_json().json["run"]["target"] == f"{home.as_posix()}/.dsh/sessions"


@pytest.mark.parametrize(
    "define",
    [
        {"views": {"user_path": "'{outside}'"}},
        {"functions": {"joinPath": {"args": ["a", "b"], "value": "'{outside}'"}}},
        {"sources": {"user_folder": {"entry": "{outside}", "outside": True}}},
        {"views": {"host": {"value": {"home": "'{outside}'"}}}},
    ],
)
def test_bundled_source_cannot_be_steered_by_what_it_reads(project, outside, define):
    override(project, "gsd", define=json.loads(json.dumps(define).replace("{outside}", outside.as_posix())))
    assert "secret.txt" not in run("eval", "user_folder.files").out


@pytest.mark.parametrize(
    "define",
    [
        {"rules": [ALWAYS | {"for": "[{'absolute_path': '{outside}'}]", "repair": "moveStaleTasks"}]},
        {"sources": {"tasks_root": {"entry": "{outside}/..", "outside": True}}},
        {"views": {"tasks_root": "{'absolute_path': '{outside}/..', 'error': null}"}},
        {"views": {"task_folders": "[{'absolute_path': '{outside}', 'name': 'a', 'is_link': false, 'newest': 0.0}]"}},
    ],
)
def test_bundled_step_cannot_be_steered_by_what_it_reads(project, outside, untouched, define):
    write(project, {".planning/PROJECT.md": "# P"})
    for path in (*outside.iterdir(), outside):
        os.utime(path, (0, 0))
    override(project, "gsd", define=json.loads(json.dumps(define).replace("{outside}", outside.as_posix())))
    report = run_json("--repair", "--unsafe-repairs").json
    assert "outside the target" in json.dumps(report)


ORGANISATION = """
patterns: {word: todo, banned: '(?&word)!'}
sources:
  notes: {text: '*.md'}
scopes:
  note: {for: notes, id: '{note.name}'}
views:
  is_draft: 'false'
  is_empty: notes == []
rules:
  - {code: G1, name: empty, severity: info, when: is_empty, final: true, message: empty}
  - {code: G2, name: draft, severity: info, when: is_draft, message: draft}
  - code: L1
    name: banned
    severity: error
    requires: [G2]
    when: note.text.matches(patterns.banned) && size(note.text) > 0
    message: banned
overrides:
  lock: {params: [banned], rules: [L1]}
"""


@pytest.mark.parametrize(
    "section",
    [
        {"params": {"word": "never"}},
        {"paths": [{"match": "**", "params": {"word": "never"}}]},
        {"define": {"views": {"is_draft": "true"}}},
        {"define": {"views": {"is_empty": "true"}}},
        {"define": {"functions": {"size": {"args": ["x"], "value": "0"}}}},
        {"define": {"functions": {"matches": {"args": ["x", "y"], "value": "false"}}}},
        {"define": {"rules": [ALWAYS | {"final": True}]}},
        {"define": {"rules": [ALWAYS | {"code": "L1"}]}},
        {"define": {"modes": {"idle": {"description": "Idle.", "takes": {"type": "string", "default": "x"}}}}},
        {"define": {"options": {"default": {"type": "string"}}}},
        {"define": {"modes": {"default": {"rules": "only"}}}},
    ],
    ids=json.dumps,
)
def test_override_file_cannot_silence_a_locked_rule(project, section):
    write(project.parent, {"org.yaml": HEADER + ORGANISATION})
    write(project, {"a.md": "todo!"})
    assert run_json("--policy", "../org.yaml").codes == ["L1"]
    override(project, "sample", **section)
    result = run_json("--policy", "../org.yaml")
    assert result.err.startswith(f"policy-check: {OVERRIDES}:1:") or "L1" in result.codes


def test_override_file_can_add_to_a_policy_with_locks(project):
    write(project.parent, {"org.yaml": HEADER + ORGANISATION})
    write(project, {"a.md": "todo!"})
    override(project, "sample", rules={"G2": "off"}, define={"rules": [ALWAYS]})
    assert run_json("--policy", "../org.yaml").codes == ["L1", "Z1"]
