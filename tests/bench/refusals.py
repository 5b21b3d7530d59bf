"""How much processor time and memory it takes to refuse input that is past a limit.

PYTHONPATH=tests python tests/bench/refusals.py [NAME...]
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import BYTES_PER_RSS_UNIT, MEGABYTE, POLICY_CHECK

from policy_check.base import limits
from policy_check.base.limits import MEBIBYTE
from support.frames import frame
from support.policies import write, write_policy
from support.streams import STREAM, rules

GOAL_SECONDS, GOAL_MEGABYTES = 2, 500
LARGEST = limits.MAX_FILE_BYTES - 16
ON_RECORDS = STREAM + rules(R="on: [$any], when: event.value == 0")
NUMBERS = "views: {n: 'range(10000)'}\n"


def data(kind, content):
    return f"sources: {{file: {{{kind}: data}}}}" + rules(R="when: file.value == 0"), {"data": content}


def roadmap(content):
    return "", {".planning/ROADMAP.md": content}


def endless(body):
    return NUMBERS + rules(R=f'when: "n.exists(a, n.exists(b, n.exists(c, {body})))"'), {}


def doubling(first):
    views = "".join(f"  v{n + 1}: v{n} + v{n}\n" for n in range(40))
    return f'views:\n  v0: "{first}"\n{views}' + rules(R="when: size(v40) == 0"), {}


CASES = {
    "900,000 headings": lambda: roadmap(b"".join(b"### Phase %d: x\n" % n for n in range(900_000))),
    "a file of newlines": lambda: roadmap(b"\n" * LARGEST),
    "a file of CRLF": lambda: roadmap(b"\r\n" * (LARGEST // 2)),
    "a file too large": lambda: roadmap(b"x" * (limits.MAX_FILE_BYTES + 1)),
    "a row of endless cells": lambda: roadmap(b"|a" * (LARGEST // 2)),
    "JSON values": lambda: data("json", b"[" + b"0," * (LARGEST // 2) + b"0]"),
    "JSON lists": lambda: data("json", b"[" + b"[]," * (LARGEST // 3) + b"0]"),
    "JSON strings": lambda: data("json", b"[" + b'",",' * (LARGEST // 4) + b"0]"),
    "JSON nesting": lambda: data("json", b"[" * LARGEST),
    "JSON nesting, late": lambda: data("json", b"[" + b"0," * (limits.MAX_JSON_VALUES - 999) + b"[" * 200),
    "YAML values": lambda: data("yaml", b"- 0\n" * (LARGEST // 4)),
    "YAML maps": lambda: data("yaml", b"[" + b"{a: 0}," * (LARGEST // 7) + b"]"),
    "an endless line": lambda: (ON_RECORDS, {"logs/a.zst": frame(b"x" * MEBIBYTE) * 1000}),
    "an endless log": lambda: (ON_RECORDS, {"logs/a.zst": frame(b"{}\n" * MEBIBYTE) * 8192}),
    "record nesting": lambda: (ON_RECORDS, {"logs/a.jsonl": b"[" * LARGEST + b"\n"}),
    "endless arithmetic": lambda: endless("a + b + c < 0"),
    "endless text": lambda: endless("string(a).lower() == string(c) + 'x'"),
    "endless errors": lambda: endless("a.b"),
    "endless searches": lambda: endless("string(c).matches('x')"),
    "endless absorbing": lambda: endless("(a.b || b.c || true) && c < 0"),
    "endless sorting": lambda: endless("size(n.sortBy(x, [-x])) == 0"),
    "endless parsing": lambda: endless("!isYaml('a: 1') || parseJson('{').hasValue()"),
    "endless in each of 50 logs": lambda: (
        STREAM + endless("a + b + c + event.line < 0")[0].replace("when:", "on: [$any], when:"),
        {f"logs/{n}.jsonl": b"{}\n" for n in range(50)},
    ),
    "a list that doubles": lambda: doubling("[0, 1]"),
    "a text that doubles": lambda: doubling("'🙂'"),
    "backtracking": lambda: (rules(R=f"when: \"'{'a' * 99}!'.matches('^(a|aa)+$')\""), {}),
    "findings": lambda: (rules(R=f"for: range({limits.MAX_FINDINGS_PER_RULE + 1}), subject: '{{item}}'"), {}),
    "a long policy": lambda: ("constants: {c: [" + "0," * (limits.MAX_POLICY_BYTES // 2 - 99) + "]}", {}),
    "a long expression": lambda: ("views: {v: '[" + "1 + 1," * (limits.MAX_POLICY_BYTES // 6 - 99) + "]'}", {}),
}


def refuse(folder, home):
    """The processor seconds and peak megabytes of a check, which must not pass."""
    arguments = (POLICY_CHECK, "--policy", "gsd" if (folder / ".planning").exists() else "policy.yaml", "--no-cache")
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(arguments, cwd=folder, env=os.environ | {"POLICY_CHECK_HOME": home}, **quietly)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 2
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * BYTES_PER_RSS_UNIT / MEGABYTE


def prepare(folder, name):
    policy, files = CASES[name]()
    write_policy(write(folder, files), policy)


def main():
    with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(1) as elsewhere:
        environment = os.environ | {"POLICY_CHECK_HOME": home}
        subprocess.run((POLICY_CHECK, "rules", "--policy", "gsd"), cwd=home, env=environment, capture_output=True)
        for name in sys.argv[1:] or CASES:
            with tempfile.TemporaryDirectory() as folder:
                # A child's peak memory starts at its parent's, so this process must stay small.
                elsewhere.submit(prepare, Path(folder), name).result()
                seconds, megabytes = refuse(Path(folder), home)
            verdict = "within" if seconds <= GOAL_SECONDS and megabytes <= GOAL_MEGABYTES else "MISSES"
            goal = f"{verdict} {GOAL_SECONDS} s and {GOAL_MEGABYTES} MB"
            print(f"refuse {name:55}{seconds:6.2f} s {megabytes:6.0f} MB   {goal}", flush=True)


if __name__ == "__main__":
    main()
