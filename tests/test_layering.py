"""The engine knows file formats, and policies know everything else."""

import re
from collections import Counter
from pathlib import Path

from policy_check.policy.texts import bundled_names
from policy_check.run.discovery import Project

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


def test_each_class_name_has_one_meaning():
    texts = (file.read_text(encoding="utf-8") for file in SOURCES)
    names = Counter(name for text in texts for name in re.findall(r"^class (\w+)", text, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []
