"""A document that cannot be read stops the run, unless the policy deals with the fault."""

import os

import pytest

from policy_check import check
from support.cli import run, run_json
from support.disks import posix_only
from support.policies import write, write_policy
from support.repositories import commit_files, needs_git
from support.streams import rule, rules

DEBUG = "when: 'has(settings.value.debug)'"
TRAILING_COMMA = b'{\n"debug": true,\n}'


def checked(folder, content, body, kind="json", more=""):
    write(folder, {"settings": content, "other": b"{}"})
    sources = f"sources:\n  settings: {{{kind}: settings{more}}}\n  other: {{{kind}: other}}\n"
    return check(folder, write_policy(folder, sources + body))


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        ("json", TRAILING_COMMA, "line 2, column 14: JSON allows no trailing comma"),
        ("json", b"[" * 101 + b"]" * 101, "line 1, column 101: nesting is deeper than the limit"),
        ("json", b"", "line 1, column 1: the file is empty"),
        ("json", '{"debug": true}'.encode("utf-16-le"), "line 1, column 2: a zero byte is not text"),
        ("yaml", b"debug: true\nrole: !Ref Admin\n", "line 2, column 7: `!Ref` reads as a YAML tag"),
        ("yaml", b"debug: caf\xe9\n", "line 1, column 11: the byte 0xE9 is not valid UTF-8"),
    ],
    ids=["comma", "limit", "empty", "utf-16", "tag", "latin-1"],
)
def test_data_that_cannot_be_read_makes_the_run_incomplete(tmp_path, kind, content, cause):
    report = checked(tmp_path, content, rules(A=DEBUG), kind)
    assert (report.status, report.exit_status()) == ("incomplete", 2)
    assert f"settings cannot be read: {cause}" in report.failures[0].message


@pytest.mark.parametrize("kind", ["text", "markdown"])
@pytest.mark.parametrize("content", [b"caf\xe9 debug", "debug".encode("utf-16-le")], ids=["latin-1", "utf-16"])
def test_so_does_text(tmp_path, kind, content):
    report = checked(tmp_path, content, rules(A="when: \"settings.lines.exists(l, l.text == 'debug')\""), kind)
    assert report.status == "incomplete"


@pytest.mark.parametrize(
    "condition",
    [
        "settings.?value.?debug.orValue(false)",
        "has(settings.value.debug) && false",
        "![settings, other].exists(file, file.value == {})",
        "'/debug' in settings.key_lines",
        "settings.readable && has(settings.value.debug)",
        "other.error == null && has(settings.value.debug)",
        "has(settings.value.error) && settings.value.error",
        "cel.bind(both, {'a': settings, 'b': other}, both.b.error == null && has(both.a.value.debug))",
    ],
)
def test_no_way_of_asking_hides_the_fault(tmp_path, condition):
    assert checked(tmp_path, TRAILING_COMMA, rules(A=f'when: "{condition}"')).status == "incomplete"


@pytest.mark.parametrize(
    ("definitions", "keys"),
    [
        ("", "when: settings.error != null"),
        ("", "when: settings.error_line != null"),
        ("", "when: \"settings['error'] != null\""),
        ("", "for: '[other, settings]', when: item.error != null"),
        ("functions: {broken: {args: [file], value: file.error != null}}", "when: broken(settings)"),
        ("views: {entry: {value: {file: settings}}}", "when: entry.file.error != null"),
        ("views: {by_name: '[settings].indexBy(f, f.name)'}", "when: by_name.settings.error != null"),
        ("scopes: {file: {for: '[settings]', id: '{file.name}'}}", "when: file.error != null"),
        ("  all: {json: 's*'}", "for: all, when: item.error != null"),
    ],
)
def test_a_policy_that_reads_the_error_deals_with_it(tmp_path, definitions, keys):
    report = checked(tmp_path, TRAILING_COMMA, definitions + rules(A=DEBUG, B=keys))
    assert ([finding.code for finding in report.findings], report.failures) == (["B"], [])


FRONT_MATTER = {
    "syntax": (b"---\ntitle: a: b\n'debug': true\n---\n", "line 2: its front matter is faulty: it is not valid YAML"),
    "unclosed": (b"---\ndebug: true\n# Title\n", "line 1: its front matter is faulty: it is never closed"),
    "list": (b"---\n- debug\n---\n", "line 2: its front matter is faulty: it is not a mapping"),
    "two blocks": (b"---\na: 1\n---\n---\ndebug: 1\n---\n", "line 4: its front matter is faulty: a second block"),
}


@pytest.mark.parametrize("fault", FRONT_MATTER)
@pytest.mark.parametrize(
    "condition",
    ["has(settings.front_matter.debug)", "settings.front_matter.?x.hasValue()", "size(settings.front_matter_at) > 9"],
)
def test_faulty_front_matter_stops_a_rule_that_reads_it(tmp_path, fault, condition):
    content, cause = FRONT_MATTER[fault]
    [failure] = checked(tmp_path, content, rules(A=f'when: "{condition}"'), "markdown").failures
    assert failure.message.startswith(f"settings cannot be read: {cause}")


@pytest.mark.parametrize(
    ("keys", "status"), [("settings.front_matter_error", "broken"), ("settings.error", "incomplete")]
)
def test_only_its_own_error_deals_with_front_matter(tmp_path, keys, status):
    body = rules(A="when: has(settings.front_matter.x)", B=f"when: {keys} != null")
    assert checked(tmp_path, FRONT_MATTER["syntax"][0], body, "markdown").status == status


