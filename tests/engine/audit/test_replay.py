import os
import shutil
import time
from pathlib import Path

import pytest

from policy_check.audit import file_digests, restoring
from policy_check.evaluate.parallel import batch
from policy_check.policy import texts
from policy_check.tree.disk import DiskTree
from support.cli import run, run_json
from support.ledgers import TWO_OPEN, but_for_notices
from support.policies import write, write_policy
from support.streams import log_policy, rules, text_of, typed

LIBRARY = Path(__file__).parents[3] / "examples" / "library"

WORLD = """
options:
  who: {type: string, description: A name.}
sources:
  secret: {env: SAMPLE_SETTING}
  head: {git: head}
  near: {text: '../near/x.txt'}
  link: {entry: link}
  stuck: {text: stuck.txt}
rules:
  - code: A1
    name: all-of-it
    severity: info
    message: >-
      {secret} {head.value} {near.text} {link.error} {link.real_path} {stuck.error} {near.modified}
      {host.now} {host.home} {options.who}
"""
READS_MORE = """
sources:
  readme: {text: README.md}
  licence: {text: LICENCE}
  notes: {markdown: 'notes/*.md'}
rules:
  - {code: R1, name: long-readme, severity: error, when: size(readme.text) > 0 || false, message: long}
  - {code: R2, name: no-licence, severity: warning, unless: licence.exists, message: none}
  - {code: R3, name: a-note, severity: info, for: notes, when: size(item.checkboxes) > 0, message: a note}
"""


def replayed(*arguments):
    return run_json("audit", "replay", "latest", *arguments)


def test_everything_that_a_run_learnt_of_the_world_is_replayed(project, monkeypatch, tmp_path):
    near = write(project.parent / "near", {"x.txt": "outside"})
    write(project, {"stuck.txt": "text"})
    (project / "link").symlink_to("nowhere")
    policy = write_policy(project.parent, WORLD)
    read = DiskTree.read

    def refusing(tree, path):
        if path.endswith("stuck.txt"):
            raise PermissionError(13, "Permission denied", path)
        return read(tree, path)

    with monkeypatch.context() as then:
        then.setattr(DiskTree, "read", refusing)
        then.setenv("SAMPLE_SETTING", "on")
        checked = run_json("--policy", policy, "--who", "me", "--allow-path", near, "--allow-env", "SAMPLE_SETTING")
    message = checked.findings[0]["message"]
    assert all(part in message for part in ("on ", "outside", "leads nowhere", "permission denied", " me"))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for folder in (project, near):
        shutil.rmtree(folder)
    policy.unlink()
    assert but_for_notices(replayed()) == but_for_notices(checked)


def test_overrides_and_set_and_the_baseline_are_replayed(notes):
    notes.write(a=TWO_OPEN)
    run("baseline", "--policy", notes.policy)
    notes.write(b=TWO_OPEN, c="soon or later")
    notes.override("rules: {N1: error}")
    checked = notes.check("--set", "banned={extend: [later]}")
    assert (checked.codes, len(checked.json["waived"])) == (["N1", "N2"], 1)
    for file in (notes.policy, *notes.project.glob(".policy-check*")):
        file.unlink()

    result = replayed()

    assert but_for_notices(result) == but_for_notices(checked)
    assert result.json["notices"][-1].endswith("the same findings as in its record")


def test_a_bundled_policy_is_replayed_as_it_was_after_an_upgrade(project, monkeypatch, tmp_path):
    shutil.copytree(LIBRARY, project, dirs_exist_ok=True)
    checked = run_json("--policy", "gsd")
    upgraded = write(tmp_path / "upgraded", {"gsd.yaml": "{format: 1, name: gsd, version: 9.0.0}"})
    monkeypatch.setattr(texts, "BUNDLED_FOLDER", upgraded)
    monkeypatch.setattr(restoring, "BUNDLED_FOLDER", upgraded)
    shutil.rmtree(Path(os.environ["POLICY_CHECK_HOME"], "cache"), ignore_errors=True)
    shutil.rmtree(project / ".planning")

    assert replayed().findings == checked.findings != []
    assert replayed("--policy", "gsd").findings == []


def test_a_repair_run_is_recorded_as_it_ended_and_a_dry_run_as_it_began(project):
    shutil.copytree(LIBRARY, project, dirs_exist_ok=True)
    planned = run_json("--repair", "--dry-run")
    assert replayed().findings == planned.findings
    assert "changes_planned" not in run_json("audit", "show", "latest").json

    repaired = run_json("--repair")
    assert replayed().findings == repaired.findings != planned.findings
    assert run_json("audit", "show", "latest").json["repairs_performed"] == repaired.json["repairs_performed"]


def test_what_a_mode_prints_is_not_stored_but_is_replayed(notes):
    notes.revise(("rules:", "modes:\n  count: {description: Count., output: {notes: size(notes)}}\nrules:"))
    notes.check("--count")

    shown = run_json("audit", "show", "latest").json
    assert "notes" not in shown
    assert "a replay shows it" in shown["notices"][0]
    assert replayed().json["notes"] == 1


def test_a_run_under_a_copy_which_sees_no_variables_is_replayed_under_the_bundled_policy(project):
    shutil.copytree(LIBRARY, project, dirs_exist_ok=True)
    run("init", "--copy", "gsd")
    checked = run_json("--policy", "gsd.yaml", "--consistency")
    result = replayed("--policy", "gsd")
    assert (result.json["failures"], result.findings) == ([], checked.findings)


