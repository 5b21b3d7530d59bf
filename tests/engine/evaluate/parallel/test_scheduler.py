import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from policy_check import check
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.parallel import batch, processes, workers
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.evaluate.scope_run import ScopeWork
from policy_check.run.discovery import Project
from policy_check.tree import protocol
from policy_check.tree.disk import DiskTree
from policy_check.tree.overlay import Overlay
from policy_check.tree.recording import RecordingTree
from support.policies import write
from support.streams import log_policy, rules, text_of, typed

# The test runner's own threads are idle while a test forks.
pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")

POLICY = """
params: {bad: {default: bad, description: The type that is refused.}}
views: {worst: 'banned.text.trim()'}
state: {said: {initial: [], updates: [{on: [$any], append: event.value}]}}
modes: {show: {rules: also, output: {said: said}}}
""" + rules(A="on: [$any], when: 'event.key in [params.bad, worst]'", B="on: [odd], when: event.value.missing")


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Three logs, of which `b` has a bad record."""
    monkeypatch.setattr(protocol, "_FINE_TICK", 0)
    monkeypatch.setattr(protocol, "_COARSE_TICK", 0)
    logs = {"a": ["ok", "new"], "b": ["ok", "bad"], "c": ["secret"]}
    write(tmp_path, {f"logs/{name}.jsonl": text_of(*typed(*types)) for name, types in logs.items()})
    policy = log_policy(tmp_path, POLICY)
    policy.write_text(policy.read_text().replace("sources:\n", "sources:\n  banned: {text: banned.txt}\n"))
    return tmp_path


@pytest.fixture
def checked_here(monkeypatch):
    """The ids of the logs that this process has checked."""
    ids, outcome = [], ScopeWork.outcome
    monkeypatch.setattr(
        ScopeWork, "outcome", lambda work, item, *more: ids.append(item.id) or outcome(work, item, *more)
    )
    return ids


@pytest.fixture(params=["spawned", *["forked"] * (sys.platform == "linux")])
def workers_do_all(request, monkeypatch):
    """Even tiny logs are spread, and this process waits until its worker has taken them or ended."""
    monkeypatch.setattr(processes, "_is_single_threaded", lambda: request.param == "forked")
    monkeypatch.setattr(batch, "BYTES_PER_PROCESS", 1)
    start = workers._Worker.__init__
    monkeypatch.setattr(workers._Worker, "__init__", lambda self, *given: start(self, *given) or self._thread.join())


def places(store, **options):
    return [finding.position for finding in check(store, store / "policy.yaml", **options).findings]


def test_only_a_changed_or_new_log_is_checked_again(store, checked_here):
    first = check(store, store / "policy.yaml")
    checked_here.clear()
    assert check(store, store / "policy.yaml").findings == first.findings
    assert checked_here == []
    write(store, {"logs/c.jsonl": text_of(*typed("bad")), "logs/d.jsonl": "1\n"})
    assert places(store) == ["logs/b.jsonl:2", "logs/c.jsonl:1"]
    assert checked_here == ["c.jsonl", "d.jsonl"]


def with_siblings(store, condition):
    """The policy gets a rule that reads a store-wide view."""
    policy = store / "policy.yaml"
    text = policy.read_text().replace("views: {", "views: {by_name: 'logs.indexBy(each, each.name)', ")
    policy.write_text(text + rules(C=f'when: "{condition}"').removeprefix("\nrules:\n"))


def test_a_view_of_all_the_logs_does_not_tie_their_results_together(store, checked_here):
    with_siblings(store, "by_name[log.name].path != log.path")
    places(store)
    checked_here.clear()
    write(store, {"logs/c.jsonl": text_of(*typed("secret", "bad"))})
    assert places(store) == ["logs/b.jsonl:2", "logs/c.jsonl:2"]
    assert checked_here == ["c.jsonl"]


@pytest.mark.parametrize(
    ("condition", "again"),
    [
        ("log.name == 'a.jsonl' && 'd.jsonl' in by_name", "ad"),
        ("log.name == 'a.jsonl' && by_name[?'d.jsonl'].hasValue()", "ad"),
        ("log.name == 'a.jsonl' && size(logs) == 4", "ad"),
        ("log.name == 'a.jsonl' && 'd.jsonl' in by_name.keys()", "ad"),
        ("size(by_name) == 4 && by_name[log.name].name == 'a.jsonl'", "abcd"),
    ],
)
def test_a_new_log_costs_only_the_results_that_asked_about_it(store, checked_here, condition, again):
    with_siblings(store, condition)
    assert len(places(store)) == 1
    checked_here.clear()
    write(store, {"logs/d.jsonl": "1\n"})
    assert len(places(store)) == 2
    assert checked_here == [f"{name}.jsonl" for name in again]


@pytest.mark.parametrize("field", ["size", "lines", "first.text", "text_digest"])
def test_a_log_is_checked_again_when_another_that_it_read_changes(store, checked_here, field):
    with_siblings(store, f"log.name == 'a.jsonl' && by_name['c.jsonl'].{field} == log.{field}")
    assert len(places(store)) == 1
    checked_here.clear()
    write(store, {"logs/c.jsonl": (store / "logs/a.jsonl").read_text()})
    assert len(places(store)) == 2
    assert checked_here == ["a.jsonl", "c.jsonl"]


def test_no_cache_checks_every_log(store, checked_here):
    places(store)
    places(store, cache=False)
    assert len(checked_here) == 6


def test_a_rewrite_that_keeps_size_and_time_is_noticed(store):
    log = store / "logs/a.jsonl"
    before = log.stat()
    places(store)
    log.write_text(log.read_text().replace("new", "bad"))
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert places(store) == ["logs/a.jsonl:2", "logs/b.jsonl:2"]


def test_a_log_that_changed_within_the_clocks_tick_is_not_remembered(store, checked_here, monkeypatch):
    for name in ("_FINE_TICK", "_COARSE_TICK"):
        monkeypatch.setattr(protocol, name, 10**12)
    places(store)
    places(store)
    assert len(checked_here) == 6


def test_whatever_else_the_rules_read_counts_as_an_input(store):
    places(store)
    assert places(store, params={"bad": "new"}) == ["logs/a.jsonl:2"]
    write(store, {"banned.txt": "secret"})
    assert places(store) == ["logs/b.jsonl:2", "logs/c.jsonl:1"]


def test_a_failure_is_not_remembered_as_a_pass(store):
    write(store, {"logs/a.jsonl": text_of(*typed("odd"))})
    assert [check(store, store / "policy.yaml").exit_status() for _ in range(2)] == [2, 2]


def test_neither_state_nor_outputs_reach_the_cache(store, home):
    places(store)
    shown = [check(store, store / "policy.yaml", options={"show": True}).outputs for _ in range(2)]
    assert shown[0] == shown[1]
    assert "secret" in str(shown[0])
    assert [file for file in home.rglob("*") if file.is_file() and b"secret" in file.read_bytes()] == []


def test_a_damaged_or_unwritable_cache_is_harmless(store, home):
    places(store)
    (entry,) = (home / "policy-check/cache/results").iterdir()
    entry.write_bytes(entry.read_bytes()[:-5])
    assert places(store) == ["logs/b.jsonl:2"]
    entry.unlink()
    entry.parent.rmdir()
    entry.parent.write_text("in the way")
    assert places(store) == ["logs/b.jsonl:2"]


def evaluated(store, executor, **options):
    (job,) = Project(store).jobs([store / "policy.yaml"])
    tree = RecordingTree(DiskTree())
    return Evaluation(job._replace(options=options), tree, executor=executor).report("run"), tree


@pytest.mark.usefixtures("workers_do_all")
def test_workers_give_the_same_report_and_the_same_record_of_inputs(store, checked_here):
    write(store, {"logs/d.jsonl": text_of(*typed("odd"))})
    progress = []
    spread, spread_tree = evaluated(store, Scheduler(2, progress=lambda *told: progress.append(told)), show=True)
    assert checked_here == []
    alone, tree = evaluated(store, Scheduler(1), show=True)
    assert spread == alone
    assert (len(alone.findings), len(alone.failures)) == (1, 1)
    assert spread_tree.answers == tree.answers
    total = sum(log.stat().st_size for log in (store / "logs").iterdir())
    assert (len(progress), progress[-1]) == (4, (total, total))


@pytest.mark.usefixtures("workers_do_all")
def test_workers_read_the_tree_that_the_run_was_given(store, checked_here):
    (job,) = Project(store).jobs([store / "policy.yaml"])
    assert places(store) == ["logs/b.jsonl:2"]
    checked_here.clear()
    overlay = Overlay(DiskTree())
    for name in "abcd":
        overlay.write(f"{job.target}/logs/{name}.jsonl", text_of(*typed("bad")).encode())
    report = Evaluation(job, overlay, executor=Scheduler(2)).report("run")
    assert [finding.position for finding in report.findings] == [f"logs/{name}.jsonl:1" for name in "abcd"]
    assert checked_here == []


@pytest.mark.usefixtures("workers_do_all")
@pytest.mark.parametrize("sabotage", ["cannot start", "meets another folder"])
def test_what_a_worker_leaves_undone_is_done_here(store, checked_here, monkeypatch, sabotage):
    (job,) = Project(store).jobs([store / "policy.yaml"])
    evaluation = Evaluation(job, DiskTree(), executor=Scheduler(2))
    evaluation.root.within("log")
    if sabotage == "cannot start":
        monkeypatch.setattr(sys, "executable", str(store / "no-such-python"))
        monkeypatch.setattr(os, "fork", Mock(side_effect=BlockingIOError), raising=False)
    else:
        write(store, {"logs/0.jsonl": "1\n"})
    assert [finding.position for finding in evaluation.report("run").findings] == ["logs/b.jsonl:2"]
    assert sorted(checked_here) == ["a.jsonl", "b.jsonl", "c.jsonl"]


@pytest.mark.usefixtures("workers_do_all")
def test_a_worker_imports_nothing_from_the_current_folder(store, checked_here, monkeypatch):
    write(store, {"pickle.py": "open('planted', 'w')"})
    monkeypatch.chdir(store)
    monkeypatch.setattr(sys, "path", ["", str(store), *sys.path])
    evaluated(store, Scheduler(2))
    assert (checked_here, (store / "planted").exists()) == ([], False)


@pytest.mark.usefixtures("workers_do_all")
@pytest.mark.parametrize("earlier_checks", [0, 1])
def test_a_finding_from_a_worker_or_from_memory_can_be_repaired(store, earlier_checks):
    steps = "[{drop_line: '{log.path}', line: event.line}]"
    body = f"repairs: {{drop: {{description: Drop it., safety: safe, steps: {steps}}}}}\nrepairing: {{unit: log}}"
    log_policy(store, body + rules(A="on: [bad], repair: drop"))
    for _ in range(earlier_checks):
        places(store)
    assert places(store, repair=True, processes=2) == []
    assert (store / "logs/b.jsonl").read_text() == text_of(*typed("ok"))


@pytest.mark.skipif(sys.platform != "linux", reason="nothing is forked elsewhere")
def test_a_process_with_threads_is_not_fork():
    program = (
        "import threading, time; from policy_check.evaluate.parallel.processes import _is_single_threaded as ask;"
        "before = ask(); threading.Thread(target=time.sleep, args=[60], daemon=True).start(); print(before, ask())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True False\n"


@pytest.mark.skipif(sys.platform != "linux", reason="nothing is forked elsewhere")
def test_a_forked_child_holds_none_of_its_parents_files(tmp_path):
    def list_files(_, replies):
        held = [os.path.realpath(entry.path) for entry in list(os.scandir("/proc/self/fd"))]
        replies.write("\n".join(held).encode())
        replies.flush()

    with open(tmp_path / "lock", "w"):
        child = processes._fork(list_files)
        held = child.replies.read().decode()
        child.close()
    assert os.devnull in held
    assert str(tmp_path.resolve()) not in held


def test_a_small_store_needs_no_worker(store, monkeypatch):
    monkeypatch.delattr(batch, "share_out")
    assert places(store, processes=4) == ["logs/b.jsonl:2"]
