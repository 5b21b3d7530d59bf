import itertools
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from policy_check import check
from policy_check.audit import ledger, schema
from policy_check.audit.ledger import ledger_file
from support.cli import run, run_json
from support.faults import STRIDE, die, is_killed
from support.ledgers import TWO_OPEN, ledger_path, listed, sql, verdict

LATER_VERSION = ("ALTER TABLE runs ADD COLUMN note TEXT", "UPDATE runs SET note = 'migrated'")

WAIT_THEN_CHECK = """
import sys, policy_check.audit.recorder, policy_check_cli.commands.check
from policy_check_cli.main import main
print("ready", flush=True)
input()
main(sys.argv[1:])
"""


def assert_checked_but_not_recorded(notes, cause):
    notes.write(a=TWO_OPEN)
    result = notes.check()
    (notice,) = result.json["notices"]
    assert (result.status, result.codes) == (0, ["N1"])
    assert notice.startswith(f"this run was not recorded: the ledger {ledger_file()} cannot be written")
    assert cause in notice


def test_sixteen_runs_at_once_create_one_ledger_and_all_land_in_it(notes):
    notes.check("--no-audit")
    command = [sys.executable, "-c", WAIT_THEN_CHECK, notes.project, "--policy", notes.policy, "--format", "json"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    processes = [subprocess.Popen([*command, "--set", f"max_open={limit}"], **pipes) for limit in range(16)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.flush()
    reports = [json.loads(process.communicate(timeout=300)[0]) for process in processes]

    assert [report["notices"] for report in reports] == [[]] * 16
    assert sorted(listed()) == sorted(report["run"]["id"] for report in reports)
    assert verdict()["ok"]


def killed_at_statement(number, action):
    """Whether a child process got as far as that statement of SQL, where it is killed."""

    def doomed_action():
        connect, statements = sqlite3.connect, itertools.count()

        def doomed(*arguments, **keywords):
            database = connect(*arguments, **keywords)
            # With so small a cache, the unfinished transaction reaches the disk.
            database.execute("PRAGMA cache_size = 1")
            database.set_trace_callback(lambda _: next(statements) == number and die())
            return database

        sqlite3.connect = doomed
        action()

    return is_killed(doomed_action)


@pytest.mark.parametrize("earlier_runs", [0, 2])
def test_a_run_killed_at_any_statement_loses_no_other_and_leaves_no_trace(notes, earlier_runs):
    notes.check("--no-audit")
    earlier = [notes.record() for _ in range(earlier_runs)][::-1]
    notes.write(b=os.urandom(50_000).hex())
    for number in itertools.count(0, STRIDE):
        if not earlier:
            for file in ledger_path().parent.glob("*"):
                file.unlink()
        if not killed_at_statement(number, lambda: check(notes.project, notes.policy)):
            break
        assert listed() == earlier
        assert verdict()["ok"]

    assert number > 10
    assert listed()[1:] == earlier
    assert verdict()["runs"] == earlier_runs + 1


def test_a_corrupt_ledger_does_not_stop_a_check_and_is_left_as_it_is(notes):
    notes.check()
    ledger_path().write_bytes(b"rubbish" * 1000)

    assert_checked_but_not_recorded(notes, "move it aside")
    assert ledger_path().read_bytes() == b"rubbish" * 1000
    listing = run("audit", "list")
    assert (listing.status, "cannot be read: file is not a database" in listing.err) == (2, True)


def test_a_ledger_that_is_cut_short_does_not_stop_a_check(notes):
    notes.check()
    os.truncate(ledger_file(), ledger_path().stat().st_size // 2)

    assert_checked_but_not_recorded(notes, "malformed")


def test_a_ledger_whose_schema_is_not_text_does_not_stop_a_check(notes):
    notes.check()
    ledger_path().write_bytes(ledger_path().read_bytes().replace(b"CREATE TABLE head", b"CREATE TA\xffLE head"))

    assert_checked_but_not_recorded(notes, "malformed")


def test_a_locked_ledger_does_not_stop_a_check_or_a_reader(notes, monkeypatch):
    monkeypatch.setattr(ledger, "LOCK_WAIT_SECONDS", 0.01)
    first = notes.record()
    with closing(sqlite3.connect(ledger_file())) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert_checked_but_not_recorded(notes, "locked")
        assert listed() == [first]


def test_a_reader_does_not_hold_up_a_check(notes):
    notes.check()
    with ledger.reading() as reader:
        assert reader.head().number == 1
        assert notes.check().json["notices"] == []


def test_a_state_folder_that_cannot_be_made_does_not_stop_a_check(notes):
    ledger_path().parent.parent.mkdir()
    ledger_path().parent.touch()

    assert_checked_but_not_recorded(notes, "exists")


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="needs a user whom modes bind")
def test_a_read_only_ledger_does_not_stop_a_check_and_can_still_be_read(notes):
    first = notes.record()
    ledger_path().chmod(0o400)
    ledger_path().parent.chmod(0o500)

    assert_checked_but_not_recorded(notes, "read-only")
    assert listed() == [first]
    assert run("audit", "replay", first).status == 0

    ledger_path().parent.chmod(0o700)
    assert_checked_but_not_recorded(notes, "read-only")
    ledger_path().chmod(0o600)
    assert notes.check().json["notices"] == []


def test_asking_about_runs_makes_no_ledger(project):
    assert run("audit", "list").out == "No such run is recorded.\n"
    assert run_json("audit", "verify").json["runs"] == 0
    assert run("audit", "prune", "--keep", "1").status == 0
    assert not ledger_path().parent.exists()


def test_an_older_ledger_is_migrated_and_its_chain_goes_on(notes, monkeypatch):
    first = notes.record()
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, LATER_VERSION])
    second = notes.record()

    assert sql("SELECT id, note FROM runs ORDER BY number") == [(first, "migrated"), (second, None)]
    assert sql("PRAGMA user_version") == [(len(schema.MIGRATIONS),)]
    assert verdict()["ok"]


def test_a_migration_that_fails_changes_nothing(notes, monkeypatch):
    notes.check()
    tables = sql("SELECT sql FROM sqlite_master")
    with monkeypatch.context() as later:
        later.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, (*LATER_VERSION, "DROP TABLE absent")])
        assert_checked_but_not_recorded(notes, "absent")

    assert sql("SELECT sql FROM sqlite_master") == tables
    assert verdict()["ok"]


def test_a_newer_ledger_is_left_alone(notes):
    notes.check()
    sql("PRAGMA user_version = 99")

    assert_checked_but_not_recorded(notes, "upgrade policy-check")
    assert sql("SELECT count(*) FROM runs") == [(1,)]
    assert "it has version 99" in run("audit", "list").err
