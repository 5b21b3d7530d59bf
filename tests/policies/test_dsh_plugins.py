import pytest

from policy_check import check
from support.policies import write


def tool(render, name="upload"):
    return f"ctx.tools.register(defineTool({{\n  name: '{name}',\n  output: {{\n    {render},\n  }},\n}}))\n"


def findings(folder, files):
    write(folder, files)
    report = check(folder, "dsh-plugins", audit=False)
    assert not report.failures
    return report.findings


@pytest.mark.parametrize(
    "render",
    [
        "render: () => 'done'",
        'render: value => "Sent " + value.size',
        "render: (_, value) => value.size + ' bytes'",
        "render: (_, value) => `Sent ${value.size}\nbytes`",
        "render: (_, value) => JSON.stringify(value, null, 2)",
        "render: async (_, value) => String(value)",
        "render: (_, value) =>\n value.rows\n .map(row => row.name)\n .join(', ')",
        "render: (_, value) => value.ok ? blocks(value) : 'failed'",
        "render: (_, value) => value.text ?? ''",
        "render: (_: Args, value: Result): string => 'done'",
        "render: function (args, value) { return 'done'; }",
        "render(args, value) {\n if (!value) { return 'nothing' }\n return [{type: 'text', text: value}]\n }",
        "render(args, value) {\n // don't wrap it\n return 'done' // as it is\n }",
    ],
)
def test_a_render_that_plainly_returns_a_string_is_flagged(tmp_path, render):
    assert [(f.line, f.details["tool"]) for f in findings(tmp_path, {"index.ts": tool(render)})] == [(4, "upload")]


@pytest.mark.parametrize(
    "render",
    [
        "render: (_, value) => [{type: 'text', text: 'Sent ' + value.size}]",
        "render: (_, value) => asBlocks(JSON.stringify(value))",
        "render: (_, value) => value.blocks",
        "render: (_, value) => JSON.stringify(value).split('\\n').map(asBlock)",
        "render: (_, value) => value.text === '' ? [] : [asBlock(value)]",
        "render(args, value) {\n const rows = value.map(row => { return `- ${row}` })\n return [asBlock(rows)]\n }",
        "render(args, value) {\n // return 'done'\n return [asBlock('return \"done\"')]\n }",
        "/* render: () => 'done' */ render: renderBlocks",
        "description: \"never write render: () => 'done'\"",
        "prerender: () => 'done'",
    ],
)
def test_a_render_that_may_return_blocks_passes(tmp_path, render):
    assert not findings(tmp_path, {"index.js": tool(render)})


def test_each_tool_of_a_file_is_named(tmp_path):
    script = (
        tool("render: () => 'a'", "first") + tool("render: () => []", "second") + tool("render: () => 'c'", "third")
    )
    assert [(f.subject, f.line) for f in findings(tmp_path, {"lib/tools.mjs": script})] == [("first", 4), ("third", 16)]


def test_dependencies_and_scripts_without_tools_are_left_alone(tmp_path):
    files = {"node_modules/x/index.js": tool("render: () => 'a'"), "view.js": "class V { render() { return '<p>' } }"}
    assert not findings(tmp_path, files)
