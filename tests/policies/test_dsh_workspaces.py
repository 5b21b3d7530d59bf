"""Finding DSH's home, listing what is in it, and healing it. Each rule has its own examples."""

import json
import shutil
from functools import partial
from threading import Event

import pytest

from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.run.watch import Watch
from policy_check_cli.jobs import jobs_from
from support.cli import run, run_json
from support.disks import posix_only
from support.dsh_homes import write_registry, write_session
from support.policies import write

POLICY = ("--policy", "dsh-workspaces")


@pytest.fixture
def work(tmp_path_factory):
    """Where the workspaces are: outside DSH's home, which is the project."""
    return tmp_path_factory.mktemp("work").resolve()


def add_workspaces(dsh_home, *paths):
    """Each has one session."""
    for number, path in enumerate(paths):
        write_session(dsh_home, f"s{number}", path)
    return write_registry(dsh_home, {path: [f"s{number}"] for number, path in enumerate(paths)})


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(("variable", "folder"), [(None, ".dsh"), ("  ", ".dsh"), ("~/harness", "harness")])
def test_home_is_found_without_being_named(project, home, work, monkeypatch, variable, folder):
    add_workspaces(home / folder, work / "gone")
    if variable:
        monkeypatch.setenv("DSH_HOME", variable)
    assert run_json(*POLICY).codes == ["WS04"]


def test_home_is_recognised_without_a_policy(project):
    write_registry(project, {})
    assert [policy["name"] for policy in run_json().json["policies"]] == ["dsh-workspaces"]


def test_registry_and_sessions_can_be_elsewhere(project, home, work):
    add_workspaces(home, work / "gone")
    settings = ["--set", "registry_file=~/storages/workspace.json", "--set", f"sessions_root={home}/sessions"]
    assert run_json(project, *POLICY, *settings).codes == ["WS04"]


def test_override_file_in_the_home_cannot_point_elsewhere(project):
    write(project, {".policy-check.yaml": "format: 1\npolicies: {dsh-workspaces: {params: {sessions_root: ..}}}"})
    result = run(project)
    assert (result.status, "sessions_root" in result.err) == (2, True)


@posix_only
def test_repair_makes_only_the_missing_folders_that_have_sessions_and_only_once(project, work):
    write(work, {"file": "in the way"})
    paths = [work / "deep/er/gone", work / "file/below", "C:\\elsewhere", "relative", work / "unused"]
    add_workspaces(project, *paths)
    shutil.rmtree(project / "sessions/--demo--/s4")
    before = files_in(project)

    [attempt] = run_json(*POLICY, "--repair").json["repairs_performed"]

    assert sorted(str(path.relative_to(work)) for path in work.rglob("*")) == [
        "deep",
        "deep/er",
        "deep/er/gone",
        "file",
    ]
    assert "Restart DSH" in attempt["detail"]
    assert "empty" in attempt["detail"]
    assert "repairs_performed" not in run_json(*POLICY, "--repair").json
    assert files_in(project) == before
    assert sorted(path.name for path in project.iterdir()) == ["sessions", "storages"]


def test_check_and_dry_run_make_nothing(project, work):
    add_workspaces(project, work / "gone")
    assert run_json(*POLICY).json["repairable_count"] == 1
    assert "gone" in run(*POLICY, "--repair", "--dry-run").out.partition("Planned repairs")[2]
    assert not (work / "gone").exists()


def test_folder_that_cannot_be_made_does_not_hold_up_the_others(project, work):
    add_workspaces(project, work / ".git/refused", work / "gone")
    attempts = run_json(*POLICY, "--repair").json["repairs_performed"]
    assert ([attempt["success"] for attempt in attempts], (work / "gone").is_dir()) == ([False, True], True)


@pytest.mark.parametrize(("version", "heals"), [(1, True), (3, False)])
def test_only_known_versions_of_the_registry_are_healed_from(project, work, version, heals):
    file = add_workspaces(project, work / "gone")
    tables = json.loads(file.read_text())["tables"]
    file.write_text(json.dumps({"unit": {"name": "workspace", "version": version}, "tables": tables}))
    assert run_json(*POLICY, "--repair").codes == ["WS02"]
    assert (work / "gone").is_dir() == heals


def test_a_fault_of_the_registry_is_named_at_its_line(project, work):
    file = add_workspaces(project, work)
    registry = json.loads(file.read_text())
    registry["global"]["pinnedSessionIds"] = None
    file.write_text(json.dumps(registry, indent=2))
    (finding,) = run_json(*POLICY).findings
    assert "`global.pinnedSessionIds` has the wrong type" in finding["message"]
    assert "pinnedSessionIds" in file.read_text().splitlines()[finding["line"] - 1]


@pytest.mark.parametrize("policy", ["dsh-workspaces", "dsh-plugins", "dsh-sessions"])
def test_a_wrong_folder_is_a_warning_that_says_where_we_looked(work, policy):
    (finding,) = run_json(work, "--policy", policy).findings
    assert (finding["severity"], work.as_posix() in finding["message"]) == ("warning", True)


