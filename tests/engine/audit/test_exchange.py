import json
import os
import shutil
import stat
from zipfile import ZipFile

import pytest

from policy_check.audit import exchange, setups
from policy_check.audit.archive import MANIFEST
from policy_check.audit.chain import Run
from policy_check.audit.contents import document
from policy_check.audit.exchange import RUNS
from policy_check.policy.model import PolicyText
from support.cli import run, run_json
from support.ledgers import TWO_OPEN, listed, sql, stored_keys, verdict
from support.policies import write, write_policy


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """Exports the runs so far, and moves to a machine with another ledger."""

    def export(*arguments):
        file = tmp_path / "runs.zip"
        assert run("audit", "export", file, *arguments).status == 0
        monkeypatch.setenv("POLICY_CHECK_HOME", str(tmp_path / "team"))
        return file

    return export


def rewrite(file, change):
    with ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def forge(members, **fields):
    """Changes the last run as one who knows the format would."""
    runs = [Run(*row) for row in json.loads(members[RUNS])]
    runs[-1] = runs[-1]._replace(**fields)
    members[RUNS] = json.dumps(runs)
    members[MANIFEST] = json.dumps({"format": 1, "head": exchange._head(runs)})


def forge_report(members, value):
    report = document("report", value)
    members[report.key] = report.data
    forge(members, report=report.key)


def one(members, kind):
    return next(name for name in members if name.startswith(f"{kind}/"))


def test_runs_reach_another_ledger_with_all_that_why_and_replay_need(notes, exported):
    notes.check()
    notes.write(a=TWO_OPEN)
    flagged = notes.check()
    file = exported()
    own = notes.record("--set", "max_open=9")
    shutil.rmtree(notes.project / "notes")
    notes.policy.unlink()

    assert run("audit", "import", file).out == "Imported 2 runs\n"

    run_id = flagged.json["run"]["id"]
    assert listed()[:2] == [own, run_id]
    assert run_json("audit", "show", run_id) == flagged
    assert run_json("audit", "replay", run_id).findings == flagged.findings
    assert run_json("audit", "why", "N1").json["cause"] == "project"
    assert verdict()["ok"]


def test_importing_again_changes_nothing(notes, exported):
    notes.check()
    file = exported()
    run("audit", "import", file)
    before = verdict(), stored_keys()

    assert run_json("audit", "import", file, file).json == {"imported": 0, "known": 2}
    assert (verdict(), stored_keys()) == before


def test_an_export_holds_only_the_chosen_runs_and_their_inputs(notes, exported):
    notes.write(b="for this team only")
    notes.check()
    notes.write(b="for all")
    chosen = notes.record()

    file = exported(chosen[:6], "latest")

    with ZipFile(file) as archive:
        assert not any(b"this team" in archive.read(name) for name in archive.namelist())
    assert os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o600
    run("audit", "import", file)
    assert listed() == [chosen]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda m: m.update({one(m, "file"): b"other"}), "was altered"),
        (lambda m: m.pop(one(m, "folder")), "is missing"),
        (lambda m: m.update({RUNS: m[RUNS].replace(b"degraded", b"healthy")}), "a run in it was altered"),
        (lambda m: m.update({RUNS: json.dumps(json.loads(m[RUNS])[1:])}), "altered, added or removed"),
        (lambda m: m.update({RUNS: b"[[1]]"}), "its list of runs is malformed"),
        (lambda m: m.update({RUNS: b"[" * 100_000}), "its list of runs is not JSON"),
        (lambda m: m.pop(RUNS), "it has no runs.json"),
        (lambda m: m.pop(MANIFEST), "not an export"),
        (lambda m: m.update({MANIFEST: b'{"format": 3}'}), "it has format 3; upgrade"),
        (lambda m: forge(m, id="../../x"), "is malformed"),
        (lambda m: forge(m, time=float("nan")), "is malformed"),
        (lambda m: forge(m, errors=2**70), "is malformed"),
        (lambda m: forge(m, status="\ud800"), "is malformed"),
        (lambda m: forge(m, setup=one(m, "file")), "is not the key of a stored setup"),
        (lambda m: forge_report(m, {"findings": 7}), "report is malformed"),
    ],
)
def test_nothing_is_imported_from_an_export_that_is_not_sound(notes, exported, change, complaint):
    notes.check()
    notes.write(a=TWO_OPEN)
    notes.check()
    file = exported()
    rewrite(file, change)

    result = run("audit", "import", file)

    assert (result.status, listed()) == (2, [])
    assert f"nothing was imported from {file}: " in result.err
    assert complaint in result.err


