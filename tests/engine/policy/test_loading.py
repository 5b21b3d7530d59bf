import subprocess
import sys
from pathlib import Path

import pytest

from policy_check import check
from policy_check.base.folders import cache_folder
from support.policies import NOTES, write, write_policy

RULE = "rules:\n  - {code: A1, name: a, severity: info, message: %s}"


def messages(policy):
    return [finding.message for finding in check(policy.parent, policy).findings]


def test_cached_policy_is_not_compiled_again(project):
    policy = write_policy(project, NOTES)
    call = f"main(['--policy', {policy.name!r}])"
    program = f"import sys; from policy_check_cli.main import main; {call}; print(*sys.modules)"
    first, second = (
        set(subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split())
        for _ in range(2)
    )
    assert {"lark", "jsonschema"} <= first
    assert not {"lark", "jsonschema", "rich", "typer", "dataclasses"} & second


def test_patterns_of_a_cached_policy_are_not_compiled_again(project):
    policy = write_policy(write(project, {"notes/a.md": "Do it asap"}), NOTES)
    assert messages(policy) == ["asap is banned"]
    program = (
        "import regex; del regex.compile; from policy_check import check; "
        f"print(check('.', {str(policy)!r}).findings[0].message)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "asap is banned\n"


def test_change_to_an_included_file_is_seen(project):
    policy = write_policy(project, "include: [part.yaml]")
    write(project, {"part.yaml": RULE % "old"})
    assert messages(policy) == ["old"]
    write(project, {"part.yaml": RULE % "new"})
    assert messages(policy) == ["new"]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:-9], lambda old: old.replace(b"hello", b"jello")])
def test_damaged_cache_is_ignored(project, damage):
    policy = write_policy(project, RULE % "hello")
    messages(policy)
    (entry,) = (Path(cache_folder()) / "policies").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert messages(policy) == ["hello"]


def test_check_runs_and_says_so_when_its_own_folder_cannot_be_written(project, monkeypatch):
    monkeypatch.setenv("POLICY_CHECK_HOME", str(write(project, {"a-file": ""}) / "a-file"))
    report = check(project, write_policy(project, RULE % "hello"))
    assert [finding.message for finding in report.findings] == ["hello"]
    assert "a-file" in "".join(report.notices)


def test_digest_follows_content_and_settings_but_not_comments(project):
    def digest(body, **params):
        return check(project, write_policy(project, body), params=params).policies[0].digest

    assert digest(NOTES) == digest(NOTES + "# A comment.\n")
    assert len({digest(NOTES), digest(NOTES.replace("Close", "Tick")), digest(NOTES, max_open=2)}) == 3
