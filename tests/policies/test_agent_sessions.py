"""The bundled part that reads coding agents' logs, and `--context` and `--who`, which rest on it."""

import hashlib
import json
import os
import re
import zipfile
from pathlib import Path

import pytest

from policy_check import check
from policy_check.base.errors import PolicyCheckError
from policy_check.base.folders import state_folder
from policy_check.tree.disk import DiskTree
from support.agent_logs import AGENTS, START, ClaudeLog, CodexLog, DshLog
from support.cli import run, run_json
from support.frames import frame, line
from support.policies import write, write_policy

every_agent = pytest.mark.parametrize("log_of", AGENTS, ids=lambda kind: kind.agent)
STATE = ".planning/STATE.md"
BROKEN = "# State\n\nPhase: 77\n"


def context(gsd, *arguments):
    report = gsd.check("--context", *arguments).json
    return report["session"]["id"], report["tokens_used"], report["context_window"], report["window_source"]


def refusal(gsd, *arguments):
    result = gsd.run("--context", *arguments)
    assert result.status == 2
    return result.err


def author(gsd, code="W002"):
    result = gsd.check("--who")
    (fingerprint,) = (finding["fingerprint"] for finding in result.findings if finding["code"] == code)
    assert len(result.json["who"]) == len(result.findings)
    return next(entry for entry in result.json["who"] if entry["fingerprint"] == fingerprint)


def keep_hook_record(gsd, **record):
    project = hashlib.sha256(gsd.root.as_posix().encode()).hexdigest()[:32]
    write(Path(state_folder(), "hook", project), {"seen.json": json.dumps(record)})


