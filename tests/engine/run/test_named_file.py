import io
import json
import os
import sys

import pytest

from support.cli import run, run_json
from support.policies import write, write_policy
from support.streams import rules

DEBUG = rules(A="when: 'file != null && has(file.value.debug)'")
FIXED_NAME = "sources: {file: {json: conf/settings.json}}\ntarget: {markers: [conf/], search_parents: true}" + DEBUG
ANY_NAME = "sources: {file: {json: '{target.file}', when: target.file != null}}" + DEBUG
ON, OFF = b'{"debug": true}', b"{}"


@pytest.fixture
def pipe(monkeypatch):
    return lambda content: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_a_named_file_is_checked_if_a_rule_reads_it_and_else_refused(project):
    write(project, {"conf/settings.json": ON, "conf/other.json": b"{", "lone/settings.json": ON})
    policy = write_policy(project, FIXED_NAME)
    assert run_json("conf/settings.json", "--policy", policy).codes == ["A"]
    for name in ["conf/other.json", "lone/settings.json"] * 2:
        refused = run(name, "--policy", policy)
        assert (refused.status, refused.out) == (2, "")
        assert f"{name} was not checked: no rule of sample reads it" in refused.err


def test_the_name_is_a_path_from_a_marked_folder_above(project):
    write(project, {"conf/deep/draft.json": ON})
    policy = write_policy(project, "target: {markers: [conf/], search_parents: true}\n" + ANY_NAME)
    assert run_json("conf/deep/draft.json", "--policy", policy).codes == ["A"]


def test_a_policy_of_names_alone_checks_a_file_by_listing_it(project):
    write(project, {"a.txt": b""})
    policy = write_policy(project, "sources: {all: {entry: '*'}}" + rules(A="for: all, when: item.name == 'b'"))
    assert run("a.txt", "--policy", policy).status == 0


def test_nothing_is_repaired_on_the_way_to_a_refusal(project):
    write(project, {"conf/settings.json": ON, "other.json": OFF})
    repair = "repairs: {clear: {description: d, safety: safe, steps: [{write: conf/settings.json, text: '{{}}'}]}}\n"
    policy = write_policy(project, repair + FIXED_NAME.replace("when:", "repair: clear, when:"))
    assert "was not checked" in run("other.json", "--policy", policy, "--repair").err
    assert (project / "conf/settings.json").read_bytes() == ON


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
@pytest.mark.parametrize(("draft", "status"), [(ON, "broken"), (OFF, "healthy"), (ON[:-1], "incomplete")])
def test_a_draft_is_checked_from_standard_input(project, pipe, path, draft, status):
    pipe(draft)
    assert run_json(path, "--policy", write_policy(project, ANY_NAME)).json["status"] == status


@pytest.mark.parametrize("on_disk", [{"conf/settings.json": OFF}, {"conf/keep": b""}])
def test_a_draft_can_stand_for_a_file(project, pipe, on_disk):
    write(project, on_disk)
    pipe(ON)
    result = run_json("--stdin", "conf/settings.json", "--policy", write_policy(project, FIXED_NAME))
    assert result.codes == ["A"]
    assert {path.name: path.read_bytes() for path in (project / "conf").iterdir()} == {
        name.removeprefix("conf/"): content for name, content in on_disk.items()
    }
    assert json.loads(run("audit", "replay", result.json["run"]["id"], "--format", "json").out)["errors"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-"], "no rule of sample reads standard input"),
        (["--stdin"], "--stdin needs the name of a file"),
        (["conf/settings.json", "--stdin", "--repair"], "cannot be repaired"),
    ],
)
def test_a_draft_that_cannot_be_used_is_refused(project, pipe, arguments, cause):
    write(project, {"conf/settings.json": OFF})
    pipe(ON)
    result = run(*arguments, "--policy", write_policy(project, FIXED_NAME))
    assert (result.status, cause in result.err) == (2, True)


@pytest.mark.parametrize(
    "name",
    [".policy-check.yml", "policy-check.yaml", ".policy_check.yaml", ".policycheck.json", ".policy-check.yaml.txt"],
)
def test_a_misspelt_override_file_gets_a_notice(project, name):
    write(project, {"conf/settings.json": OFF, ".git/HEAD": b""})
    policy = write_policy(project, FIXED_NAME)
    assert run_json("conf", "--policy", policy).json["notices"] == []
    write(project, {name: "rules: {A: off}"})
    [notice] = run_json("conf", "--policy", policy).json["notices"]
    assert notice.endswith(f"/{name} was not read: an override file must be named .policy-check.yaml")
    assert f"{name} was not read" in run("conf").err


def test_so_does_one_inside_the_folder_that_marks_the_project(project):
    write(project, {"conf/settings.json": OFF, "conf/.policy-check.yaml": "rules: {A: off}"})
    policy = write_policy(project, FIXED_NAME)
    [notice] = run_json("--policy", policy).json["notices"]
    assert "/conf/.policy-check.yaml was not read: it belongs in " in notice


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux names a pipe by a link that leads nowhere")
def test_a_pipe_as_path_is_refused_as_one(project):
    reader, writer = os.pipe()
    with open(reader), open(writer):
        assert "is a pipe, not a file" in run(f"/dev/fd/{reader}", "--policy", "task-plan").err


def test_a_policy_may_have_such_a_name(project):
    assert run_json("--policy", write_policy(project, FIXED_NAME, "policy-check.yaml")).json["notices"] == []
