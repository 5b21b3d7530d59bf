import shutil
import subprocess
import time

import pytest
import yaml

from policy_check.base.errors import UsageError
from policy_check.run.pinning import PolicySource
from support.cli import run, run_json
from support.disks import fill, posix_only
from support.ledgers import TWO_OPEN
from support.policies import HEADER, NOTES
from support.repositories import commit_files, git, needs_git

ACME = """\
format: 1
name: acme
version: 1.0.0
extends: ../base/notes.yaml
include: [parts/limits.yaml]
overrides:
  lock: {rules: [N2]}
"""
FILES = {"org/acme.yaml": ACME, "org/parts/limits.yaml": "constants: {most: 3}\n", "base/notes.yaml": HEADER + NOTES}
SECOND = ACME.replace("1.0.0", "2.0.0").replace("include: [parts/limits.yaml]\n", "") + "  rules: {N1: error}\n"
COPY = ".policy/acme/org/acme.yaml"
WAIVED = "    waivers: [{rule: N1, reason: later}]\n"


@pytest.fixture
def org(project):
    """The policy's files, beside a project that has one warning."""
    fill(project, {"notes/a.md": TWO_OPEN})
    fill(project.with_name("org"), FILES | {"README.md": ""})
    return project.with_name("org")


@pytest.fixture
def source(org):
    if shutil.which("git") is None:
        pytest.skip("needs git")
    commit_files(org)
    git(org, "tag", "--annotate", "-m", "one", "v1")
    return f"git+{org.as_uri()}@main#org/acme.yaml"


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def overrides(project):
    return yaml.safe_load((project / ".policy-check.yaml").read_bytes())


def versions(*arguments):
    return [(policy["name"], policy["version"]) for policy in run_json(*arguments).json["policies"]]


def test_use_copies_the_parts_and_parents_and_a_check_needs_no_source(project, org, source, monkeypatch):
    assert run("use", source).status == 0
    pin = overrides(project)["pins"][f"./{COPY}"]
    assert (pin["source"], pin["commit"], pin["version"]) == (source, git(org, "rev-parse", "HEAD"), "1.0.0")
    assert files_in(project / ".policy/acme") == {name: text.encode() for name, text in FILES.items()}
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a program was started"))
    assert (versions(), run_json().codes) == ([("acme", "1.0.0")], ["N1"])


def test_a_tag_a_commit_and_its_start_can_be_used_by_a_relative_path(project, org, source):
    first = git(org, "rev-parse", "HEAD")
    commit_files(org, {"org/acme.yaml": SECOND})
    for ref in ("v1", first, first[:8]):
        assert run("use", f"git+../org@{ref}#org/acme.yaml").status == 0
        assert (versions(), list(overrides(project)["policies"])) == ([("acme", "1.0.0")], [f"./{COPY}"])


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [(COPY, "  lock: {rules: [N2]}\n", ""), (".policy/acme/base/notes.yaml", "error", "info"), (COPY, "\n", " \n")],
)
def test_an_edited_copy_is_refused_until_update_restores_it(project, source, file, old, new):
    run("use", source)
    run()
    fill(project, {file: (project / file).read_text().replace(old, new)})
    for named in ([], ["--policy", COPY]):
        result = run(*named)
        assert (result.status, "no longer matches its pin" in result.err) == (2, True)
    assert (run("update").status, run().status) == (0, 0)


def test_a_checkout_with_other_line_ends_is_no_edit(project, source):
    run("use", source)
    fill(project, {name: content.replace(b"\n", b"\r\n") for name, content in files_in(project).items()})
    assert (run().status, "is up to date" in run("update").out) == (0, True)


def test_update_shows_what_will_change_and_then_moves_the_pin(project, org, source):
    run("use", source)
    commit_files(org, {"org/acme.yaml": SECOND})
    before = files_in(project)
    preview = run("update", "--dry-run").out
    assert all(words in preview for words in ("acme 1.0.0 -> acme 2.0.0", "warning -> error", "degraded -> broken"))
    assert files_in(project) == before
    assert "degraded -> broken" in run("update").out
    assert (versions(), run().status) == ([("acme", "2.0.0")], 1)
    assert not (project / ".policy/acme/org/parts/limits.yaml").exists()
    assert (run("update", "acme", "--to", "v1").status, versions()) == (0, [("acme", "1.0.0")])


def test_a_version_that_the_overrides_do_not_fit_is_not_written(project, org, source):
    fill(project, {".policy-check.yaml": f"format: 1\npolicies:\n  ./{COPY}:\n{WAIVED}"})
    run("use", source)
    commit_files(org, {"org/acme.yaml": SECOND.replace("[N2]", "[N1]")})
    before = files_in(project)
    result = run("update")
    assert (result.status, "N1 is locked" in result.err, files_in(project)) == (2, True, before)


@pytest.mark.parametrize(
    "text",
    [
        "format: 1 # mine",
        "format: 1\npolicies: # mine\n",
        "format: 1\npolicies: {} # mine\npins: ~\n",
        "{format: 1, policies: {./other.yaml: }} # mine",
        "\ufeffformat: 1\r\npolicies:\r\n    ./other.yaml:\r\n        params:\r\n        # mine\r\n",
        "---\npolicies:\n  ./other.yaml:\n    define:\n      description: |\n        é\n# mine\nformat: 1\n...\n",
        f"format: 1\npolicies:\n  ./old.yaml: # mine\n{WAIVED}",
    ],
)
def test_use_keeps_what_the_override_file_had(project, source, text):
    fill(project, {"other.yaml": HEADER.replace("sample", "other"), "old.yaml": HEADER + NOTES})
    fill(project, {".policy-check.yaml": text})
    old = overrides(project).get("policies") or {}
    assert run("use", source)[::2] == (0, "")
    renamed = {key.replace("old.yaml", COPY): section for key, section in old.items()}
    assert overrides(project)["policies"] == {f"./{COPY}": None} | renamed
    written = (project / ".policy-check.yaml").read_bytes().decode()
    assert ("# mine" in written, "\r" in written, run().status) == (True, "\r" in text, 0)


