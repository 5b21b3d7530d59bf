import json
import os
import re
import signal
import subprocess
import sys

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

from policy_check.base.errors import UsageError
from policy_check_cli import registry
from policy_check_cli.mcp_tools import Toolbox, UnknownToolError
from support.cli import run
from support.disks import linux_only, posix_only
from support.policies import write
from support.repairs import contents
from support.shopping import shopping_project

COMMAND = ["-m", "policy_check_cli", "mcp", "--policy", "policy.yaml"]


@pytest.fixture(autouse=True)
def _lists(project):
    shopping_project(project, a="milk\ngold\neggs\n")


def converse(flags, *calls):
    """Start a real server, and give its tools and the result of each call, by the SDK's client."""

    async def talk():
        server = StdioServerParameters(command=sys.executable, args=[*COMMAND, *flags], env=dict(os.environ))
        async with Client(server) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            return tools, *[await call(client, name, arguments) for name, arguments in calls]

    async def call(client, name, arguments):
        try:
            return await client.call_tool(name, arguments)
        except MCPError as error:
            return error

    return anyio.run(talk)


def toolbox(path=None, policies=("policy.yaml",)):
    return Toolbox(path, policies, (), (), allow_repair=True)


def test_a_client_can_check_and_use_modes_after_mistakes_but_cannot_repair(project):
    before = contents(project)
    tools, wrong, repair, failed, check, head = converse(
        [],
        ("sample_head", {"head": "a.txt", "limit": 0}),
        ("sample_repair", {}),
        ("sample_head", {"head": "absent.txt"}),
        ("sample_check", {}),
        ("sample_head", {"head": "a.txt", "limit": 1}),
    )
    assert list(tools) == ["sample_check", "sample_head", "sample_price"]
    assert tools["sample_head"].description == "Show the start of a list. (Policy sample: Checks shopping lists.)"
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    assert (wrong.is_error, wrong.content[0].text) == (True, "limit must be at least 1, not 0")
    assert (repair.code, repair.message.startswith("there is no tool `sample_repair`")) == (-32602, True)
    assert failed.is_error
    assert failed.structured_content["status"] == "incomplete"
    assert not check.is_error
    assert json.loads(check.content[0].text) == check.structured_content
    assert check.structured_content["errors"][0]["message"] == "gold is banned"
    assert head.structured_content["head"] == ["milk"]
    assert contents(project) == before


def test_with_the_flag_a_client_can_preview_and_run_only_the_safe_repairs(project):
    tools, preview, repair = converse(["--allow-repair"], ("sample_sign", {"dry_run": True}), ("sample_repair", {}))
    assert {name for name, tool in tools.items() if not tool.annotations.read_only_hint} == {
        "sample_repair",
        "sample_sign",
    }
    assert "+signed at" in preview.structured_content["changes_planned"][0]["diff"]
    assert [each["action"] for each in repair.structured_content["repairs_performed"]] == ["sign"]
    assert (project / "lists/a.txt").read_text().count("signed at") == 1


@linux_only
def test_a_name_that_is_not_utf8_does_not_break_the_connection(project):
    write(project, {"lists/\udcff.txt": "tea\n"})
    _, check = converse([], ("sample_check", {}))
    assert "lists/?.txt" in [finding["path"] for finding in check.structured_content["warnings"]]


def test_a_tool_takes_just_the_options_that_make_a_difference_to_it():
    schemas = {name: tool.input_schema() for name, tool in toolbox().tools.items()}
    common = {"path", "only", "offset", "max_characters", "max_findings"}
    own = {name: schema["properties"].keys() - common for name, schema in schemas.items()}
    assert own == {
        "sample_check": set(),
        "sample_repair": {"dry_run", "sign"},
        "sample_head": {"head", "limit"},
        "sample_price": {"shop"},
        "sample_sign": {"dry_run"},
    }
    assert (schemas["sample_head"]["required"], schemas["sample_price"]["required"]) == (["head"], ["shop"])
    limit = {"type": "integer", "description": "How many lines to show.", "default": 2, "minimum": 1}
    assert schemas["sample_head"]["properties"]["limit"] == limit


def test_only_the_policies_that_apply_are_listed_but_a_bundled_one_can_still_be_called(project):
    tools = toolbox(policies=())
    assert {name.partition("_")[0] for name in tools.tools} == {"sample"}
    assert tools.call("gsd_context", {"tokens_used": 1, "context_window": 4})["percent"] == 25
    with pytest.raises(UnknownToolError):
        toolbox().call("gsd_check", {})


