from pathlib import Path

import pytest

from support.cli import run
from support.disks import posix_only
from support.panel import action, client, follow
from support.policies import write, write_policy
from support.repairs import contents
from support.shopping import shopping_project


@pytest.fixture
def panel(project):
    shopping_project(project, a="gold\n", b="signed\n", c="tea\n")
    return client()


def test_a_reply_reads_the_inputs_and_one_that_reads_a_scope_is_a_list(panel):
    codes = [{"list": "a.txt", "codes": ["S1", "S2"]}, {"list": "c.txt", "codes": ["S1"]}]
    assert panel.get("/lists/count?times=2").json() == {"total": 6, "codes": codes}


def test_a_route_repairs_only_its_file_and_the_panel_can_undo_that(project, panel):
    before = contents(project)
    reply = panel.post("/lists/sign", json={"name": "a.txt"}).json()
    assert reply["mended"] == ["S1"]
    assert Path(reply["backups"]["a.txt"]).read_text() == "gold\n"
    assert [name for name, content in contents(project).items() if content != before[name]] == ["lists/a.txt"]
    panel.post(action(follow(panel, panel.get("/history"), "Undo it")))
    assert contents(project) == before


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (b"", "the request has no `name`"),
        (b"[1]", "the body is not a JSON object"),
        (b"\xff{", "the body is not a JSON object"),
        (b"[" * 60_000, "the body is not a JSON object"),
        (b" " * 70_000, "the body is larger than 65,536 bytes"),
        (b'{"name": null}', "`name` must be text, not empty"),
        (b'{"name": "\\u0000"}', "the file to check must be a path"),
        (b'{"name": "absent"}', "lists/absent: no such file"),
    ],
    ids=range(8),
)
def test_a_bad_request_gets_the_policys_failure(panel, body, complaint):
    response = panel.post("/lists/sign", content=body)
    assert (response.status_code, response.json()) == (422, {"sorry": complaint})


def test_without_a_failure_of_its_own_a_route_gets_the_usual_one(panel):
    response = panel.get("/lists/count?times=many")
    assert (response.status_code, response.json()) == (400, {"error": '`times` must be a whole number, not "many"'})


def test_an_unknown_path_or_method_is_refused(panel):
    assert panel.get("/lists/absent").status_code == 404
    assert panel.put("/lists/sign").headers["allow"] == "POST"


@posix_only
@pytest.mark.parametrize("name", ["../../outside.txt", "../../absent.txt", "link.txt"])
def test_a_file_outside_the_target_is_refused(project, panel, name):
    outside = write(project.parent, {"outside.txt": "tea\n"}) / "outside.txt"
    (project / "lists/link.txt").symlink_to(outside)
    assert panel.post("/lists/sign", json={"name": name}).status_code == 403
    assert outside.read_text() == "tea\n"


def test_a_run_that_cannot_be_evaluated_is_no_reply(project):
    rule = "{code: A, name: a, severity: error, when: 1 / 0 > 0, message: x}"
    policy = write_policy(project, f"rules: [{rule}]\nroutes: {{a: {{path: /a/b, reply: {{ok: true}}}}}}")
    assert "could not evaluate" in client(policies=[policy]).get("/a/b").json()["error"]


@pytest.mark.parametrize(
    ("routes", "complaint"),
    [
        ("{a: {path: /history, reply: {}}}", "two or more parts"),
        ("{a: {path: /a/b, repairs: true, reply: {}}}", "only a POST may repair"),
        ("{a: {path: /a/b, reply: {}}, b: {path: /a/b, reply: {}}}", "the route `a` has this method and path already"),
        ("{a: {path: /a/b, reply: {x: finding}}}", "did you mean `findings`?"),
        ("{a: {path: /a/b, file: part, reply: {}}}", "cannot read `part`"),
        ("{a: {path: /a/b, failure_status: 302, reply: {}}}", "`failure_status` cannot be 302"),
    ],
)
def test_a_mistake_in_a_route_is_found_at_load(project, routes, complaint):
    policy = write_policy(project, f"routes: {routes}\nscopes: {{part: {{for: '[1]', id: x}}}}")
    error = run("--policy", policy).err
    assert "policy.yaml:4:" in error
    assert complaint in error