@needs_git
def test_a_credential_is_used_but_never_stored_or_shown(project, org, source, home):
    git(home, "config", "--global", f"url.{org.parent.as_uri()}/.insteadOf", "https://me:hunter2@git.invalid/")
    results = [run("use", f"git+https://me:hunter2@git.invalid/org@{ref}#org/acme.yaml") for ref in ("none", "v1")]
    assert [result.status for result in results] == [2, 0]
    assert overrides(project)["pins"][f"./{COPY}"]["source"] == "git+https://git.invalid/org@v1#org/acme.yaml"
    assert "hunter2" not in repr([results, files_in(project)])


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("git+git@host:a/b.git@release/1#x.yaml", None),
        ("git+ssh://git@host:22/a@v1#d/x.yaml", None),
        ("git+ssh://git:secret@host/a@v1#x.yaml", "git+ssh://git@host/a@v1#x.yaml"),
        ("git+https://secret@host/a?secret=1@v1#x.yaml", "git+https://host/a@v1#x.yaml"),
    ],
)
def test_a_source_is_written_without_its_credentials(text, written):
    assert PolicySource.parse(text, "/here").written("/here") == (written or text)


@pytest.mark.parametrize(
    "text",
    [
        *("https://host/a@v1#x", "git+https://me:secret@host/a#x", "git+https://me:sec/ret@host/a#x"),
        *("git+https://me:secret@host/a@v1", "git+a@--upload-pack=x#x", "git+a@v1:secret#x", "git+git@host:a#x"),
    ],
)
def test_a_malformed_source_is_refused_without_quoting_it(text):
    with pytest.raises(UsageError) as refusal:
        PolicySource.parse(text, "/here")
    assert "sec" not in str(refusal.value)


@pytest.mark.parametrize(
    ("files", "file", "message"),
    [
        ({}, "absent.yaml", "cannot read absent.yaml"),
        ({}, "../outside.yaml", "outside its repository"),
        ({"org/acme.yaml": ACME.replace("../base", "../../base")}, "org/acme.yaml", "outside its repository"),
        ({"org/acme.yaml": ACME.replace("N2", "N9")}, "org/acme.yaml", "there is no rule `N9`"),
    ],
)
def test_a_policy_that_cannot_be_used_leaves_nothing_behind(project, org, source, files, file, message):
    commit_files(org, files)
    result = run("use", source.replace("org/acme.yaml", file))
    assert (result.status, message in result.err, list(files_in(project))) == (2, True, ["notes/a.md"])


@posix_only
def test_a_link_does_not_divert_the_copy(project, org, source):
    fill(project, {"../elsewhere/": ""}, {".policy": "../elsewhere"})
    assert (run("use", source).status, files_in(project.with_name("elsewhere"))) == (2, {})


@pytest.mark.parametrize("has_copy", [True, False])
def test_a_section_applies_when_its_policy_is_passed_from_another_path(project, org, has_copy):
    fill(project, {".policy-check.yaml": f"format: 1\npolicies:\n  ./{COPY}:\n{WAIVED}"})
    if has_copy:
        fill(project / ".policy/acme", FILES)
    checked = run_json("--policy", org / "org/acme.yaml")
    assert (checked.codes, len(checked.json["waived"])) == ([], 1)
    assert run_json("audit", "replay", "latest").json["waived"] == checked.json["waived"]


def test_a_pin_does_not_stand_in_the_way_of_trying_the_next_version(project, org, source):
    fill(project, {".policy-check.yaml": f"format: 1\npolicies:\n  ./{COPY}:\n    rules: {{N1: info}}\n"})
    run("use", source)
    fill(org, {"org/next.yaml": SECOND})
    (row,) = run_json("fleet", ".", "--compare", org / "org/next.yaml").json["targets"]
    assert (row["status"], row["compared"]["status"]) == ("healthy", "healthy")


def test_init_copies_a_policy_from_outside_the_project(project, org):
    assert run("init", "--policy", "../org/org/acme.yaml").status == 0
    assert versions() == versions("--policy", "../org/org/acme.yaml") == [("acme", "1.0.0")]
    assert sorted(files_in(project / ".policy/acme")) == sorted(FILES)


@pytest.mark.parametrize(
    ("lock", "days", "status", "said"),
    [
        ("true", None, 2, "requires that waivers expire"),
        ("true", 900, 0, "1 waived"),
        ("30", 30, 0, "1 waived"),
        ("30", 32, 1, "must end within 30 days"),
    ],
)
def test_a_policy_can_require_that_waivers_expire(project, org, lock, days, status, said):
    until = time.strftime(", until: %Y-%m-%d", time.gmtime(time.time() + days * 86400)) if days else ""
    section = f"    lock: {{waivers_expire: false}}\n    waivers: [{{rule: N1, reason: later{until}}}]\n"
    fill(org, {"org/acme.yaml": SECOND.replace("rules: [N2]", f"waivers_expire: {lock}")})
    fill(project, {".policy-check.yaml": f"format: 1\npolicies:\n  acme:\n{section}"})
    result = run("--policy", org / "org/acme.yaml")
    assert (result.status, said in result.out + result.err) == (status, True)
