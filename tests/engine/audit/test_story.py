"""The audit trail from end to end, through the command line."""

import shutil

from support.cli import run, run_json
from support.ledgers import TWO_OPEN
from support.policies import write

TEAM = "format: 1\nname: team\nversion: {}\nextends: ./policy.yaml\noverrides:\n  params:\n    max_open: {}\n"


def test_a_lowered_threshold_is_traced_to_its_line_and_both_runs_outlive_their_files(notes, monkeypatch):
    notes.write(a=TWO_OPEN)
    team = write(notes.project.parent, {"team.yaml": TEAM.format("1.0.0", 3)}) / "team.yaml"
    passed = run_json("--policy", team, "--fail-on", "warning")
    assert passed.status == 0

    team.write_text(TEAM.format("1.1.0", 1))
    flagged = run_json("--policy", team, "--fail-on", "warning")
    run_id = flagged.json["run"]["id"]
    assert (flagged.status, flagged.codes) == (1, ["N1"])

    why = run("audit", "why", flagged.findings[0]["fingerprint"]).out
    assert f"First raised in run {run_id}" in why
    assert "under team 1.1.0" in why
    assert "Cause: the policy changed." in why
    assert f"max_open  3 -> 1  {team.as_posix()}:7 (team 1.1.0)" in why
    assert "when: size(open) > params.max_open" in why

    monkeypatch.chdir(notes.project.parent)
    shutil.rmtree(notes.project)
    team.unlink()
    notes.policy.unlink()

    under_the_old = run_json("audit", "replay", run_id, "--policy", "team@1.0.0", "--fail-on", "warning")
    assert (under_the_old.status, under_the_old.json["policies"]) == (0, passed.json["policies"])
    again = run_json("audit", "replay", run_id[:8], "--fail-on", "warning")
    assert (again.status, again.findings, again.json["policies"]) == (1, flagged.findings, flagged.json["policies"])
    assert run("audit", "verify").status == 0
