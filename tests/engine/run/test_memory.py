import os
import shutil
import subprocess
import time

import pytest

from policy_check.audit.ledger import ledger_file
from policy_check.base.folders import cache_folder
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.run import api
from policy_check.run.discovery import Project
from policy_check.tree.disk import DiskTree
from policy_check.tree.protocol import Stamp
from support.cli import run, run_json
from support.ledgers import ONE_OPEN, TWO_OPEN, Notes
from support.policies import write, write_policy

DAY = 24 * 3600


@pytest.fixture
def evaluations(monkeypatch):
    """Grows by one for each policy that is evaluated in full."""
    done, report = [], Evaluation.report
    monkeypatch.setattr(Evaluation, "report", lambda self, run_id: done.append(run_id) or report(self, run_id))
    return done


@pytest.fixture(params=[True, False], ids=["old files", "young files"])
def any_age(request, monkeypatch):
    monkeypatch.setattr(Stamp, "is_settled", lambda *_: request.param)


@pytest.fixture
def old_files(monkeypatch):
    monkeypatch.setattr(Stamp, "is_settled", lambda *_: True)


def rule(when, sources="{}", more=""):
    return f"sources: {sources}\nrules: [{{code: R1, name: r, severity: error, message: m, when: {when!r}}}]\n{more}"


