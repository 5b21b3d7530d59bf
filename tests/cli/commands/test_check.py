import os
import subprocess
import sys

import pytest
import typer

from policy_check import __version__
from policy_check_cli import checking
from policy_check_cli.commands import check
from policy_check_cli.registry import run_command
from support.cli import run, run_json
from support.policies import NOTES, write, write_policy

FLAGS = """
target: {markers: [notes/], search_parents: true}
options:
  owner: {type: string, placeholder: NAME, description: Check one person's notes.}
  max_chars: {type: integer}
modes:
  show: {output: {owner: options.owner, chars: options.max_chars}, text: 'for {options.owner}', quiet: true}
"""
COMMAND = [sys.executable, "-m", "policy_check_cli"]


@pytest.fixture
def policy(project):
    write(project, {"notes/a.md": "- [ ] a\n- [ ] b\n"})
    return write_policy(project, NOTES + FLAGS)


def test_text_has_banner_counts_position_and_fix(project, policy):
    write(project, {"notes/b.md": "\n\nasap\n"})
    assert run("--policy", policy).out.splitlines() == [
        f"BROKEN  {project.as_posix()}  (sample 1.0.0)",
        "1 error, 1 warning, 0 info",
        "",
        "Errors",
        "  N2  notes/b.md:1  (banned-word)",
        "      asap is banned",
        "",
        "Warnings",
        "  N1  notes/a.md  (too-many-open-items)",
        "      a.md has 2 open items",
        "      Fix: Close some.",
    ]


@pytest.mark.parametrize(("level", "status"), [("error", 0), ("warning", 1), ("info", 1), ("never", 0)])
def test_exit_status_follows_fail_on(policy, level, status):
    assert run("--policy", policy, "--fail-on", level).status == status


def test_root_is_found_from_a_subfolder(project, policy, monkeypatch):
    monkeypatch.chdir(write(project, {"src/deep/x": ""}) / "src/deep")
    assert run_json("--policy", policy).json["run"]["target"] == project.as_posix()


@pytest.mark.parametrize(
    "words",
    [
        ["project", "--show", "--owner", "other", "--max-chars", "-3"],
        ["--owner", "other", "--max-chars=-3", "--show", "project"],
        ["--show", "project", "--max-chars", "-3", "--owner", "other"],
    ],
)
def test_policys_flags_and_the_path_come_in_any_order(project, policy, monkeypatch, words):
    monkeypatch.chdir(write(project.parent, {"other/x": ""}))
    report = run_json(*words, "--policy", policy).json
    assert (report["owner"], report["chars"], report["run"]["target"]) == ("other", -3, project.as_posix())


def test_quiet_mode_prints_only_its_text(policy):
    assert run("--policy", policy, "--show", "--owner", "the-hosts").out == "for the-hosts\n"


def test_help_lists_the_flags_of_a_named_policy(policy):
    assert "--owner NAME" not in run("--help").out
    assert "--owner NAME   Check one person's notes." in run("--policy", policy, "--help").out


@pytest.mark.parametrize(
    "words",
    [
        ["--no-audit"],
        ["a", "--policy", "p", "--policy", "-q", "--no-cache"],
        ["--format", "json", "--fail-on", "info", "a", "b"],
        ["--context", "--tokens-used", "5", "--policy", "p", "--session=a", "b"],
    ],
)
def test_shortcut_reads_a_command_line_as_typer_does(monkeypatch, words):
    def as_lists(arguments):
        return [list(value) if isinstance(value, tuple) else value for value in arguments]

    read = []
    monkeypatch.setattr(check, "perform_check", read.append)
    run_command(list(words))
    assert as_lists(checking.usual_check(words)) == as_lists(*read)


@pytest.mark.parametrize("words", [["rules"], ["--format", "xml"], ["--policy"], ["--repair"], ["--", "a"]])
def test_shortcut_leaves_the_rest_to_typer(words):
    assert checking.usual_check(words) is None


def test_shortcut_knows_which_flags_are_typers():
    flags = {flag for parameter in typer.main.get_command(check.app).params for flag in parameter.opts}
    assert {flag for flag in flags if flag.startswith("--")} == set(checking.OWN_FLAGS)


def test_version():
    assert run("--version").out == f"policy-check {__version__}\n"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["nosuch/folder"], "nosuch/folder: no such file or folder"),
        (["rulez"], "did you mean `rules`"),
        ([".", "notes"], "more than one PATH"),
        (["--ownr", "x"], "did you mean `--owner`"),
        (["--fromat", "json"], "did you mean `--format`"),
        (["--owner"], "--owner needs a value"),
        (["--show=yes"], "--show takes no value"),
        (["--max-chars", "1e2"], "must be a whole number"),
        (["--max-chars", ""], "must be a whole number"),
        (["--fail-on", "all"], "--fail-on"),
        (["--set", "max_open"], "PARAM=VALUE"),
        (["--set", "max_opn=1"], "did you mean `max_open`"),
        (["--set", "max_open=-1"], "must be at least 0"),
        (["--policy", "nosuch.yaml"], "neither a policy file nor a bundled policy"),
    ],
)
def test_bad_argument_exits_2_with_the_cause(policy, words, expected):
    result = run("--policy", policy, *words)
    assert (result.status, result.out) == (2, "")
    assert expected in result.err


def test_without_a_policy_the_bundled_ones_that_recognise_the_folder_run(project):
    assert "gsd: .planning" in run().err
    write(project, {".planning/x": "", ".lazygophers/tasks/a/task.json": "{}"})
    assert [policy["name"] for policy in run_json().json["policies"]] == ["gsd", "task-plan"]


def test_control_characters_from_files_do_not_reach_the_terminal(project):
    write(project, {"a.txt": "red \x1b[31m \u202e \x9b"})
    rule = "sources: {a: {text: a.txt}}\nrules:\n  - {code: A1, name: a, severity: info, message: '{a.text}'}"
    for result in (run("--policy", write_policy(project, rule)), run_json("--policy", "policy.yaml")):
        assert "red" in result.out
        assert result.out.replace("\n", "").isprintable()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_colour_is_for_a_terminal_without_no_color(policy, no_colour, coloured):
    ours, theirs = os.openpty()
    environment = os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"}
    subprocess.run([*COMMAND, "--policy", policy], stdout=theirs, env=environment, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not UTF-8")
@pytest.mark.parametrize("form", ["text", "json"])
def test_name_that_is_not_utf8_is_reported_in_the_c_locale(project, policy, form):
    write(project, {os.fsdecode(b"notes/caf\xe9-\xe4\xb9\xa6.md"): "asap"})
    environment = os.environ | {"LC_ALL": "C"}
    done = subprocess.run([*COMMAND, "--policy", policy, "--format", form], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert b"caf\\udce9" in done.stdout


def test_closed_pipe_ends_quietly(policy):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "--policy", policy], stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("error", "status", "said"), [(KeyboardInterrupt, 130, ""), (KeyError, 2, "internal error")])
def test_interruption_is_quiet_and_a_bug_shows_no_traceback(policy, monkeypatch, error, status, said):
    def fail(*_, **__):
        raise error

    monkeypatch.delenv("POLICY_CHECK_DEBUG", raising=False)
    monkeypatch.setattr(checking, "run", fail)
    result = run("--policy", policy)
    assert result.status == status
    assert said in result.err
    assert result.err.count("\n") == bool(said)
