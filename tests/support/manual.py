"""Reads the manual's pages, and does what they show."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support.policies import write

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def yaml_blocks(name):
    return [text for language, _, text in BLOCK.findall(read(name)) if language == "yaml"]


def is_shown_by(expected, printed):
    """`…` stands for any part of a line. Alone on a line, it stands for any number of lines."""
    lines = [
        r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n"
        for line in expected.splitlines()
    ]
    return re.fullmatch("".join(lines), printed) is not None


def follow(text, folder):
    """Writes each block that has a title to that file, and runs each `$ command` of the console blocks."""
    environment = os.environ | {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    for language, title, block in BLOCK.findall(text):
        if title:
            write(folder, {title: block})
        for command, expected in COMMAND.findall(block) if language == "console" else []:
            done = subprocess.run(
                command, shell=True, cwd=folder, env=environment, input="", capture_output=True, encoding="utf-8"
            )
            printed = done.stdout + done.stderr
            assert is_shown_by(expected, printed), f"$ {command}\n{printed}"


def commands_not_run(text):
    """The commands that a page shows outside its console blocks, where `follow` does not run them."""
    blocks = BLOCK.findall(text)
    commands = [
        command for language, _, block in blocks if language == "console" for command, _ in COMMAND.findall(block)
    ]
    in_prose = re.findall(r"`((?:policy-check|git|make|pip) [^`]*)`", BLOCK.sub("", text))
    in_blocks = [
        block
        for language, title, block in blocks
        if not (title or language == "yaml" or (language == "console" and block.startswith("$ ")))
    ]
    return in_blocks + [command for command in in_prose if command not in commands]
