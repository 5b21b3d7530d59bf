"""What each release stored, which every later one must still open. `make.py` tells what is in it."""

import json
import os
import shutil
from pathlib import Path

import pytest

from policy_check.audit import schema
from policy_check.base.folders import state_folder
from policy_check.repair.commit.pending import history_folder
from support.cli import run, run_json
from support.ledgers import listed, sql, verdict

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/state"))
RECORDED_TARGET = "/tmp/example"


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request, project):
    shutil.copytree(request.param / "state", state_folder(), copy_function=shutil.copyfile)
    shutil.copytree(request.param / "project", project, dirs_exist_ok=True)
    return request.param


def test_the_current_version_of_the_ledger_is_among_them():
    headers = [(release / "state/ledger.sqlite3").read_bytes()[:100] for release in RELEASES]

    assert len(schema.MIGRATIONS) in [int.from_bytes(header[60:64]) for header in headers]


def test_the_ledger_verifies_and_takes_more_runs(release):
    assert (verdict()["ok"], verdict()["runs"], verdict()["pruned"]) == (True, 4, 1)

    assert run_json().json["notices"] == []
    assert (verdict()["ok"], verdict()["runs"]) == (True, 5)


def test_every_run_replays_to_its_recorded_findings(release):
    codes = []
    for run_id in listed():
        shown, replayed = (run_json("audit", command, run_id) for command in ("show", "replay"))
        for key in ("status", "errors", "warnings", "info", "waived", "failures", "policies"):
            assert replayed.json[key] == shown.json[key]
        codes.append(shown.codes)

    assert codes == [[], ["R1"], ["R2", "R1", "R3"], ["R2", "R3"]]


def test_why_and_diff_know_its_policy_versions(release):
    assert "max_steps  3 -> 2" in run("audit", "why", "R1").out
    assert "1 gained" in run("diff", "recipes@1.0.0", "recipes@1.1.0", "--impact", "--limit", "2").out


def test_the_ledger_survives_a_migration(release, monkeypatch):
    before = verdict()
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, ["CREATE TABLE later (x)"]])

    assert verdict() == before
    assert sql("SELECT * FROM later") == []


def test_migration_keeps_the_head_of_the_chain(release):
    ((head,),) = sql("SELECT link FROM head")

    assert (verdict()["head"], run("audit", "verify", "--head", head).status) == (head, 0)


def test_each_export_holds_the_ledgers_runs(release):
    recorded = run_json("audit", "list").json
    for export in sorted(release.glob("export*.zip")):
        assert run_json("audit", "import", export).json == {"imported": 0, "known": 4}
        shutil.rmtree(state_folder())

        assert run("audit", "import", export).status == 0
        assert (run_json("audit", "list").json, verdict()["ok"]) == (recorded, True)


def test_the_baseline_still_waives_its_finding(release):
    result = run_json()

    assert (result.codes, [finding["waiver"]["by"] for finding in result.json["waived"]]) == ([], ["baseline"])


@pytest.mark.skipif(os.name == "nt", reason="the store is of a POSIX path")
def test_the_repair_can_be_undone(release, project):
    # Only the target's path is changed, so that the test can work in a folder of its own.
    moved = Path(history_folder(RECORDED_TARGET)).rename(history_folder(project.as_posix()))
    for file in moved.rglob("*.json"):
        file.write_text(file.read_text().replace(RECORDED_TARGET, json.dumps(project.as_posix())[1:-1]))

    assert run("undo", listed()[1]).status == 0
    assert (project / "book.json").read_text() == '{"title": "Soups"}\n'
    assert not (project / "INDEX.md").exists()