class TestContext:
    @every_agent
    def test_the_last_reply_gives_the_figure(self, gsd, home, log_of):
        log_of(home, gsd.root).reply(390_000).reply(130_000)
        report = gsd.check("--context", "--context-window", 200_000).json
        assert report["session"] == {"agent": log_of.agent, "id": "s1"}
        assert (report["percent"], report["state"], report["window_source"]) == (65, "warning", "flag")

    @pytest.mark.parametrize("log_of", [CodexLog, DshLog])
    def test_the_window_comes_from_the_log_that_has_it(self, gsd, home, log_of):
        log_of(home, gsd.root).reply(100_000)
        assert context(gsd) == ("s1", 100_000, 400_000, "log")
        assert context(gsd, "--tokens-used", 7) == ("s1", 7, 400_000, "log")

    def test_claudes_window_is_the_hooks_or_else_is_said_to_be_assumed(self, gsd, home):
        log = ClaudeLog(home, gsd.root).reply(100_000)
        assert gsd.run("--context").out.startswith(
            "Context: 50% used (healthy)\n100000 of 200000 tokens in the claude session s1. The window's size is"
        )
        log.reply(300_000)
        assert context(gsd) == ("s1", 300_000, 1_000_000, "assumed")
        keep_hook_record(gsd, windows={"s1": 500_000})
        assert context(gsd) == ("s1", 300_000, 500_000, "hook")

    def test_the_records_say_which_session_is_newest_and_not_the_files_times(self, gsd, home):
        CodexLog(home, gsd.root, "new", START + 50).reply(2000)
        copied = ClaudeLog(home, gsd.root, "old").reply(1000)
        os.utime(copied.path, (2**31 - 1, 2**31 - 1))
        assert context(gsd)[0] == "new"

    @every_agent
    def test_another_projects_session_does_not_count(self, gsd, home, log_of):
        log_of(home, gsd.root / "src", "below").reply(1000)
        log_of(home, gsd.root.with_name("project-two"), "beside", START + 50).reply(2000)
        assert context(gsd)[0] == "below"

    def test_two_projects_with_one_folder_of_logs_are_told_apart(self, gsd, home):
        ClaudeLog(home, Path(f"{gsd.root.parent}-project")).reply(1000)
        assert "Found no session" in refusal(gsd)

    def test_a_dsh_session_belongs_where_it_moved_last(self, gsd, home):
        log = DshLog(home, home).reply(1000)
        log.add(log.record("working-directory/change", cwd=str(gsd.root)))
        assert context(gsd)[0] == "s1"
        log.add(log.record("working-directory/change", cwd=str(home)))
        assert "Found no session" in refusal(gsd)

    def test_claudes_side_jobs_are_not_the_sessions_context(self, gsd, home):
        log = ClaudeLog(home, gsd.root).reply(1000).reply(5, isSidechain=True).reply(6, model="<synthetic>")
        log.path = log.path.with_suffix("") / "subagents/agent-1.jsonl"
        log.reply(7)
        assert context(gsd)[1] == 1000

    def test_after_a_compaction_the_figure_is_unknown_until_the_next_reply(self, gsd, home):
        log = ClaudeLog(home, gsd.root).reply(190_000)
        log.add(log.record("system", None, subtype="compact_boundary"))
        assert "compacted" in refusal(gsd)
        log.reply(20_000)
        assert context(gsd)[1] == 20_000

    def test_codexs_estimates_are_skipped(self, gsd, home):
        CodexLog(home, gsd.root).reply(1000).reply(10**9, input_tokens=0)
        assert context(gsd)[1] == 1000

    def test_dshs_usage_may_be_only_in_the_stream(self, gsd, home):
        log = DshLog(home, gsd.root)
        chunks = [{"type": "chunk", "chunk": {"type": "usage", "usage": {"inputTokens": n}}} for n in (5, 1000)]
        log.add(log.record("assistant/message", stream=chunks))
        assert context(gsd)[1] == 1000

    @pytest.mark.parametrize("log_of", [ClaudeLog, CodexLog])
    @pytest.mark.parametrize(
        "untidy",
        [
            lambda text: text.rstrip(),
            lambda text: text.replace(b"}\n{", b"}{").replace(b"}{", b"}\n{", 1),
            lambda text: text.replace(b"\n", b"\r\n\r\n"),
            lambda text: text + b'{"type": "assistant", "message": {"usage": {"input_tok',
            lambda text: text + b'7\nnot JSON\n{"type": "assistant", "message": 7, "payload": 7}\n{"type": "new"}\n',
        ],
        ids=["no final newline", "records on one line", "blank lines", "torn", "strange records"],
    )
    def test_an_untidy_log_gives_the_same(self, gsd, home, log_of, untidy):
        log = log_of(home, gsd.root).write(STATE, BROKEN).reply(5).reply(1000)
        log.path.write_bytes(untidy(log.path.read_bytes()))
        assert context(gsd)[1] == 1000
        assert author(gsd.write({"STATE.md": BROKEN}))["session"] == "s1"

    def test_a_compressed_codex_log_is_read(self, gsd, home):
        log = CodexLog(home, gsd.root).reply(1000)
        log.path.with_suffix(".jsonl.zst").write_bytes(frame(log.path.read_bytes()))
        log.path.unlink()
        assert context(gsd)[1] == 1000

    @every_agent
    def test_a_session_can_be_named_by_its_id_or_its_log(self, gsd, home, log_of):
        named = log_of(home, gsd.root, "s1").reply(1000)
        log_of(home, gsd.root, "s10", START + 50).reply(2000)
        assert context(gsd, "--session", "s1")[:2] == context(gsd, "--session-log", named.path)[:2] == ("s1", 1000)
        assert "Found no session s2" in refusal(gsd, "--session", "s2")

    @pytest.mark.parametrize(
        ("log_of", "variable"), [(ClaudeLog, "CLAUDE_CONFIG_DIR"), (CodexLog, "CODEX_HOME"), (DshLog, "DSH_HOME")]
    )
    def test_with_no_session_it_says_where_it_looked(self, gsd, home, monkeypatch, log_of, variable):
        log_of(home / "other", gsd.root).reply(1000)
        assert f"{home.as_posix()}/.{log_of.agent}/" in refusal(gsd)
        monkeypatch.setenv(variable, str(home / f"other/.{log_of.agent}"))
        assert context(gsd)[1] == 1000


