"""--preview and --import."""

import pytest

from support.cli import run, run_json
from support.session_logs import SessionLog, text_blocks

POLICY = ("--policy", "dsh-workspaces")
LABELS = "digest_labels={first_request: First, last_requests: Asked, last_replies: Said, top_tools: Tools}"


@pytest.fixture
def sections(project):
    """The sections of a log's digest, by their headings."""

    def preview(log):
        log.write(project / "sessions")
        digest = run_json(*POLICY, "--preview", "s1", "--set", LABELS).json["digest"]
        parts = (part.removeprefix("## ").partition("\n") for part in digest.split("\n\n") if part.startswith("## "))
        return {heading: body for heading, _, body in parts}

    return preview


def say(log, *texts, kind="user"):
    blocks = [block for text in texts for block in text_blocks(text)]
    log.add("user/message", log.message("user", blocks, {"kind": kind}))


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize("version", range(5))
def test_every_format_gives_the_same_digest(project, version, plain):
    log = SessionLog(version).turn("Count the files", command="SECRET").turn("And now?", tool="grep")
    log.write(project / "sessions", plain=plain)
    result = run_json(*POLICY, "--preview", "s1").json
    assert (result["header"], result["eventCount"]) == (log.rows[0], len(log.rows) - 1)
    assert run(*POLICY, "--preview", "s1").out == result["digest"] + "\n"
    assert result["digest"].split("\n\n") == [
        "# 历史会话摘要",
        "- 原目录: /demo\n- 开始于: 2026-09-21T14:13:20.000Z\n- 概况: 轮次 2, 用户消息 2, 回复 2, 工具种类 2",
        "## 第一条请求\nCount the files",
        "## 最后几条请求\n- Count the files\n- And now?",
        "## 最后几条回复\n- Two files.\n- Two files.",
        "## 用得最多的工具\nbash×1, grep×1",
        "这只是摘要，不是完整记录；会话日志没有改动。",
    ]


def test_oldest_shapes_of_messages_are_read(sections):
    log = SessionLog(version=0)
    log.add("user/message", {"content": text_blocks("Hello")})
    log.add("assistant/message", {"content": text_blocks("Hi"), "provenance": {}})
    assert sections(log) == {"First": "Hello", "Asked": "- Hello", "Said": "- Hi"}


def test_injected_blocks_and_messages_are_left_out(sections):
    log = SessionLog()
    say(log, "A job has finished", kind="plugin")
    say(log, " \n<system-reminder>Be careful", "see MNEMON RUNTIME MEMORY SNAPSHOT 4")
    say(log, "[MNEMON] notes", "What is <system-reminder>?", "current runtime context, please")
    assert sections(log)["Asked"] == "- What is <system-reminder>? current runtime context, please"


def test_only_the_first_and_the_last_messages_are_kept_and_clipped_by_code_points(sections):
    log = SessionLog()
    for text in ["😀" * 241, "middle", "one\n\n  two", "x" * 140, "y" * 141]:
        say(log, text)
    assert sections(log) == {"First": "😀" * 240 + "…", "Asked": f"- one two\n- {'x' * 140}\n- {'y' * 140}…"}


def test_eight_tools_are_named_by_use_and_then_by_first_use(sections):
    log = SessionLog()
    for tool in "jihgfedcbaacc":
        log.call(tool)
    assert sections(log) == {"Tools": "c×3, a×2, j×1, i×1, h×1, g×1, f×1, e×1"}


@pytest.mark.parametrize(("asked", "budget"), [(500, 500), (10, 400)])
def test_notice_of_a_cut_is_inside_the_budget(project, asked, budget):
    SessionLog().turn("long " * 99).turn("longer " * 99).write(project / "sessions")
    digest = run_json(*POLICY, "--preview", "s1", "--max-chars", asked).json["digest"]
    assert (len(digest), digest.endswith("已截断）")) == (budget, True)


def test_damaged_log_gives_what_can_be_read_and_says_so(project):
    log = SessionLog().turn("Before")
    log.rows += [b"{cut", None, {"type": "tool/call"}, {"type": "assistant/message", "data": {"message": 7}}]
    log.add("user/message", {"content": [None, {"type": "text", "text": 7}], "source": "user"})
    log.turn("After").write(project / "sessions")
    result = run(*POLICY, "--preview", "s1")
    assert (result.status, "- Before\n- After" in result.out, "日志有损坏" in result.out) == (0, True, True)


def test_import_puts_a_marker_before_the_digest(project):
    SessionLog().turn().write(project / "sessions")
    digest = run_json(*POLICY, "--preview", "s1").json["digest"]
    assert run_json(*POLICY, "--import", "s1").json["body"] == f"[导入自会话 s1]\n\n{digest}"


@pytest.mark.parametrize("flag", ["--preview", "--import"])
def test_unknown_session_is_refused_with_a_near_one(project, flag):
    SessionLog(session="session-garden").write(project / "sessions")
    result = run(*POLICY, flag, "session-gardn")
    assert (result.status, "did you mean `session-garden`" in result.err) == (2, True)


def test_conversation_reaches_no_ledger_cache_or_export(project, home):
    SessionLog().turn("zebra crossing").write(project / "sessions", plain=True)
    shown = run_json(*POLICY, "--import", "s1").json
    assert "zebra" in shown["body"]
    recorded = run_json("audit", "show", shown["run"]["id"])
    assert (recorded.json["run"]["id"], "zebra" in recorded.out) == (shown["run"]["id"], False)
    assert [file for file in home.rglob("*") if file.is_file() and b"zebra" in file.read_bytes()] == []


def test_a_digest_in_english_has_no_chinese_label_even_when_it_is_cut(project):
    SessionLog().turn("word " * 200).write(project / "sessions")
    for flags in ("--preview", "s1"), ("--import", "s1", "--max-chars", "400"):
        text = run(*POLICY, *flags, "--set", "digest_language=en").out
        assert ("## First request" in text, text.replace("…", "").replace("×", "").isascii()) == (True, True)