def test_away_from_any_project_every_bundled_policy_is_listed(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert {"gsd_check", "gsd_context", "dsh_sessions_blame"} <= toolbox(policies=()).tools.keys()


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("sample_chek", {}, "did you mean `sample_check`"),
        ("sample_check", {"sign": True}, "has no argument `sign`"),
        ("sample_price", {"shop": None}, "needs shop"),
        ("sample_check", {"path": 7}, "path must be text"),
        ("sample_check", {"path": "absent"}, "no such file or folder"),
        ("sample_check", {"path": "a\0"}, "null character"),
        pytest.param("sample_check", {"path": "\ud800"}, "no file name can have", marks=posix_only),
    ],
)
def test_a_bad_call_says_what_is_wrong(name, arguments, complaint):
    with pytest.raises(UsageError, match=complaint):
        toolbox().call(name, arguments)


@posix_only
def test_started_with_a_path_no_tool_leaves_it(project):
    (project / "lists/up").symlink_to(project, target_is_directory=True)
    tools = toolbox("lists")
    assert tools.call("sample_check", {"path": "a.txt"})["status"] == "broken"
    for path in ("..", "up", str(project)):
        with pytest.raises(UsageError, match="is outside"):
            tools.call("sample_repair", {"path": path})


def test_a_file_is_checked_or_refused(project):
    write(project, {"draft.json": "{", "notes.txt": "", ".lazygophers/tasks/a/task.json": "{"})

    def check(start, path=None):
        return Toolbox(start, ["task-plan"], (), (), allow_repair=False).call("task_plan_check", {"path": path})

    deep = ".lazygophers/tasks/a/task.json"
    for start, path in ((None, deep), (".", "draft.json"), ("draft.json", None), ("draft.json", "draft.json")):
        assert [finding["path"] for finding in check(start, path)["errors"]] == [path or start]
    with pytest.raises(UsageError, match="was not checked"):
        check(".", "notes.txt")
    with pytest.raises(UsageError, match="is outside"):
        check("draft.json", "notes.txt")
    with pytest.raises(UsageError, match="task-plan reads all of it"):
        check(deep)


def test_a_long_list_of_findings_fits_and_can_be_read_in_pages(project):
    write(project, {"lists/a.txt": "gold\n" * 150})
    everything = toolbox().call("sample_check", {"max_findings": 200})
    assert len(everything["errors"]) == 150
    found, offset = [], "0"
    while offset:
        page = toolbox().call("sample_check", {"offset": int(offset)})
        assert len(json.dumps(page)) <= 16_000
        found += page["errors"] + page["warnings"]
        offset = "".join(re.findall(r"call again with offset (\d+)", " ".join(page["notices"])))
    assert found == everything["errors"] + everything["warnings"]


def test_max_findings_and_only_narrow_the_answer(project):
    write(project, {"lists/a.txt": "gold\n" * 150})
    report = toolbox().call("sample_check", {"max_findings": 3})
    assert (len(report["errors"]), report["notices"]) == (3, ["`errors` lists 3 of 150; raise max_findings for more"])
    code = report["warnings"][0]["code"]
    assert toolbox().call("sample_check", {"only": code})["errors"] == []


@pytest.mark.parametrize(("line", "lines"), [("tea " * 20_000, 1), ("tea", 9000)], ids=["long text", "long list"])
def test_a_long_output_is_cut_and_says_how_to_get_the_rest(project, line, lines):
    write(project, {"lists/a.txt": f"{line}\n" * lines})
    arguments = {"head": "a.txt", "limit": lines}
    report = toolbox().call("sample_head", arguments)
    assert 10_000 < len(json.dumps(report)) <= 16_000
    assert report["notices"] == ["these keys are cut short: head; raise max_characters for all of them"]
    assert toolbox().call("sample_head", arguments | {"max_characters": 10**6})["head"] == [line] * lines


@posix_only
def test_ctrl_c_ends_the_server_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, *COMMAND], text=True, **pipes) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        assert (server.wait(timeout=30), server.stderr.read()) == (-signal.SIGINT, "")


@pytest.mark.parametrize(("command", "extra"), [("mcp", "mcp"), ("serve", "panel")])
def test_a_missing_extra_gets_one_line(monkeypatch, command, extra):
    monkeypatch.setitem(sys.modules, registry.EXTRAS[extra][0], None)
    result = run(command)
    (line,) = result.err.splitlines()
    assert result.status == 2
    assert line.endswith(f'in a checkout of policy-check, run: pip install ".[{extra}]"')
