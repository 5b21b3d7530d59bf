import json
import os
import signal
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from policy_check.base.errors import UsageError
from policy_check_cli import registry
from policy_check_cli.mcp_tools import Toolbox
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
            return tools, *[await client.call_tool(name, arguments) for name, arguments in calls]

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
    assert repair.is_error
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
    own = {name: schema["properties"].keys() - {"path", "max_findings"} for name, schema in schemas.items()}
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


def test_without_a_named_policy_the_bundled_ones_follow_the_projects_own():
    names = list(toolbox(policies=()).tools)
    assert names[0] == "sample_check"
    assert {"gsd_check", "gsd_context", "dsh_sessions_blame"} <= set(names)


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


def test_a_long_list_of_findings_is_cut_with_a_notice(project):
    write(project, {"lists/a.txt": "gold\n" * 150})
    report = toolbox().call("sample_check", {})
    assert len(report["errors"]) == 100
    assert report["notices"] == ["`errors` lists 100 of 150; raise max_findings for more"]
    assert len(toolbox().call("sample_check", {"max_findings": 200})["errors"]) == 150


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
