import os

import pytest
import zstandard

from policy_check.audit.chain import Run
from policy_check.audit.ledger import ledger_file
from support.cli import run
from support.ledgers import TWO_OPEN, ledger_path, sql, verdict


@pytest.fixture
def runs(notes):
    first = notes.record()
    notes.write(a=TWO_OPEN)
    return [first, notes.record(), notes.record()]


def test_an_untouched_ledger_is_intact(runs):
    assert run("audit", "verify").out == f"Intact: 3 runs\nHead: {verdict()['head']}\n"


@pytest.mark.parametrize("column", ["link", *Run._fields])
@pytest.mark.parametrize("value", ["7", b"\xff"])
def test_a_change_to_any_column_is_found(runs, column, value):
    sql(f"UPDATE runs SET {column} = ? WHERE number = 2", value)

    assert "(number 2) was altered" in verdict()["problems"][0]


@pytest.mark.parametrize(
    ("numbers", "problem"),
    [
        ("1", "run number 1 is missing, before run"),
        ("2", "run number 2 is missing, before run"),
        ("3", "run number 3 is missing, at the end"),
        ("1, 2, 3", "runs 1 to 3 are missing, at the end"),
    ],
)
def test_a_missing_run_is_found_even_after_more_were_added(runs, notes, numbers, problem):
    sql(f"DELETE FROM runs WHERE number IN ({numbers})")
    (found,) = verdict()["problems"]
    assert found.startswith(problem)

    notes.check()
    assert len(verdict()["problems"]) == 1


def test_closing_up_the_numbers_does_not_hide_a_missing_run(runs):
    sql("DELETE FROM runs WHERE number = 2")
    sql("UPDATE runs SET number = 2 WHERE number = 3")
    sql("UPDATE head SET number = 2")

    assert runs[2] in verdict()["problems"][0]


@pytest.mark.parametrize("kind", ["setup", "policy", "inputs", "folder", "file", "report"])
@pytest.mark.parametrize("data", [None, b"rubbish", "text", zstandard.compress(b"{}")])
def test_an_altered_or_missing_content_is_found_and_never_replayed(runs, kind, data):
    if data is None:
        sql("DELETE FROM contents WHERE key LIKE ?", f"{kind}/%")
    else:
        sql("UPDATE contents SET data = ? WHERE key LIKE ?", data, f"{kind}/%")

    assert verdict()["problems"][0].startswith(f"run {runs[0]}: the stored {kind} ")
    replayed = run("audit", "replay", runs[1])
    assert (replayed.status, f"the stored {kind} " in replayed.err) == (2, True)


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM terms WHERE content LIKE 'report/%'",
        "UPDATE terms SET terms = '' WHERE content LIKE 'setup/%'",
        "UPDATE versions SET digest = 'sha256:0'",
        "UPDATE versions SET policy = (SELECT key FROM contents WHERE key LIKE 'file/%')",
        "DELETE FROM versions",
        "DELETE FROM head",
        "UPDATE head SET link = 'x'",
        "INSERT INTO gaps VALUES (2, 2, 'x')",
    ],
)
def test_tampering_with_the_other_tables_is_found(runs, statement):
    sql(statement)

    assert not verdict()["ok"]


def test_a_head_that_was_kept_elsewhere_exposes_a_ledger_that_was_made_anew(runs, notes):
    head = verdict()["head"]
    notes.check()
    assert run("audit", "verify", "--head", head).status == 0

    ledger_path().unlink()
    notes.check()
    assert verdict()["ok"]
    assert run("audit", "verify", "--head", head).status == 1


@pytest.mark.parametrize("size", [0, 1])
def test_a_ledger_that_was_cut_to_nothing_is_not_intact_however_often_it_is_read(notes, size):
    notes.check()
    os.truncate(ledger_file(), size)

    for _ in range(2):
        assert "is empty" in verdict()["problems"][0]


def test_a_check_does_not_hide_that_by_starting_it_again(notes):
    notes.check()
    os.truncate(ledger_file(), 0)

    [notice] = notes.check().json["notices"]
    assert "not recorded" in notice
    assert "move it aside" in notice
    assert "is empty" in verdict()["problems"][0]
