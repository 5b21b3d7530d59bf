import json
import subprocess
import sys

import pytest

from support.cli import run
from support.repairs import contents
from support.shopping import shopping_project


@pytest.fixture(autouse=True)
def _lists(project):
    shopping_project(project, a="gold\n")


def test_one_run_writes_several_formats_and_still_prints(project):
    result = run("--output", "sarif=out/deep/a.sarif", "--output", "json=out/a=b.json", "--format", "github")
    sarif, report = (json.loads((project / "out" / name).read_text()) for name in ("deep/a.sarif", "a=b.json"))
    assert sarif["runs"][0]["properties"]["runId"] == report["run"]["id"]
    assert sarif["runs"][0]["tool"]["driver"]["rules"][0]["help"]["text"] == "A list does not say when it was made."
    assert result.status == 1
    assert result.out.startswith("::error file=lists/a.txt,line=1,")


@pytest.mark.parametrize(
    ("outputs", "complaint"),
    [
        (["sarif"], "takes FORMAT=FILE"),
        (["sarif="], "takes FORMAT=FILE"),
        (["sarif=-"], "--format chooses what is printed"),
        (["serif=a"], "did you mean `sarif`?"),
        (["html=lists"], "it is a folder"),
        (["html=policy.yaml/a.html"], "policy.yaml is not a folder"),
        (["html=a", "json=./a"], "for two formats"),
    ],
)
def test_a_bad_output_is_refused_before_any_repair(project, outputs, complaint):
    before = contents(project)
    result = run("--repair", *(f"--output={output}" for output in outputs))
    assert (result.status, result.out) == (2, "")
    assert complaint in result.err
    assert contents(project) == before


def test_a_plain_check_imports_no_other_format():
    script = "import sys; from policy_check_cli.main import main; main([]); print(*sys.modules, file=sys.stderr)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.split()
    formats = {name.rpartition(".")[2] for name in modules if name.startswith("policy_check.report.")}
    assert formats & {"text", "sarif", "junit", "github", "markdown", "html"} == {"text"}
