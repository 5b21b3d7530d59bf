"""How a run is tied to its project, and what it records of its checkout."""

import shutil
import subprocess

import pytest

from support.cli import run, run_json
from support.disks import fill
from support.ledgers import ONE_OPEN, TWO_OPEN, ledger_path, listed, sql, verdict
from support.policies import NOTES, write_policy
from support.repositories import commit_files, git, needs_git

pytestmark = needs_git

URL = "https://git.example/acme/app.git"


@pytest.fixture
def checkout(project, monkeypatch):
    """Makes a checkout with one note in `web`."""
    for name in ("GITHUB_RUN_ID", "GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_JOB_URL"):
        monkeypatch.delenv(name, raising=False)
    write_policy(project, NOTES)

    def make(name, url=URL, note=ONE_OPEN):
        commit_files(project / name, {"web/notes/a.md": note})
        git(project / name, "remote", "add", "origin", url)
        return project / name

    return make


def record(folder):
    assert run_json(folder, "--policy", "policy.yaml").json["notices"] == []
    return run_json("audit", "list").json[0]


@pytest.mark.parametrize(
    "url",
    [
        URL,
        "git@git.example:acme/app",
        "ssh://git@Git.Example:2222/acme/app.git/",
        "https://bot:hunter2@git.example/acme/app",
        "https://bot:hun/ter2@x@git.example/acme/app",
        "https://hunter2@git.example:8443/acme/app?token=hunter2",
    ],
)
def test_a_project_is_its_repository_and_subfolder_and_no_credential_is_kept(checkout, url):
    assert record(checkout("app", url) / "web")["project"] == "git.example/acme/app/web"
    assert b"ter2" not in ledger_path().read_bytes()


def test_two_checkouts_share_a_history_even_when_one_is_gone(checkout):
    first, second = checkout("build-101"), checkout("build-102", note=TWO_OPEN)
    ids = [record(folder / "web")["id"] for folder in (first, second)]
    record(second)
    first.rename(first.with_name("moved"))

    for name in (first / "web", second / "web", "git.example/acme/app/web"):
        assert listed("--target", name) == ids[::-1]
    why = run_json("audit", "why", "N1").json
    assert (why["previous_run"]["id"], why["cause"], why["changed_inputs"]) == (ids[0], "project", ["notes/a.md"])


def test_local_clones_and_linked_worktrees_belong_to_their_source(checkout, project):
    commit_files(project / "app", {"notes/a.md": ONE_OPEN})
    git(project, "clone", "app", "clone")
    git(project / "app", "worktree", "add", "../linked")

    runs = [record(project / name) for name in ("app", "clone", "linked")]

    assert {each["project"] for each in runs} == {(project / "app").as_posix()}
    assert [each["branch"] for each in runs] == ["main", "main", "linked"]


@pytest.mark.parametrize("has_runs", [True, False])
def test_why_never_answers_about_another_project(checkout, monkeypatch, has_runs):
    record(checkout("other", "https://git.example/acme/other", TWO_OPEN) / "web")
    own = checkout("app")
    if has_runs:
        record(own / "web")
    monkeypatch.chdir(own)

    result = run("audit", "why", "N1")

    assert (result.status, result.out) == (2, "")
    assert "--target: git.example/acme/other/web" in result.err


def test_runs_from_before_it_had_a_remote_are_the_same_project(checkout, monkeypatch):
    own = checkout("app", note=TWO_OPEN)
    git(own, "remote", "remove", "origin")
    first = record(own / "web")
    git(own, "remote", "add", "origin", URL)
    record(checkout("build-102", note=TWO_OPEN) / "web")
    monkeypatch.chdir(own / "web")

    why = run_json("audit", "why", "N1").json

    assert (why["run"]["id"], why["runs"]) == (first["id"], 2)


def test_a_folder_that_another_repository_takes_over_starts_a_new_history(checkout):
    folder = checkout("workspace", note=TWO_OPEN)
    record(folder / "web")
    git(folder, "remote", "set-url", "origin", "https://git.example/acme/other")
    latest = record(folder / "web")

    assert listed("--target", folder / "web") == [latest["id"]]


def test_a_run_knows_whether_what_it_checked_was_committed(checkout):
    folder = checkout("app")
    states = []
    for files in ({}, {"web/report.json": ""}, {"web/notes/new.md": ""}):
        fill(folder, files)
        states.append(record(folder / "web")["uncommitted"])
    commit_files(folder)

    assert [*states, record(folder / "web")["uncommitted"]] == [False, False, True, False]


def test_an_unchanged_checkout_is_recorded_without_starting_git(checkout, monkeypatch):
    folder = checkout("app")
    first = record(folder / "web")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("git was started"))

    assert record(folder / "web")["project"] == first["project"]


def test_in_ci_the_branch_and_the_job_come_from_the_service(checkout, monkeypatch):
    folder = checkout("app")
    git(folder, "switch", "--detach")
    variables = {"SERVER_URL": "https://me:pw@git.example", "REPOSITORY": "a/b", "RUN_ID": "7", "HEAD_REF": "fix"}
    for name, value in variables.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)

    recorded = record(folder / "web")

    assert (recorded["branch"], recorded["job"]) == ("fix", "https://git.example/a/b/actions/runs/7")
    sql("UPDATE runs SET branch = 'main'")
    assert "was altered" in verdict()["problems"][0]


def test_a_run_is_compared_with_the_last_one_on_its_branch(checkout, project):
    folder = checkout("app")
    on_main = record(folder / "web")
    shutil.copytree(folder, project / "other")
    git(project / "other", "switch", "-c", "feature")
    feature = record(project / "other/web")

    for later in (feature, record(folder / "web")):
        assert run_json("audit", "why", later["id"]).json["previous_run"]["id"] == on_main["id"]