@pytest.mark.parametrize(
    ("registry", "code"),
    [(None, "WS01"), ("{", "WS02"), ('{"unit": {"name": "workspace", "version": 2}, "tables": {}}', "WS01")],
)
def test_without_a_usable_registry_nothing_is_an_orphan(project, work, registry, code):
    write_session(project, "s0", work)
    write(project, {"storages/workspace.json": registry} if registry else {})
    result = run_json(*POLICY, "--list")
    assert (result.codes, result.json["orphans"]) == ([code], [])
    assert run(*POLICY, "--list").out == f"{result.findings[0]['message']}\n0 of 0 orphans\n"


def test_registry_that_cannot_be_read_is_a_finding(project):
    (project / "storages/workspace.json").mkdir(parents=True)
    result = run_json(*POLICY)
    assert (result.codes, result.json["failures"]) == (["WS02"], [])


@pytest.mark.parametrize("content", [b"", b"not zstd", b"\x28\xb5\x2f\xfd\x00"])
def test_damaged_log_stops_nothing_and_still_binds_its_session(project, work, content):
    write_registry(project, {work / "gone": ["笔记 😀"]})
    write(project, {"sessions/--x--/~7B14~8BB0~0020~D83D~DE00/session.jsonl.zstd": content})
    write_session(project, "stray", work)
    assert run_json(*POLICY).codes == ["WS04", "WS12"]


@posix_only
@pytest.mark.parametrize("name", ["nul\0", "\ud800", "x" * 300])
def test_impossible_path_is_blocked_and_stops_nothing(project, work, name):
    add_workspaces(project, f"{work}/{name}", work / "gone")
    result = run_json(*POLICY)
    assert (result.codes, result.json["failures"]) == (["WS04", "WS06"], [])


@pytest.mark.parametrize(
    ("path", "cwd", "is_same"),
    [
        ("\\\\nas\\Share\\a", "\\\\?\\UNC\\NAS\\share\\b\\..\\A\\", True),
        ("\\\\nas\\share", "\\\\nas\\share\\..", True),
        ("Q:\\a", "q:/../a", True),
        ("Q:\\a", "Q:a", False),
        ("/no/such/a", "//no/./such//a/", True),
        ("/no/such/a", "/no/such\\a", False),
    ],
)
def test_paths_are_compared_in_their_own_flavour(project, path, cwd, is_same):
    write_session(project, "s0", cwd)
    write_registry(project, {path: ["s0"]})
    assert run_json(*POLICY, "--status").json["orphanCount"] == (not is_same)


def test_status_gives_the_state_of_each_workspace(project, work):
    for id, cwd in {"a": work, "b": work / "gone", "c": work / "other"}.items():
        write_session(project, id, cwd)
    write_registry(project, {work: ["a"], work / "gone": ["b", "lost"], work / "unused": []}, archived=["b"])
    status = run_json(*POLICY, "--status").json
    rows = [[row[key] for key in ("status", "bound", "bindable", "willHeal")] for row in status["workspaces"]]
    assert rows == [["ok", 1, True, False], ["missing-dir", 1, True, True], ["missing-dir", 0, False, False]]
    assert (status["status"], status["workspaceCount"], status["orphanCount"]) == ("degraded", 3, 1)
    assert "(missing, 1 session, 1 archived, --repair recreates it)" in run(*POLICY, "--status").out


def test_list_gives_the_newest_orphans_first_and_flags_the_archived(project, work):
    write_registry(project, {}, archived=["old"])
    for id, created in {"old": 1000, "undated": "noon", "new": 2000}.items():
        write_session(project, id, work, createdAt=created)
    write_session(project, "helper", work, origin="subagent")
    orphans = run_json(*POLICY, "--list").json["orphans"]
    assert [(each["sessionId"], each["archived"]) for each in orphans] == [
        ("new", False),
        ("old", True),
        ("undated", False),
    ]
    assert f"1970-01-01T00:00:01.000Z  old  {work}  (archived)" in run(*POLICY, "--list").out


def test_limit_is_clamped(project, work):
    write_registry(project, {})
    for number in range(201):
        write_session(project, f"s{number}", work)
    counts = [run_json(*POLICY, "--list", f"--limit={limit}").json["count"] for limit in (0, -5, 7, 999)]
    assert counts == [30, 1, 7, 200]


def test_watch_heals_at_once_and_again_when_the_folder_goes_again(project, work):
    add_workspaces(project, work / "gone")
    watch = Watch(partial(jobs_from, [], ["dsh-workspaces"]), Scheduler(), repair=True, interval=0)
    news = watch.news(Event())
    for _ in range(2):
        healed = next(report for report, _ in zip(news, range(20), strict=False) if report.repairs_performed)
        assert [attempt["action"] for attempt in healed.repairs_performed] == ["recreateFolder"]
        (work / "gone").rmdir()
    news.close()
