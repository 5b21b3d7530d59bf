"""What recording costs a check, and what 100,000 recorded runs cost a check, `audit list` and `audit why`.

python tests/bench/large_ledger.py
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from measuring import POLICY_CHECK, Command, in_turn, measure, show_ratio

from policy_check.audit.contents import document
from policy_check.audit.index import store
from policy_check.audit.ledger import writing

EXAMPLE = Path(__file__).parents[2] / "examples" / "library"
ROUNDS = 5
ROUNDS_OF_CHECKS = 25
RUNS = 100_000
TARGETS = 50
RUNS_PER_REPORT = 2
FINDINGS_PER_REPORT = 20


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


def main():
    with tempfile.TemporaryDirectory() as scratch:
        project, small, large = (Path(scratch, name) for name in ("project", "small", "large"))
        shutil.copytree(EXAMPLE, project)

        def command(state, *arguments):
            return Command((POLICY_CHECK, *arguments), project, state)

        measure(command(large, "--policy", "gsd"))
        os.environ["POLICY_CHECK_HOME"] = str(large)
        code, fingerprint = fill(RUNS)
        checks = {"base": command(small, "--policy", "gsd"), "check": command(large, "--policy", "gsd")}
        times = in_turn(checks, ROUNDS_OF_CHECKS)
        commands = {
            "audit list": command(large, "audit", "list"),
            "audit list --code": command(large, "audit", "list", "--code", code),
            "audit list, no match": command(large, "audit", "list", "--code", "none"),
            "audit why CODE": command(large, "audit", "why", code),
            "audit why FINGERPRINT": command(large, "audit", "why", fingerprint),
        }
        times |= in_turn(commands, ROUNDS)
    for name in ("check", *commands):
        show_ratio(f"{name}, {RUNS:,} runs / check, new ledger", times[name], times["base"])


if __name__ == "__main__":
    main()