def test_faulty_front_matter_stops_a_rule_on_prose_only_if_it_may_hide_some(tmp_path):
    body = rules(A="for: settings.checkboxes")
    assert checked(tmp_path, FRONT_MATTER["syntax"][0], body, "markdown").status == "healthy"
    runs_on = b"---\ntitle: a\n\n- [ ] call Sam\n\n---\n"
    assert checked(tmp_path, runs_on, body, "markdown").status == "incomplete"
    judges_others = body + rule("B", "when: other.front_matter_error != null")
    assert checked(tmp_path, runs_on, judges_others, "markdown").status == "healthy"


@pytest.mark.parametrize(
    ("severity", "status"), [("error", "incomplete"), ("warning", "incomplete"), ("info", "healthy")]
)
def test_a_rule_without_its_grant_fails_unless_it_only_informs(tmp_path, severity, status):
    body = "sources: {settings: {json: ../settings}}" + rules(A=DEBUG).replace("error", severity)
    policy = write_policy(write(tmp_path, {"settings": b"{}"}) / "project", body)
    report = check(policy.parent, policy)
    assert report.status == status
    assert "--allow-path" in [*report.notices, *(failure.message for failure in report.failures)][0]
    assert check(policy.parent, policy, allow_paths=[tmp_path]).status == "healthy"


def test_it_is_only_skipped_in_a_policy_that_deals_with_a_source_out_of_reach(tmp_path):
    body = "sources: {settings: {json: ../settings}}" + rules(A=DEBUG, B="when: settings.error != null")
    report = check(tmp_path, write_policy(tmp_path, body))
    assert (report.failures, [notice.partition(":")[0] for notice in report.notices]) == (
        [],
        ["A was skipped", "B was skipped"],
    )


def test_a_file_that_is_absent_or_never_read_is_no_fault(tmp_path):
    assert checked(tmp_path, TRAILING_COMMA, rules(A="when: '!settings.exists'")).status == "healthy"
    assert checked(tmp_path, b"{}", rules(A=DEBUG), more="-gone").status == "healthy"


@posix_only
def test_a_dangling_link_is_a_fault(tmp_path):
    (tmp_path / "settings-link").symlink_to("gone")
    assert "leads nowhere" in checked(tmp_path, b"{}", rules(A=DEBUG), more="-link").failures[0].message


@posix_only
@pytest.mark.parametrize(("below", "keys"), [("a", DEBUG), ("*", "for: settings")])
def test_so_is_a_path_through_one(tmp_path, below, keys):
    (tmp_path / "settings-link").symlink_to("gone")
    assert "leads nowhere" in checked(tmp_path, b"{}", rules(A=keys), more=f"-link/{below}").failures[0].message


@pytest.mark.parametrize("field", ["exists", "is_file", "is_folder", "size != null"])
def test_a_path_that_cannot_be_looked_up_is_not_absent(tmp_path, monkeypatch, field):
    def denying(call, end):
        def denied(path, *more, **keywords):
            if str(path).endswith(end):
                raise PermissionError(13, "Permission denied")
            return call(path, *more, **keywords)

        return denied

    write(tmp_path, {"settings-dir/key": ""})
    monkeypatch.setattr(os, "scandir", denying(os.scandir, "-dir"))
    monkeypatch.setattr(os, "stat", denying(os.stat, "-dir/key"))
    keys = {"A": f"when: settings.{field}"}
    [failure] = checked(tmp_path, b"", rules(**keys), "entry", "-dir/key").failures
    assert failure.message == "settings-dir/key cannot be read: permission denied"
    assert checked(tmp_path, b"", rules(**keys, B="when: settings.error != null"), "entry", "-dir/key").failures == []


@needs_git
@pytest.mark.parametrize(
    ("more", "status"),
    [("false", "incomplete"), ("files.error != null", "broken"), ("ignored.error != null", "broken")],
)
def test_an_error_of_git_stops_a_policy_that_reads_none(tmp_path, more, status):
    commit_files(tmp_path, {"key.pem": ""})
    write(tmp_path, {".git/config": "[broken"})
    sources = "sources: {files: {git: tracked, of: key.pem}, ignored: {git: ignored, of: key.pem}}"
    body = sources + rules(A="when: 'files.value != null && files.value != []'", B=f"when: {more}")
    report = check(tmp_path, write_policy(tmp_path, body))
    assert (report.status, bool(report.failures)) == (status, status == "incomplete")


def test_a_private_file_is_not_quoted(tmp_path):
    report = checked(tmp_path, b"a: 1\nb: !hunter2 x\n", rules(A=DEBUG), "yaml", ", private: true")
    assert report.failures[0].message == "settings cannot be read: line 2: it is not valid YAML"


def test_a_child_policy_does_not_inherit_the_handling_of_other_sources(tmp_path):
    write(tmp_path, {"settings.json": TRAILING_COMMA, ".lazygophers/tasks/notes.txt": ""})
    policy = write_policy(tmp_path, "extends: task-plan\nsources: {settings: {json: settings.json}}" + rules(A=DEBUG))
    assert [failure.code for failure in check(tmp_path, policy).failures] == ["A"]


def test_the_failure_is_replayed(tmp_path):
    checked(tmp_path, TRAILING_COMMA, rules(A=DEBUG))
    run_id = run_json(tmp_path, "--policy", tmp_path / "policy.yaml").json["run"]["id"]
    write(tmp_path, {"settings": b"{}"})
    replayed = run("audit", "replay", run_id)
    assert (replayed.status, "trailing comma" in replayed.out) == (2, True)