class TestWho:
    @pytest.fixture(autouse=True)
    def _broken(self, gsd):
        gsd.write({"STATE.md": BROKEN})

    @every_agent
    def test_the_edit_that_wrote_the_line_is_the_evidence(self, gsd, home, log_of):
        log_of(home, gsd.root, "first").write(STATE, "# State\n\nPhase: 1\n")
        log_of(home, gsd.root, "guilty", START + 10).edit(STATE, "Phase: 1", "Phase: 77")
        log_of(home, gsd.root, "later", START + 20).write(STATE, BROKEN).edit(STATE, "# Status", "# State")
        entry = author(gsd)
        assert (entry["agent"], entry["session"], entry["time"]) == (log_of.agent, "guilty", "2026-05-28T20:26:51.000Z")
        assert f"wrote line 3 of {STATE}, says $" in entry["evidence"]

    @every_agent
    def test_an_edit_that_failed_or_was_undone_is_no_evidence(self, gsd, home, log_of):
        log_of(home, gsd.root, "failed", START + 10).write(STATE, BROKEN, fails=True).edit(STATE, "", "Phase: 77", True)
        log_of(home, gsd.root, "undone").write(STATE, BROKEN).edit(STATE, "Phase: 77", "Phase: 1")
        entry = author(gsd)
        assert (entry["agent"], entry["session"], entry["evidence"][:8]) == (None, None, "unknown:")

    @pytest.mark.parametrize(("new", "session"), [("77", "s1"), ("Phase: 7", None)])
    def test_a_piece_of_a_line_counts_only_as_whole_words(self, gsd, home, new, session):
        ClaudeLog(home, gsd.root).edit(STATE, "1", new)
        assert author(gsd)["session"] == session

    def test_rewriting_a_file_that_had_the_line_is_not_writing_it(self, gsd, home):
        ClaudeLog(home, gsd.root).write(STATE, BROKEN, before="Phase: 77\n")
        assert author(gsd)["session"] is None

    def test_a_subagents_edit_is_its_sessions(self, gsd, home):
        log = ClaudeLog(home, gsd.root)
        log.path = log.path.with_suffix("") / "subagents/agent-1.jsonl"
        log.call("MultiEdit", STATE, {"edits": [{"old_string": "Phase: 1", "new_string": "Phase: 77"}]})
        assert author(gsd)["session"] == "s1"

    def test_dshs_other_ways_of_writing_count(self, gsd, home):
        log = DshLog(home, gsd.root)
        arguments = {"command": "create", "path": STATE, "file_text": BROKEN}
        log.add(log.record("tool/ptc-dispatch", name="str_replace_editor", arguments=arguments, isError=False))
        assert author(gsd)["session"] == "s1"

    def test_a_finding_about_a_whole_file_needs_the_whole_file(self, gsd, home):
        ClaudeLog(home, gsd.root).write(".planning/IDEAS.md", "one\n")
        assert author(gsd.write({"IDEAS.md": "one\r\n"}), "W019")["session"] == "s1"
        assert author(gsd.write({"IDEAS.md": "two\n"}), "W019")["session"] is None

    def test_the_hooks_record_comes_first(self, gsd, home):
        ClaudeLog(home, gsd.root).write(STATE, BROKEN)
        seen = {"agent": "codex", "session": "hooked", "time": "2026-06-01T10:00:00Z", "tool": "Bash"}
        keep_hook_record(gsd, findings={author(gsd)["fingerprint"]: seen})
        assert "codex session hooked: the hook saw the finding appear after a call of Bash" in gsd.run("--who").out


