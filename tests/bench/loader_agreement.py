"""Damage generated session logs at random, and compare dsh-sessions' verdict on each with that of DSH's own loader.

    PYTHONPATH=tests python tests/bench/loader_agreement.py GENERATOR ORACLE --modules 0=DIR --modules 4=DIR

GENERATOR is a Python script that writes a sound store: `GENERATOR OUT --size-mb N --format V --sessions N --seed N`.
ORACLE is a Node script that opens logs with the DSH release installed in DIR, `ORACLE --modules DIR LOG...`, and prints
a JSON line of `file`, `loads` and `error` for each. Afterwards the store is repaired, and the loader must open every
log that was rewritten. Exits 1 on any disagreement.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import zstandard
from bench.log_damage import DAMAGE, Log

from policy_check import check

PLAIN_SHARE = 0.2
OPEN_TURN_SHARE = 0.3
MEGABYTES_PER_LOG = 0.05


def frame_texts(data):
    texts = []
    while data:
        decompressor = zstandard.ZstdDecompressor().decompressobj()
        texts.append(decompressor.decompress(data))
        data = decompressor.unused_data
    return texts


def damaged_store(root, arguments, version, count, plain):
    """Fill `root`, and give the kind of damage done to each log."""
    rng = random.Random(f"{arguments.seed} {version} {plain}")
    sizes = ["--size-mb", count * MEGABYTES_PER_LOG, "--sessions", count, "--seed", rng.randrange(2**32)]
    command = [sys.executable, arguments.generator, root, "--format", version, *sizes]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    kinds = {}
    for path in sorted(root.glob("*/*/*")):
        texts = frame_texts(path.read_bytes())
        if rng.random() < OPEN_TURN_SHARE:
            texts = texts[: rng.randint(3, len(texts))]
        damage = rng.choice(DAMAGE)
        path.unlink()
        path = path.with_suffix("") if plain else path
        path.write_bytes(damage(Log(texts, plain, rng)))
        kinds[path] = damage.__name__
    return kinds


def loader_errors(arguments, version, paths):
    """The loader's reason for refusing each log, or None."""
    if not paths:
        return {}
    command = [arguments.node, arguments.oracle, "--modules", arguments.modules[version], *paths]
    lines = subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
    errors = {Path(answer["file"]): answer["error"] for answer in map(json.loads, lines)}
    return {path: errors[path] for path in paths}


def compare(root, arguments, version, kinds):
    theirs = loader_errors(arguments, version, list(kinds))
    report = check(root, "dsh-sessions", options={"upgrade": arguments.upgrade}, audit=False)
    ours = {root / finding.path: f"{finding.code} {finding.message}" for finding in reversed(report.errors)}
    tally = Counter(logs=len(kinds), refused=sum(map(bool, theirs.values())), failures=len(report.failures))
    for failure in report.failures:
        print(f"NOT EVALUATED {failure.code} {failure.scope}: {failure.message}")
    for path, kind in kinds.items():
        if bool(theirs[path]) == (path in ours):
            tally["agreed"] += 1
        else:
            print(f"DISAGREE {path} ({kind})\n  loader: {theirs[path]}\n  policy: {ours.get(path)}")
    return tally


def repair(root, arguments, version):
    before = {path: path.read_bytes() for path in root.glob("*/*/*.jsonl*")}
    check(root, "dsh-sessions", options={"upgrade": arguments.upgrade}, repair=True, unsafe_repairs=True, audit=False)
    logs = [*root.glob("*/*/*.jsonl"), *root.glob("*/*/*.jsonl.zstd")]
    errors = loader_errors(arguments, version, [path for path in logs if path.read_bytes() != before.get(path)])
    for path, error in errors.items():
        if error:
            print(f"REPAIRED BUT REFUSED {path}\n  loader: {error}")
    return Counter(repaired=len(errors), opened=sum(not error for error in errors.values()))


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("generator")
    parser.add_argument("oracle")
    parser.add_argument("--modules", action="append", required=True, metavar="FORMAT=DIR", help="repeatable")
    parser.add_argument("--upgrade", action="store_true", help="each DIR holds a release that upgrades the format")
    parser.add_argument("--logs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--node", default="node")
    parser.add_argument("--keep", type=Path, help="leave the stores in this folder")
    arguments = parser.parse_args()
    arguments.modules = {int(pair.partition("=")[0]): pair.partition("=")[2] for pair in arguments.modules}
    return arguments


def main():
    arguments = parse_arguments()
    each_format = arguments.logs // len(arguments.modules)
    plain_logs = round(each_format * PLAIN_SHARE)
    tally = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for version in arguments.modules:
            for plain, count in (False, each_format - plain_logs), (True, plain_logs):
                root = Path(arguments.keep or scratch).resolve() / f"v{version}-{'plain' if plain else 'zstd'}"
                kinds = damaged_store(root, arguments, version, count, plain)
                tally += compare(root, arguments, version, kinds) + repair(root, arguments, version)
    print(f"Agreed on {tally['agreed']} of {tally['logs']} logs; the loader refused {tally['refused']}.")
    print(f"The loader opened {tally['opened']} of {tally['repaired']} repaired logs.")
    print(f"Rules that could not be evaluated: {tally['failures']}.")
    return int(tally["agreed"] < tally["logs"] or tally["opened"] < tally["repaired"] or tally["failures"] > 0)


if __name__ == "__main__":
    sys.exit(main())
