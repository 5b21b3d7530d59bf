"""What recording costs a check, and what 100,000 recorded runs cost a check, `audit list` and `audit why`.

python tests/bench/large_ledger.py [RUNS]
"""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from policy_check.engine.audit.contents import document
from policy_check.engine.audit.index import store
from policy_check.engine.audit.ledger import ledger_file, writing
from policy_check.engine.limits import MEBIBYTE

EXAMPLE = Path(__file__).parents[2] / "examples" / "library"
ROUNDS = 9
TARGETS = 50
RUNS_PER_REPORT = 2
FINDINGS_PER_REPORT = 20


def timed(home, *arguments):
    """Wall and processor seconds of the whole process."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, "-m", "policy_check.cli", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | {"POLICY_CHECK_HOME": str(home)}, capture_output=True, text=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0, done.stderr
    assert "not recorded" not in done.stdout
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def fill(count):
    """Copies of the one real run, a minute apart, on many targets and with many different reports.

    Gives a code that every run raised, and a fingerprint that only two did.
    """
    with writing() as ledger:
        (real,) = ledger.runs("")
        report = json.loads(ledger.fetch(real.report))
        for number in range(count):
            if number % RUNS_PER_REPORT == 0:
                more = (f"{number:012x}{index:04x}" for index in range(FINDINGS_PER_REPORT - len(report["findings"])))
                findings = report["findings"] + [report["findings"][0] | {"fingerprint": each} for each in more]
                content = document("report", report | {"findings": findings})
                store(ledger, content)
            target = real.target + (f"-{number % TARGETS}" if number % TARGETS else "")
            moment = real.time - 60 * (count - number)
            ledger.append(real._replace(id=os.urandom(6).hex(), time=moment, target=target, report=content.key))
    return report["findings"][0]["code"], f"{count // 2 // TARGETS * TARGETS:012x}{0:04x}"


def main(count):
    with tempfile.TemporaryDirectory() as scratch:
        project, small, large = (Path(scratch, name) for name in ("project", "small", "large"))
        shutil.copytree(EXAMPLE, project)
        check = (project, "--policy", "gsd")
        for home in (small, large):
            timed(home, *check)
        os.environ["POLICY_CHECK_HOME"] = str(large)
        code, fingerprint = fill(count)
        commands = {
            "check, small ledger": (small, *check),
            "check --no-audit": (small, *check, "--no-audit"),
            "check, large ledger": (large, *check),
            "audit list": (large, "audit", "list"),
            "audit list --code": (large, "audit", "list", "--code", code),
            "audit list, no match": (large, "audit", "list", "--code", "none"),
            "audit why CODE": (large, "audit", "why", code),
            "audit why FINGERPRINT": (large, "audit", "why", fingerprint),
        }
        rounds = [[timed(*command) for command in commands.values()] for _ in range(ROUNDS)]
        print(f"{count:,} runs, {ledger_file().stat().st_size / MEBIBYTE:.0f} MiB; medians of {ROUNDS}")
    medians = [[statistics.median(kind) for kind in zip(*times, strict=True)] for times in zip(*rounds, strict=True)]
    for name, (wall, cpu) in zip(commands, medians, strict=True):
        print(f"{name:24}{wall / medians[0][0]:6.2f}x wall {cpu / medians[0][1]:6.2f}x processor {cpu * 1000:6.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
