import random

from policy_check.audit import recorder
from support.cli import run, run_json
from support.ledgers import ledger_path, listed, verdict


def record_large(notes, seed, kibibytes):
    notes.write(a=random.Random(seed).randbytes(kibibytes * 1024).hex())
    return notes.check()


def test_past_its_limit_the_ledger_drops_the_oldest_runs(notes):
    assert run_json("audit", "limit", "1").json["limit"] == 2**20
    results = [record_large(notes, seed, 200) for seed in range(7)]

    assert [result.json["notices"] for result in results] == [[]] * 7
    assert listed()[0] == results[-1].json["run"]["id"]
    assert (ledger_path().stat().st_size <= 2**20, verdict()["ok"], verdict()["pruned"] > 0) == (True, True, True)


def test_the_newest_run_stays_even_if_it_does_not_fit(notes):
    run("audit", "limit", "1")
    result = record_large(notes, 0, 1200)

    assert listed() == [result.json["run"]["id"]]
    assert "stays over its size limit" in result.json["notices"][0]


def test_without_a_limit_a_large_ledger_is_mentioned_and_kept_whole(notes, monkeypatch):
    run("audit", "limit", "1")
    assert "has no limit" in run("audit", "limit", "0").out
    assert notes.check().json["notices"] == []
    monkeypatch.setattr(recorder, "LARGE_LEDGER_BYTES", 1000)

    assert "policy-check audit limit MIB" in notes.check().json["notices"][0]
    assert len(listed()) == 2