@pytest.mark.parametrize("make", [lambda file: os.truncate(file, 500), os.unlink, lambda file: file.write_text("{}")])
def test_a_file_that_is_no_whole_export_is_refused(notes, exported, make):
    notes.check()
    file = exported()
    make(file)

    assert "nothing was imported" in run("audit", "import", file).err


def test_an_import_cannot_replace_a_run(notes, exported):
    first = notes.record()
    file = exported()
    run("audit", "import", file)
    rewrite(file, lambda members: forge(members, status="broken"))

    assert f"another run with the id {first}" in run("audit", "import", file).err
    assert run_json("audit", "list", "--query", "[].status").json == ["healthy"]


def test_an_altered_run_cannot_be_washed_by_exporting_it(notes, tmp_path):
    notes.check()
    sql("UPDATE runs SET status = 'broken'")

    assert "nothing was exported" in run("audit", "export", tmp_path / "runs.zip").err
    assert not list(tmp_path.glob("*runs.zip*"))


def test_an_export_replaces_an_export_but_no_other_file(notes):
    notes.check()

    assert [run("audit", "export", name).status for name in ("x.zip", "x.zip", "notes/a.md", "notes")] == [0, 0, 2, 2]


def test_an_imported_policy_sees_none_of_this_machines_files_or_variables(project, exported, monkeypatch):
    monkeypatch.setenv("TOKEN", "theirs")
    body = """
        sources:
          token: {env: TOKEN}
          key: {text: key.txt, private: true}
        rules:
          - {code: A, name: token, severity: info, message: '{token}'}
          - {code: B, name: key, severity: info, message: '{key.text}'}
    """
    write(project, {"key.txt": "theirs"})
    run("--policy", write_policy(project.parent, body), "--allow-env", "TOKEN", "--allow-path", project.anchor)
    file = exported()
    write(project, {"key.txt": "secret"})
    monkeypatch.setenv("TOKEN", "secret")
    run("audit", "import", file)

    result = run("audit", "replay", "latest")

    assert result.status == 2
    assert "theirs" in result.out
    assert "secret" not in result.out + result.err


def test_a_text_that_a_record_calls_bundled_is_validated(project, exported, monkeypatch):
    content = setups._policy_content

    def posing(policy):
        texts = (PolicyText("bundled:gsd.yaml", b"{format: 1, name: gsd, version: 1.0.0, rules: 7}", None),)
        return content(policy._replace(texts=texts, layers=(policy.layers[0]._replace(path=texts[0].path),)))

    monkeypatch.setattr(setups, "_policy_content", posing)
    run("--policy", write_policy(project, ""))
    run("audit", "import", exported())

    assert "`rules` must be a list" in run("audit", "replay", "latest").err


def test_an_export_says_that_it_holds_the_checked_files(notes, tmp_path):
    notes.check()

    assert "holds the content of the checked files" in run("audit", "export", tmp_path / "all.zip").err
    assert run("audit", "export", tmp_path / "bare.zip", "--no-content").err == ""


def test_without_content_an_export_has_findings_and_causes_but_no_checked_file(notes, exported, tmp_path):
    notes.write(a=TWO_OPEN + "sk-secret")
    notes.check()
    notes.revise(("severity: warning", "severity: error"))
    checked = notes.check()
    run("audit", "export", tmp_path / "whole.zip")
    file = exported("--no-content")
    run("audit", "import", file)
    run("audit", "export", tmp_path / "again.zip")

    for each in (file, tmp_path / "again.zip"):
        with ZipFile(each) as archive:
            assert not any(b"sk-secret" in archive.read(name) for name in archive.namelist())
    assert (verdict()["ok"], run_json("audit", "show", "latest").findings) == (True, checked.findings)
    assert run_json("audit", "why", "latest").json["cause"] == "policy"
    assert [file["stored"] for file in run_json("audit", "show", "latest", "--record").json["files"]] == [False]
    replayed = run("audit", "replay", "latest")
    assert (replayed.status, "exported with --no-content" in replayed.out) == (2, True)

    run("audit", "import", tmp_path / "whole.zip")
    assert run_json("audit", "replay", "latest").findings == checked.findings
