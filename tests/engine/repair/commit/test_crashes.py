"""A repair and an undo are stopped at every call that writes, in every way, and nothing is ever lost."""

import errno
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from policy_check.base.errors import UsageError
from policy_check.repair.commit.pending import pending_notice, store_folder
from policy_check.repair.commit.undo import undo_last
from policy_check.repair.errors import RepairError
from support.faults import STRIDE, at_each_write, killed_at, killed_once, refusing
from support.repairs import build, contents, repair, state, step, where_possible

FILES = {
    "settings.json": '{"a": 1}\n',
    "old/notes.txt": "notes\n",
    "old/empty/": None,
    "old/link": Path("notes.txt"),
    "misplaced.log": "log\n",
    "blocked": "a file where a folder should be\n",
}
UNITS = (
    [step("set", "settings.json", keys=["b"], value=2), step("discard", "old"), step("create", "new/a.md", text="a\n")],
    [
        step("move", "misplaced.log", to="logs/right.log"),
        step("discard", "blocked"),
        step("create", "blocked/b.md", text="b\n"),
        step("set", "settings.json", keys=["c"], value=3),
    ],
)


class Trial:
    """A fresh target with a store of its own."""

    def __init__(self, folder, monkeypatch, stages):
        monkeypatch.setenv("POLICY_CHECK_HOME", str(folder / "home"))
        self.target = build(folder / "target", where_possible(FILES))
        (self.target / "settings.json").chmod(0o640)
        (self.target / "old").chmod(0o750)
        os.utime(self.target / "old", (1e9, 1e9))
        self.start = state(self.target)
        self.stages = stages

    def repair(self):
        repair(self.target, *UNITS)

    def undo(self):
        undo_last(self.target)

    def assert_each_file_is_whole(self):
        for name, content in contents(self.target).items():
            if not name.endswith(".tmp"):
                assert any(stage.get(name, "absent") == content for stage in self.stages), name
        assert b"log\n" in contents(self.target).values()
        assert (self.target / "settings.json").exists()

    def assert_undo_restores_the_start(self):
        with suppress(UsageError):
            self.undo()
        assert state(self.target) == self.start
        assert (self.target / "old").stat().st_mtime == 1e9
        assert pending_notice(self.target.as_posix()) is None


@pytest.fixture
def trials(tmp_path, monkeypatch):
    """Endless (step number, trial). A trial's `stages` are the contents at the start and after each unit."""
    rehearsal = Trial(tmp_path.resolve() / "rehearsal", monkeypatch, [])
    stages = [contents(rehearsal.target)]
    for unit in UNITS:
        repair(rehearsal.target, unit)
        stages.append(contents(rehearsal.target))
    return ((number, Trial(tmp_path.resolve() / str(number), monkeypatch, stages)) for number in count(0, STRIDE))


def test_a_repair_killed_at_any_write_leaves_whole_files_and_can_be_undone(trials):
    for number, trial in trials:
        if not killed_at(number, trial.repair):
            break
        trial.assert_each_file_is_whole()
        if contents(trial.target) not in trial.stages:
            assert "interrupted" in pending_notice(trial.target.as_posix())
        trial.assert_undo_restores_the_start()
    assert number > 50


def test_the_next_repair_rolls_an_interrupted_unit_back_and_leaves_no_stray_file(trials):
    for number, trial in trials:
        if not killed_at(number, trial.repair):
            break
        was_pending = pending_notice(trial.target.as_posix()) is not None
        notices = repair(trial.target, run="run2")
        assert notices == (["rolled back interrupted run run1"] if was_pending else [])
        assert contents(trial.target) in trial.stages
        assert list(Path(store_folder()).rglob("*.tmp")) == []
    assert number > 50


def test_an_undo_killed_at_any_write_is_finished_by_the_next(trials):
    for number, trial in trials:
        trial.repair()
        if not killed_at(number, trial.undo):
            break
        trial.assert_each_file_is_whole()
        trial.assert_undo_restores_the_start()
    assert number > 30


def test_a_recovery_killed_at_any_write_is_finished_by_the_next(trials):
    for number, trial in trials:
        assert killed_once(lambda _, last=trial.target / "old/empty": not last.exists(), trial.repair)
        assert contents(trial.target) not in trial.stages
        if not killed_at(number, trial.undo):
            break
        trial.assert_each_file_is_whole()
        trial.assert_undo_restores_the_start()
    assert number > 15


@pytest.mark.parametrize(
    ("code", "lasting"),
    [(errno.ENOSPC, False), (errno.EACCES, False), (errno.ENOSPC, True)],
    ids=["full disk", "permission", "disk stays full"],
)
def test_a_repair_refused_at_any_write_says_why_and_can_be_undone(trials, code, lasting):
    for number, trial in trials:
        failure = None
        with refusing(number, code, from_then_on=lasting) as calls:
            try:
                trial.repair()
            except RepairError as error:
                failure = str(error)
        if len(calls) <= number:
            break
        assert os.strerror(code) in failure if failure else contents(trial.target) == trial.stages[-1]
        assert lasting or contents(trial.target) in trial.stages
        trial.assert_each_file_is_whole()
        trial.assert_undo_restores_the_start()
    assert number > 50


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES], ids=["full disk", "permission"])
def test_an_undo_refused_at_any_write_is_finished_by_the_next(trials, code):
    for number, trial in trials:
        trial.repair()
        with refusing(number, code) as calls, suppress(RepairError):
            trial.undo()
        if len(calls) <= number:
            break
        trial.assert_each_file_is_whole()
        trial.assert_undo_restores_the_start()
    assert number > 30


def test_ctrl_c_at_any_write_rolls_the_unit_back_at_once(trials):
    for number, trial in trials:

        def interrupt(now, *_, number=number):
            if now == number:
                raise KeyboardInterrupt

        with at_each_write(interrupt) as calls, suppress(KeyboardInterrupt):
            trial.repair()
        if len(calls) <= number:
            break
        assert contents(trial.target) in trial.stages
    assert number > 50