def codes_at(seconds_later, policy):
    tree = DiskTree()
    tree = DiskTree(tree.host._replace(now=(tree.host.now // DAY + 1) * DAY + seconds_later))
    return [finding.code for finding in api.run(Project(None).jobs([policy]), tree, Scheduler()).findings]


def test_an_unchanged_target_is_not_evaluated_again(project, evaluations, any_age):
    notes = Notes(project)
    notes.write(a=TWO_OPEN)
    first, second = notes.check().json, notes.check().json
    assert len(evaluations) == 1
    assert first.pop("run") != second.pop("run")
    assert first == second


@pytest.mark.parametrize("flag", ["--no-cache", "--stats"])
def test_memory_can_be_bypassed(project, evaluations, flag):
    notes = Notes(project)
    notes.check(), notes.check(flag)
    assert len(evaluations) == 2


CHANGES = {
    "a file is edited": lambda notes: notes.write(b=ONE_OPEN),
    "a file is removed": lambda notes: (notes.project / "notes/b.md").unlink(),
    "a file appears": lambda notes: notes.write(c=TWO_OPEN),
    "a folder appears": lambda notes: notes.write(**{"deep/c": TWO_OPEN}),
    "an override appears": lambda notes: notes.override("params: {max_open: 5}"),
    "the policy is edited": lambda notes: notes.revise(("default: 1", "default: 0"), version="1.0.0"),
    "a baseline appears": lambda notes: run("baseline", "--policy", notes.policy),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen(project, any_age, change):
    notes = Notes(project)
    notes.write(b=TWO_OPEN)
    before = notes.check().findings
    CHANGES[change](notes)
    assert before != notes.check().findings == notes.check("--no-cache").findings


def test_parameters_and_flags_are_part_of_the_run(project, old_files):
    notes = Notes(project)
    notes.write(a=TWO_OPEN)
    assert [notes.check(*more).codes for more in ([], ["--set", "max_open=2"], ["--only", "N2"])] == [["N1"], [], []]


def test_a_write_that_keeps_the_stamp_is_seen_in_a_young_file(project, monkeypatch):
    now = time.time_ns() + 60 * 10**9
    monkeypatch.setattr(DiskTree, "stamp", lambda *_: Stamp(16, now, now, 1))
    notes = Notes(project)
    notes.write(a="- [ ] a\n- [x] b\n")
    assert notes.check().codes == []
    notes.write(a=TWO_OPEN)
    assert notes.check().codes == ["N1"]


@pytest.mark.parametrize(
    ("written", "age", "is_settled"), [(1.234567, 0.01, False), (1.234567, 1, True), (2, 1, False)]
)
def test_a_stamp_in_whole_seconds_takes_longer_to_settle(written, age, is_settled):
    assert Stamp(0, 0, int(written * 1e9), 0).is_settled(int((written + age) * 1e9)) == is_settled


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of change but the one that programs can set")
def test_a_write_that_restores_size_and_time_is_seen(project):
    notes = Notes(project)
    notes.write(a="- [ ] a\n- [x] b\n")
    status = (project / "notes/a.md").stat()
    time.sleep(0.1)
    notes.check()
    notes.write(a=TWO_OPEN)
    os.utime(project / "notes/a.md", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert notes.check().codes == ["N1"]


def test_a_variable_is_asked_for_again(project, monkeypatch):
    policy = write_policy(project.parent, rule("flag == 'on'", "{flag: {env: FLAG}}"))
    assert run_json("--policy", policy).json["notices"] == []
    assert run_json("--policy", policy, "--allow-env", "FLAG").codes == []
    monkeypatch.setenv("FLAG", "on")
    assert run_json("--policy", policy, "--allow-env", "FLAG").codes == ["R1"]
    assert "FLAG is hidden" in run_json("--policy", policy).json["notices"][0]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_is_asked_again(project):
    policy = write_policy(project.parent, rule("ignored.value == true", "{ignored: {git: ignored, of: notes}}"))
    subprocess.run(["git", "init", "-q"], check=True)
    assert run_json("--policy", policy).codes == []
    write(project, {".git/info/exclude": "notes\n"})
    assert run_json("--policy", policy).codes == ["R1"]


@pytest.mark.parametrize("now", ["host.now", "moment", "[host][0].now + double(size(host.home)) * 0.0"])
def test_only_the_rules_that_read_the_clock_run_again(project, evaluations, now):
    policy = write_policy(project.parent, rule(f"int({now}) % {DAY} > 100", more="views: {moment: host.now}"))
    assert [codes_at(seconds, policy) for seconds in (10, 20, 200, 210)] == [[], [], ["R1"], ["R1"]]
    assert len(evaluations) == 2


def test_an_output_that_reads_the_clock_is_never_remembered(project):
    policy = write_policy(project.parent, rule("false", more="modes: {default: {output: {now: host.now}}}"))
    assert run_json("--policy", policy).json["now"] < run_json("--policy", policy).json["now"]


def test_a_waiver_expires(project):
    notes = Notes(project)
    notes.write(a=TWO_OPEN)
    until = time.strftime("%Y-%m-%d", time.gmtime(time.time() + 2 * DAY))
    notes.override(f"waivers: [{{rule: N1, reason: later, until: {until}}}]")
    assert [codes_at(days * DAY, notes.policy) for days in (0, 3)] == [[], ["N1"]]


def test_a_run_with_a_failure_is_tried_again(project, evaluations):
    policy = write_policy(project.parent, rule("1 / size(target.path.substring(0, 0)) > 0"))
    assert [run("--policy", policy).status for _ in range(2)] == [2, 2]
    assert len(evaluations) == 2


def test_no_private_text_is_kept(project, old_files):
    write(project, {"diary.txt": "a-secret-word"})
    more = "modes: {default: {output: {text: diary.text}}}"
    policy = write_policy(project.parent, rule("false", "{diary: {text: diary.txt, private: true}}", more))
    assert run_json("--policy", policy).json["text"] == "a-secret-word"
    entries = [os.path.join(folder, name) for folder, _, names in os.walk(cache_folder()) for name in names]
    assert not [entry for entry in entries if b"a-secret-word" in DiskTree().read(entry)]


def test_a_run_from_memory_is_recorded_and_can_be_replayed(project, evaluations):
    notes = Notes(project)
    notes.write(a=TWO_OPEN)
    notes.check()
    second = notes.check()
    assert len(evaluations) == 1
    notes.write(a=ONE_OPEN)
    assert run_json("audit", "replay", second.json["run"]["id"]).findings == second.findings
    assert run("audit", "verify").status == 0


@pytest.mark.parametrize("first_was_recorded", [True, False])
def test_a_run_is_recorded_whole_if_the_ledger_lacks_the_remembered_one(project, first_was_recorded):
    notes = Notes(project)
    notes.write(a=TWO_OPEN)
    notes.check(*[] if first_was_recorded else ["--no-audit"])
    if first_was_recorded:
        os.remove(ledger_file())
    assert run_json("audit", "replay", notes.check().json["run"]["id"]).codes == ["N1"]


@pytest.mark.parametrize(("when", "codes"), [("folder.exists == false", []), ("folder.modified < 5.0", ["R1"])])
def test_a_folders_time_counts_only_if_a_rule_reads_it(project, evaluations, when, codes):
    policy = write_policy(project.parent, rule(when, "{folder: {entry: .}}"))
    assert run_json("--policy", policy).codes == []
    os.utime(project, (1, 1))
    assert (run_json("--policy", policy).codes, len(evaluations)) == (codes, 1 + len(codes))
