import os
from pathlib import Path

import pytest

from policy_check.audit import prune as pruning
from policy_check.repair.commit.pending import store_folder
from support.cli import run, run_json
from support.ledgers import ledger_path, listed, sql, stored_keys, verdict

REPAIRING = (
    ("    fix: Close some.\n", "    repair: remove\n"),
    (
        "rules:",
        "repairs:\n  remove: {description: Remove., safety: safe, as: note, steps: [{discard: '{note.path}'}]}\nrules:",
    ),
)


def prune(*arguments):
    return run_json("audit", "prune", *arguments).json


def record_versions(notes, count, size=10):
    """Oldest first."""
    return [notes.write(b=os.urandom(size).hex()) or notes.record() for _ in range(count)]


@pytest.fixture
def repair(notes):
    notes.revise(*REPAIRING)
    return lambda *arguments: notes.write(c="- [ ] a\n- [ ] b") or notes.record("--repair", *arguments)


def test_the_newest_stay_whole_and_the_chain_still_verifies_and_grows(notes):
    ids = record_versions(notes, 5)
    head = verdict()["head"]

    assert prune("--keep", "3")["dropped"] == 2
    assert prune("--keep", "2")["dropped"] == 1

    assert listed() == ids[:2:-1]
    assert verdict() == {"ok": True, "runs": 2, "pruned": 3, "head": head, "problems": []}
    assert sql("SELECT first, last FROM gaps") == [(1, 3)]
    assert run("audit", "replay", ids[3]).status == 0
    notes.check()
    assert verdict()["ok"]


def test_what_only_dropped_runs_used_goes_but_policy_versions_stay(notes):
    record_versions(notes, 2)
    notes.policy.unlink()

    prune("--keep", "0")

    assert sorted(key.split("/")[0] for key in stored_keys()) == ["file", "policy"]
    assert run("diff", "sample@1.0.0", "sample@1.0.0").status == 0
    assert verdict()["ok"]


def test_runs_go_by_their_time_wherever_they_stand_in_the_chain(notes, monkeypatch):
    first = notes.record()
    with monkeypatch.context() as then:
        then.setattr("time.time", lambda: 1e9)
        notes.check()
    last = notes.record()

    prune("--before", "30d")

    assert (listed(), verdict()["ok"]) == ([last, first], True)


def test_the_file_shrinks_to_the_size_asked_for(notes):
    ids = record_versions(notes, 12, size=100_000)

    pruned = prune("--max-size", "0.6")

    assert 0.3 * 2**20 < ledger_path().stat().st_size == pruned["size"] <= 0.6 * 2**20
    assert listed() == ids[::-1][: pruned["kept"]]
    assert prune("--max-size", "0.6")["dropped"] == 0
    assert "still larger" in run("audit", "prune", "--max-size", "0").err


def test_a_dry_run_drops_nothing(notes, repair):
    ids = [repair(), notes.record()]

    pruned = prune("--keep", "0", "--drop-backups", "--dry-run")

    assert (pruned["dropped"], len(pruned["backups_dropped"])) == (2, 1)
    assert (listed(), run("undo", ids[0]).status) == (ids[::-1], 0)


def test_a_run_with_a_backup_stays_and_is_named(notes, repair):
    _, repaired, _, last = notes.record(), repair(), notes.record(), notes.record()

    said = run("audit", "prune", "--keep", "1").out

    assert repaired in said.partition("--drop-backups drops both")[2]
    assert (listed(), verdict()["ok"]) == ([last, repaired], True)
    assert run("undo", repaired).status == 0


def test_a_damaged_backup_is_named_with_the_way_out_and_the_others_go(notes, repair):
    damaged, sound = repair(), repair()
    [folder] = Path(store_folder()).glob(f"*/*-{damaged}")
    (folder / "000001.unit.json").write_text("{")

    result = run("audit", "prune", "--keep", "0", "--drop-backups")

    assert (result.status, f"delete {folder}" in result.out) == (0, True)
    assert sound not in listed()


def test_backups_go_when_asked_and_each_is_named(notes, repair):
    unrecorded, old, recent = repair("--no-audit"), repair(), repair()

    said = run("audit", "prune", "--keep", "1", "--drop-backups").out.partition("Dropped these backups, for good")[2]

    assert [run_id in said for run_id in (unrecorded, old, recent)] == [True, True, False]
    assert [run("undo", run_id).status for run_id in (recent, old)] == [0, 2]
    assert listed() == [recent]


def test_a_run_that_is_recorded_meanwhile_keeps_what_it_shares_with_a_dropped_one(notes, monkeypatch):
    notes.check()
    writing, meanwhile = pruning.writing, []
    monkeypatch.setattr(pruning, "writing", lambda: meanwhile.append(notes.record()) or writing())

    prune("--keep", "0")

    assert (listed(), verdict()["ok"]) == (meanwhile, True)


def test_pruning_does_not_cover_up_a_missing_run(notes):
    record_versions(notes, 4)
    sql("DELETE FROM runs WHERE number = 2")

    prune("--keep", "1")

    assert verdict()["problems"] == ["run number 2 is missing, before a pruned one"]
