import os
import shutil
import subprocess
import sysconfig

import pytest

from support.cli import run
from support.shopping import shopping_project

ASK = {
    "bash": 'eval "$(policy-check completion bash)"; COMP_LINE=$LINE COMP_POINT=${#LINE}; compopt() { :; }\n'
    '_policy_check policy-check "${LINE##*[ =]}"; printf "%s\\n" "${COMPREPLY[@]}"',
    "fish": 'policy-check completion fish | source; complete --do-complete "$LINE"',
}


def words(output):
    return [line.split("\t")[0] for line in output.splitlines()]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ser", ["/files", "serve"]),
        ("--fail", ["--fail-on"]),
        ("--format sa", ["sarif"]),
        ("--format=ju", ["--format=junit"]),
        ("config --format ", ["text", "json"]),
        ("--output ht", ["html="]),
        ("--output html=", ["/files"]),
        ("--policy gsd-", ["gsd-strict", "/files"]),
        ("init --copy gsd-", ["gsd-strict"]),
        ("test gsd-", ["gsd-strict", "/files"]),
        ("completion z", ["zsh"]),
        ("mcp --allow-r", ["--allow-repair"]),
        ("audit rep", ["replay"]),
        ("--repair 'my no", ["/files"]),
        ("--sh", ["--shop"]),
        ("--shop ", []),
        ("rules --sh", []),
        ("--set ban", ["banned="]),
        ("--policy=gsd --tokens", ["--tokens-used"]),
        ("--policy absent.yaml --sh", []),
    ],
)
def test_what_may_come_next(project, line, expected):
    shopping_project(project)
    assert words(run("completion", "--line", f"policy-check {line}").out) == expected


@pytest.mark.parametrize("shell", ASK)
@pytest.mark.parametrize(("line", "expected"), [("--policy gsd-", "gsd-strict"), ("--output html=pol", "policy.yaml")])
def test_a_real_shell_completes(project, shell, line, expected):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    shopping_project(project)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    variables = os.environ | {"PATH": path, "LINE": f"policy-check {line}"}
    done = subprocess.run([shell, "-c", ASK[shell]], env=variables, capture_output=True, text=True, check=True)
    assert [word.removeprefix("html=") for word in words(done.stdout)] == [expected]


def test_a_shell_must_be_named():
    assert run("completion").err == "policy-check: name a shell: bash, zsh or fish\n"