class TestPrivacy:
    def test_a_plain_check_asks_nothing_about_the_logs(self, gsd, home, monkeypatch):
        for log_of in AGENTS:
            log_of(home, gsd.root).reply(1000)
        asked = []
        for name in ("facts", "listing", "open", "read"):
            method = getattr(DiskTree, name)
            monkeypatch.setattr(DiskTree, name, lambda tree, path, ask=method: asked.append(path) or ask(tree, path))
        gsd.write({"config.json": "{,}"}).check()
        assert asked
        assert [path for path in asked if re.search(r"/\.(claude/projects|codex/sessions|dsh)", path)] == []

    def test_no_text_of_a_log_is_stored(self, gsd, home, tmp_path, monkeypatch):
        monkeypatch.setenv("POLICY_CHECK_HOME", str(tmp_path / "own"))
        marker = "pineapple-4711"
        for log_of in AGENTS:
            log_of(home, gsd.root).write(STATE, f"{BROKEN}{marker}\n").reply(150_000, marker * 30_000)
        gsd.write({"STATE.md": BROKEN})
        assert author(gsd)["session"] == context(gsd)[0] == "s1"
        assert run("audit", "export", tmp_path / "runs.zip").status == 0

        with zipfile.ZipFile(tmp_path / "runs.zip") as export:
            stored = [export.read(name) for name in export.namelist()]
        assert any(b"Phase: 77" in content for content in stored)
        stored += [file.read_bytes() for file in (tmp_path / "own").rglob("*") if file.is_file()]
        assert [content for content in stored if marker.encode() in content] == []

    def test_a_run_replays_after_its_large_log_has_grown(self, gsd, home):
        log = ClaudeLog(home, gsd.root).reply(1000, "long " * 100_000).reply(130_000)
        checked = gsd.check("--context")
        with log.path.open("a") as file:
            file.write(line(log.records[-2]))
        replayed = run_json("audit", "replay", checked.json["run"]["id"])
        assert (replayed.json["tokens_used"], replayed.codes) == (130_000, ["CTX001"])

    @pytest.mark.parametrize("start", ["extends: gsd", "include: ['bundled:agents/sessions.yaml']"])
    def test_another_policy_cannot_read_the_logs_themselves(self, gsd, start):
        policy = write_policy(gsd.root, f"{start}\nviews: {{said: 'codex_logs.map(log, log.first.text)'}}")
        with pytest.raises(PolicyCheckError, match="`codex_logs` is internal to"):
            check(gsd.root, policy)

    def test_another_policy_cannot_replace_a_function_that_is_handed_records(self, gsd):
        body = "extends: gsd\nreplaces: [string_in]\nfunctions: {string_in: {args: [map, key], value: toJson(map)}}"
        with pytest.raises(PolicyCheckError, match="`string_in` is internal to"):
            check(gsd.root, write_policy(gsd.root, body))


@every_agent
def test_every_agent_gives_one_shape(gsd, home, log_of):
    log_of(home, gsd.root).write("src/app.py", "x\n").write("../elsewhere.md", "x\n").reply(1000)
    (session,) = run("eval", "--policy", "gsd", "agent_sessions").json
    assert [session[key] for key in ("agent", "id", "started", "updated")] == [log_of.agent, "s1", START, START + 3]
    assert (session["context_used"], session["written"]) == (1000, ["src/app.py"])
    assert session["log"].startswith(f"${log_of.agent}_")


def test_the_manuals_rule_joins_the_tree_and_the_sessions(gsd, home):
    page = (Path(__file__).parents[2] / "docs/sessions.md").read_text(encoding="utf-8")
    policy = write(gsd.root, {"team.yaml": re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[0]}) / "team.yaml"
    assert run("test", policy).status == 0
    gsd.write({f"phases/01-catalogue/01-0{number}-SUMMARY.md": "# Done\n" for number in (1, 2)})
    for number, tokens in enumerate([390_000, 1000], 1):
        log = CodexLog(home, gsd.root, f"s{number}")
        log.write(f".planning/phases/01-catalogue/01-0{number}-SUMMARY.md", "# Done\n").reply(tokens)

    (finding,) = check(gsd.root, policy).findings

    assert finding.message in page