def test_another_policy_is_told_what_was_not_recorded_and_only_a_listing_proves_a_file_absent(notes):
    write(notes.project, {"README.md": "Read me."})
    notes.check()

    result = replayed("--policy", write_policy(notes.project.parent, READS_MORE, "more.yaml"))

    assert (result.status, result.codes) == (2, ["R2", "R3"])
    assert [(f["code"], f["message"]) for f in result.json["failures"]] == [
        ("R1", "the content of README.md was not recorded")
    ]


@pytest.mark.parametrize(
    ("source", "test", "named"),
    [
        ("{entry: 'docs/*'}", "size(it) == 0", "the listing of docs"),
        ("{entry: docs/guide.md}", "!it.exists", "the listing of docs"),
        ("{entry: notes/a.md}", "it.size == 0 || false", "the status of notes/a.md"),
        ("{git: tracked}", "it.value == null", "git's answer to `tracked`"),
    ],
)
def test_no_unrecorded_input_passes_for_an_absent_one(notes, source, test, named):
    write(notes.project, {"docs/guide.md": ""})
    notes.check()
    body = f"sources:\n  it: {source}\nrules:\n  - {{code: X, name: x, severity: info, when: '{test}', message: x}}"

    result = replayed("--policy", write_policy(notes.project.parent, body, "other.yaml"))

    assert (result.status, result.findings) == (2, [])
    assert result.json["failures"][0]["message"].startswith(named)


def test_another_policy_runs_without_the_overrides_unless_they_are_asked_for(notes):
    notes.override("params: {max_open: 0}")
    notes.write(b="soon")
    assert notes.check("--set", "banned=[soon]").codes == ["N2", "N1"]
    other = notes.revise(("Close some.", "Close one."), to="other.yaml")

    plain = replayed("--policy", other)
    tailored = replayed("--policy", other, "--keep-overrides")

    assert plain.codes == []
    assert "--keep-overrides" in plain.json["notices"][0]
    assert "0 findings gained and 2 lost" in plain.json["notices"][1]
    assert (tailored.codes, tailored.findings[1]["fix"]) == (["N2", "N1"], "Close one.")


class TestLogs:
    @pytest.fixture
    def check(self, project):
        write(project, {"logs/a.jsonl": text_of(*typed("ok", "bad")), "logs/b.jsonl": text_of(*typed("bad"))})
        policy = log_policy(project.parent, rules(L1="on: [bad]"))
        return lambda *arguments: run_json("--policy", policy, *arguments)

    def test_a_log_replays_while_its_digest_matches(self, check, project):
        checked = check()
        os.utime(project / "logs/a.jsonl", (0, 0))

        assert replayed().findings == checked.findings != []

    @pytest.mark.parametrize(
        ("content", "cause"),
        [
            (text_of(*typed("no", "bad")), "has changed since"),
            (text_of(*typed("ok")), "has changed since"),
            (None, "cannot be read now"),
        ],
    )
    def test_a_log_that_differs_is_named_and_the_others_still_replay(self, check, project, content, cause):
        check()
        (project / "logs/a.jsonl").unlink()
        write(project, {"logs/a.jsonl": content} if content else {})

        result = replayed()

        assert (result.status, [finding["scope"] for finding in result.findings]) == (2, ["b.jsonl"])
        assert (
            f"only a digest of logs/a.jsonl was recorded, and the file {cause}" in result.json["failures"][0]["message"]
        )
        assert result.json["notices"][-1].endswith(
            "in part: no difference where rules could run; 1 of its 2 findings could not be compared"
        )

    def test_a_log_that_has_grown_replays_up_to_its_recorded_length(self, check, project):
        checked = check()
        write(project, {"logs/a.jsonl": text_of(*typed("ok", "bad", "bad"))})

        result = replayed()

        assert but_for_notices(result) == but_for_notices(checked)
        assert result.json["notices"][-1].endswith("the same findings as in its record")

    def test_a_log_that_grew_before_it_could_be_hashed_is_not_vouched_for(self, check, project, monkeypatch):
        digests = file_digests.file_digests

        def growing(*arguments):
            write(project, {"logs/a.jsonl": text_of(*typed("ok", "bad", "bad"))})
            return digests(*arguments)

        monkeypatch.setattr(file_digests, "file_digests", growing)
        check()

        assert "changed while it was checked" in replayed().json["failures"][0]["message"]

    def test_what_workers_read_is_recorded(self, check, monkeypatch):
        monkeypatch.setattr(batch, "BYTES_PER_PROCESS", 1)
        checked = check("--jobs", "2", "--no-cache")

        assert but_for_notices(replayed()) == but_for_notices(checked)

    def test_an_unchanged_log_is_not_hashed_again_and_its_remembered_result_replays(self, check, project, monkeypatch):
        later = time.time_ns() + 60 * 10**9
        monkeypatch.setattr(time, "time_ns", lambda: later)
        check()
        write(project, {"logs/b.jsonl": text_of(*typed("ok", "ok", "bad"))})
        hashed, digest_of = [], file_digests.digest_of
        monkeypatch.setattr(file_digests, "digest_of", lambda file, size: hashed.append(size) or digest_of(file, size))

        checked = check()

        assert hashed == [(project / "logs/b.jsonl").stat().st_size]
        assert but_for_notices(replayed()) == but_for_notices(checked)
