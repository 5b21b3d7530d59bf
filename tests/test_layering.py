"""The engine knows file formats, and policies know everything else."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

from policy_check.engine.discovery import Project
from policy_check.engine.policy.texts import bundled_names

ROOT = Path(__file__).parent.parent
SOURCES = [file for folder in ("engine", "cli") for file in (ROOT / folder).rglob("*.py")]
WORDS_OF_OTHER_TOOLS = r"""(?ix)
    \b(gsd|dsh|deepseek|claude|lazygophers|roadmap|milestones?|workstreams?|subtasks?|callId|sessionIds?|surfaceOp)\b
    | \.planning | \bSTATE\.md | task\.json | session\.(jsonl|lock) | tool/(call|result) | turn/(start|end)
"""


def test_no_python_names_a_rule_or_a_file_or_field_of_a_checked_tool(tmp_path):
    rules = [rule for name in bundled_names() for rule in Project(tmp_path).load(name).rules]
    rule_words = "|".join(re.escape(word) for rule in rules for word in (rule.code, rule.name))
    found = [
        (file.name, match[0])
        for file in SOURCES
        for pattern in (WORDS_OF_OTHER_TOOLS, rf"(?<![\w-])({rule_words})(?![\w-])")
        for match in re.finditer(pattern, file.read_text(encoding="utf-8"))
    ]
    assert found == []


def test_imports_between_the_engines_packages_run_one_way():
    packages = {folder.name: set() for folder in (ROOT / "engine").iterdir() if (folder / "__init__.py").exists()}
    for name, imported in packages.items():
        for file in (ROOT / "engine" / name).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("policy_check.engine."):
                    imported |= {node.module.split(".")[2]} & packages.keys() - {name}
    order = list(TopologicalSorter(packages).static_order())
    assert order.index("expr") < order.index("policy") < order.index("evaluate") < order.index("repair")
